//! No command cuts or replaces what cannot be derived again.

use super::match_of;
use crate::harness::{SHORT_GAMES, Sandbox, Signal, mock, wait_until};

fn with_run(games: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{} --out run", match_of(games)));
    sandbox
}

#[test]
fn the_games_that_a_cut_journal_lacks_are_kept() {
    let sandbox = with_run(40);
    let [journal, moves, pgn, summary] =
        ["journal.jsonl", "moves.jsonl", "games.pgn", "summary.json"].map(|name| sandbox.read(&format!("run/{name}")));
    sandbox.write("run/journal.jsonl", &journal[..journal.len() / 2]);
    sandbox.run("report run").exits(0).says("the run's files stay as they were").says("cut short");
    assert!(sandbox.read("run/games.pgn") == pgn);
    sandbox.run("resume run").exits(0).says("games.kept-1.pgn");
    assert!(sandbox.read("run/games.kept-1.pgn") == pgn && sandbox.read("run/summary.kept-1.json") == summary);
    assert!(sandbox.read("run/moves.jsonl").starts_with(&moves));
}

#[test]
fn a_file_that_was_saved_with_other_line_ends_is_kept_and_written_again() {
    let sandbox = with_run(10);
    sandbox.summary(&format!("{} --out undisturbed", match_of(14)));
    let saved = sandbox.read("run/games.csv").replace('\n', "\r\n");
    sandbox.write("run/games.csv", &saved);
    sandbox.run("resume run --games 14").exits(0).says("games.kept-1.csv");
    assert_eq!(sandbox.read("run/games.csv"), sandbox.read("undisturbed/games.csv"));
    assert_eq!(sandbox.read("run/games.kept-1.csv"), saved);
    assert_eq!(sandbox.file_names("run").len(), sandbox.file_names("undisturbed").len() + 1);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_changed_in_play_is_kept_and_written_again() {
    let sandbox = Sandbox::new();
    let manager = sandbox.start(&format!("{} --out run", match_of(300_000)));
    wait_until("a game is stored", || sandbox.journalled_games("run") > 0);
    sandbox.write("new", "mine\n");
    sandbox.rename("new", "run/games.pgn");
    sandbox.remove("run/games.csv");
    wait_until("the files are back", || {
        sandbox.path("run/games.kept-1.pgn").exists() && sandbox.path("run/games.csv").exists()
    });
    manager.signal(Signal::TERM);
    manager.wait().exits(130).says("games.kept-1.pgn");
    sandbox.summary("report run --out rebuilt");
    for name in ["games.pgn", "games.csv"] {
        assert!(sandbox.read(&format!("run/{name}")) == sandbox.read(&format!("rebuilt/{name}")), "{name}");
    }
    assert_eq!(sandbox.read("run/games.kept-1.pgn"), "mine\n");
}

#[test]
fn a_report_replaces_no_file_that_it_did_not_write_or_was_given() {
    let sandbox = with_run(4);
    sandbox.write("mine/games.pgn", sandbox.read("run/games.pgn") + "; my notes\n");
    sandbox.summary("report mine/games.pgn --out mine");
    sandbox.run("report run --out mine").exits(2).says("holds a games.pgn");
    assert!(sandbox.read("mine/games.pgn").ends_with("; my notes\n"));

    sandbox.summary("report run --out report");
    sandbox.summary("report report/games.pgn --out report");
    assert!(sandbox.read("report/games.pgn") == sandbox.read("run/games.pgn"));

    sandbox.write("notes/standings.csv", "mine");
    sandbox.run("report run --out notes").exits(2).says("holds a standings.csv");
    assert_eq!(sandbox.file_names("notes"), ["standings.csv"]);
}

#[test]
fn a_folder_holds_one_whole_report() {
    let sandbox = with_run(4);
    let engine = mock("engine", "fault=exit above-p=0");
    sandbox.summary(&format!("tune {engine} --param P {SHORT_GAMES} --games 20 --preflight off --seed 1 --out tune"));
    sandbox.summary("report tune --out report");
    assert!(sandbox.path("report/faults").exists());
    sandbox.write("report/best.toml", "# my own\n");
    sandbox.run("report run --out report").exits(0).says("best.kept-1.toml");
    sandbox.summary("report run --out fresh");
    assert_eq!(sandbox.file_names("report")[1..], sandbox.file_names("fresh"));
    assert_eq!(sandbox.read("report/best.kept-1.toml"), "# my own\n");
}

#[test]
fn a_report_of_the_first_release_is_replaced_without_a_loss() {
    let sandbox = with_run(4);
    sandbox.summary("report run --out report");
    sandbox.remove("report/exported.json");
    sandbox.append("report/games.pgn", "; my notes\n");
    sandbox.summary("report run --out report");
    assert!(sandbox.read("report/games.kept-1.pgn").ends_with("; my notes\n"));
    assert!(!sandbox.path("report/games.kept-1.csv").exists());
}

#[test]
fn no_input_and_no_file_of_the_run_is_taken_for_output() {
    let sandbox = with_run(2);
    sandbox.write_book("book.epd", 5);
    sandbox.write("given/best.fishtest.csv", "P,0,-100,100,10,0.002\n");
    let before = ["book.epd", "run/journal.jsonl"].map(|name| sandbox.read(name));
    sandbox.run(&format!("{} --book book.epd --log book.epd", match_of(2))).exits(2).says("is an input");
    sandbox.run("resume run --games 4 --log run/journal.jsonl").exits(2).says("the run's own files");
    sandbox.run("tune ./mock --params given/best.fishtest.csv --out given").exits(2).says("would overwrite");
    let drop_in = "-engine cmd=./mock -engine cmd=./mock -each nodes=1 -maxmoves 3 -openings file=book.epd format=epd";
    for output in ["-epdout file=book.epd append=false", "-log file=book.epd append=false", "-config outname=book.epd"]
    {
        sandbox.run(&format!("{drop_in} {output}")).exits(1).prints("is an input");
    }
    assert_eq!(["book.epd", "run/journal.jsonl"].map(|name| sandbox.read(name)), before);

    let of_fastchess = r#"{"engines": [], "stats": {}}"#;
    sandbox.write("config.json", of_fastchess);
    sandbox.run(drop_in).exits(0);
    assert_eq!(sandbox.read("config.kept-1.json"), of_fastchess);
}
