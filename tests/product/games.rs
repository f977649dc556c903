//! What engines are told in a game, and how games end.

use std::fs;

use serde_json::json;

use crate::harness::{Sandbox, mock};
use crate::samples::books;
use crate::samples::syzygy::{Wdl, write_table};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// Plays one pair from `fen`, and returns the first game's result, termination and plies.
fn first_game(sandbox: &Sandbox, fen: &str, white: &str, black: &str, flags: &str) -> String {
    let _ = fs::remove_dir_all(sandbox.path("run"));
    sandbox.write("book.epd", fen);
    let engines = format!("{} {}", mock("w", white), mock("b", black));
    sandbox.summary(&format!(
        "match {engines} --book book.epd --games 2 --concurrency 1 --preflight off --out run {flags}"
    ));
    let row = &sandbox.csv("run/games.csv")[0];
    format!("{} {} {}", row["result"], row["termination"], row["plies"])
}

#[test]
fn every_ending_of_the_rules_is_recognised() {
    let sandbox = Sandbox::new();
    let queen = "7k/8/6K1/8/8/8/8/5Q2 w - - 99 80";
    for (fen, white, black, ending) in [
        (queen, "f1f8", "", "1-0 checkmate 1"),
        (queen, "f1f7", "", "1/2-1/2 stalemate 1"),
        (queen, "f1f2", "", "1/2-1/2 fifty-moves 1"),
        ("4k3/8/8/8/8/8/3r4/2B1K3 w - - 0 1", "c1d2", "", "1/2-1/2 insufficient-material 1"),
        (START, "g1f3,f3g1", "g8f6,f6g8", "1/2-1/2 repetition 8"),
    ] {
        assert_eq!(
            first_game(&sandbox, fen, &format!("moves={white}"), &format!("moves={black}"), "--nodes 1"),
            ending
        );
    }
}

#[test]
fn adjudication_follows_the_scores() {
    let sandbox = Sandbox::new();
    let game = |white: &str, black: &str, flags: &str| {
        first_game(&sandbox, START, white, black, &format!("--nodes 1 --max-moves 4 {flags}"))
    };
    assert_eq!(game("score=mate:5", "score=mate:-5", "--resign 1:600"), "1-0 adjudication 2");
    assert_eq!(game("score=cp:-700", "score=cp:-700", "--resign 1:600 --resign-two-sided"), "1/2-1/2 max-moves 8");
    assert_eq!(
        game("score=cp:0 moves=g1f3,e2e3,b1c3", "score=cp:0 moves=g8f6,b8c6,c6b8", "--draw 0:2:10"),
        "1/2-1/2 adjudication 6"
    );
}

#[test]
fn tablebases_end_a_game_at_the_first_capture_into_them() {
    let (sandbox, flags) = (Sandbox::new(), "--nodes 1 --syzygy tables");
    write_table(&sandbox, "KBNvK", Wdl::Win, Wdl::Loss);
    write_table(&sandbox, "KPvK", Wdl::Draw, Wdl::Draw);
    assert_eq!(first_game(&sandbox, "8/2K5/4B3/3N4/8/7p/4k3/8 w - - 5 1", "moves=e6h3", "", flags), "1-0 tablebase 1");
    assert_eq!(first_game(&sandbox, "8/8/8/8/8/4k3/4P3/4K3 w - - 0 1", "", "", flags), "1/2-1/2 tablebase 0");
    assert_eq!(first_game(&sandbox, "8/2k5/4b3/3n4/8/8/4K3/8 b - - 0 1", "", "", flags), "0-1 tablebase 0");
}

#[test]
fn a_late_move_loses_in_every_timed_mode_unless_the_opponent_cannot_mate() {
    let sandbox = Sandbox::new();
    for limit in ["--movetime 100 --timemargin 0", "--tc 0.1 --nodes 1000"] {
        assert_eq!(first_game(&sandbox, START, "delays=150", "", limit), "0-1 time-forfeit 0");
    }
    assert_eq!(
        first_game(&sandbox, "4k3/8/8/8/8/8/8/3QK3 w - - 0 1", "delays=150", "", "--tc 0.1"),
        "1/2-1/2 time-forfeit 0"
    );
    assert_eq!(sandbox.json("run/summary.json")["engines"][0]["faults"], json!(2));
}

#[test]
fn an_overrun_within_the_margin_leaves_just_the_increment() {
    let sandbox = Sandbox::new();
    let flags = "--tc 0.1+0.05 --timemargin 60000 --max-moves 2";
    assert_eq!(first_game(&sandbox, START, "delays=250,0 log=log", "", flags), "1/2-1/2 max-moves 4");
    let log = sandbox.read("log");
    let times: Vec<_> = log.lines().filter_map(|line| line.strip_prefix("go wtime ")?.split(' ').next()).collect();
    assert_eq!(times[..2], ["150", "50"]);
}

#[test]
fn a_game_begins_with_setoption_then_ucinewgame_then_the_search() {
    let sandbox = Sandbox::new();
    sandbox.write("book.pgn", "1. e4 e5 2. Nf3 Nc6 *");
    let engine = format!("{} 'option.net file=a b=c.bin' 'option.Clear Hash=' odds=2", mock("w", "log=log"));
    sandbox.summary(&format!("match {engine} ./mock --book book.pgn --tc 40/10+1.001 --max-moves 1 --games 2 --concurrency 1 --preflight off --out run"));
    let log = sandbox.read("log");
    let expected = "uci\nsetoption name Net File value a b=c.bin\nsetoption name Clear Hash\nucinewgame\nisready\n\
        position startpos moves e2e4 e7e5 g1f3 b8c6\ngo wtime 22002 btime 11001 winc 2002 binc 1001 movestogo 40\n\
        setoption name Clear Hash\nucinewgame\nisready\nposition";
    assert!(log.contains(expected), "{log}");
    let pgn = sandbox.read("run/games.pgn");
    assert!(
        pgn.contains(
            "[WhiteTimeControl \"40/20+2.002\"]\n[BlackTimeControl \"40/10+1.001\"]\n\n1. e4 {book} e5 {book}"
        ),
        "{pgn}"
    );
}

#[test]
fn a_book_switches_chess960_on() {
    let sandbox = Sandbox::new();
    first_game(&sandbox, "4k3/8/8/8/8/8/8/6KR w H - 0 1", "moves=g1h1 log=log", "", "--nodes 1 --max-moves 1");
    assert!(sandbox.read("log").contains("setoption name UCI_Chess960 value true\n"));
    let pgn = sandbox.read("run/games.pgn");
    assert!(pgn.contains("[Variant \"Chess960\"]") && pgn.contains("1. O-O {"), "{pgn}");
}

#[test]
fn the_traffic_log_has_both_directions() {
    let sandbox = Sandbox::new();
    first_game(&sandbox, START, "moves=e2e4", "", "--depth 2 --max-moves 1 --log uci.log");
    let log = sandbox.read("uci.log");
    assert!(log.contains(" table 1 w > go depth 2\n") && log.contains(" table 1 w < bestmove e2e4\n"), "{log}");
}

#[test]
fn short_searches_get_only_the_recent_moves_where_that_changes_no_game() {
    // Returns the number of words in the longest `position` command, and the moves of all games.
    let play = |engine: &str| {
        let sandbox = Sandbox::new();
        let flags = "--nodes 100 --max-moves 25 --games 4 --seed 1 --log log --out run";
        sandbox.summary(&format!("match --engine {engine} --engine {engine} {flags}"));
        let log = sandbox.read("log");
        let commands = log.lines().filter_map(|line| Some(line.split_once("> position ")?.1));
        let pgn = sandbox.read("run/games.pgn");
        let moves = pgn.lines().filter(|line| !line.starts_with('[')).flat_map(str::split_whitespace);
        let moves: Vec<_> = moves.filter(|word| !word.starts_with("0.")).map(str::to_owned).collect();
        (commands.map(|command| command.split(' ').count()).max().unwrap(), moves)
    };
    let (auto, full) = (play("cmd=builtin"), play("cmd=builtin history=full"));
    assert!(auto.0 < full.0, "{} words against {}", auto.0, full.0);
    assert_eq!(auto.1, full.1);
    // The mock's output does not show how it searched, so nothing is assumed of it.
    assert_eq!(play("cmd=./mock").0, play("cmd=./mock history=full").0);
    assert!(play("cmd=./mock history=recent").0 < play("cmd=./mock").0);
}

#[test]
fn zipped_books_of_every_published_kind_play_as_they_are() {
    for (name, content) in books::zipped() {
        let sandbox = Sandbox::new();
        sandbox.write(&name, content);
        let summary = sandbox.summary(&format!(
            "match ./mock ./mock --nodes 1 --max-moves 5 --games 20 --seed 1 --book {name} --out run"
        ));
        assert_eq!((&summary["warnings"], &summary["engines"][0]["faults"]), (&json!([]), &json!(0)), "{name}");
        assert_eq!(sandbox.read("run/games.pgn").contains("[Variant \"Chess960\"]"), name.contains("960"), "{name}");
    }
}

#[test]
fn in_chess960_every_position_has_its_castling_rights_by_file() {
    for (fen, rights) in [("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1", "HFhf"), (START, "HAha")] {
        let sandbox = Sandbox::new();
        sandbox.write("book.epd", fen);
        let engines = format!("{} history=recent ./mock", mock("w", "moves=a2a3,a3a4"));
        let flags = "--book book.epd --chess960 --nodes 1 --max-moves 2 --games 2 --preflight off --log log";
        sandbox.summary(&format!("match {engines} {flags}"));
        let log = sandbox.read("log");
        let positions: Vec<_> = log.lines().filter_map(|line| Some(line.split_once("> position ")?.1)).collect();
        assert!(positions.len() > 3 && positions.iter().all(|it| it.split(' ').nth(3) == Some(rights)), "{log}");
    }
}

#[test]
fn an_empty_string_is_sent_as_the_protocol_writes_it() {
    let sandbox = Sandbox::new();
    let engines = "--engine cmd=./mock 'option.Net File=' --engine cmd=builtin option.EvalFile=";
    let summary = sandbox.summary(&format!("match {engines} --nodes 10 --max-moves 1 --games 2 --log log"));
    assert!(sandbox.read("log").contains("> setoption name Net File value <empty>\n"));
    assert_eq!(summary["endings"], json!({ "max-moves": 2 }));
}

#[test]
fn a_depth_on_a_line_of_its_own_is_recorded() {
    let sandbox = Sandbox::new();
    first_game(&sandbox, START, "split-info", "split-info", "--nodes 1 --max-moves 1");
    assert_eq!(sandbox.read("run/games.pgn").matches("/3 ").count(), 4);
}
