//! A run that is stopped in any way resumes to exactly the result of an undisturbed one.

use std::fs;
use std::thread;
use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::harness::{SHORT_GAMES, Sandbox, Signal, WRAPPER_SUFFIX, mock, wait_until};

/// The first move of each side takes a moment, so that a run lasts long enough to be interrupted.
fn match_of(games: u32) -> String {
    let engines =
        [mock("a", "seed=1 delays=10,0"), mock("b", "skill=60 delays=10,0"), mock("c", "skill=30 delays=10,0")];
    format!("match {} {SHORT_GAMES} --games {games} --seed 9 --concurrency 2 --preflight off", engines.join(" "))
}

fn tune_of(games: u32) -> String {
    let engine = mock("engine", "best-p=60 delays=10,0");
    format!(
        "tune {engine} --param P=-30 --param Inert {SHORT_GAMES} --games {games} --seed 9 --concurrency 2 --preflight off"
    )
}

/// The PGN without its dates and times.
fn without_times(pgn: &str) -> String {
    let lines = pgn.lines().filter(|line| !line.starts_with("[Game") && !line.starts_with("[Date"));
    let is_time = |word: &&str| {
        word.starts_with(|it: char| it.is_ascii_digit()) && (word.ends_with("s}") || word.ends_with("s,"))
    };
    lines.flat_map(str::split_whitespace).filter(|word| !is_time(word)).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_same_run(sandbox: &Sandbox, one: &str, other: &str) {
    for file in ["games.csv", "standings.csv", "generations.csv", "best.toml"] {
        let read = |run: &str| fs::read_to_string(sandbox.path(run).join(file)).ok();
        assert_eq!(read(one), read(other), "{file}");
    }
    assert!(
        without_times(&sandbox.read(&format!("{one}/games.pgn")))
            == without_times(&sandbox.read(&format!("{other}/games.pgn")))
    );
}

fn kill_ten_times(arguments: &str, games: usize) {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{arguments} --out undisturbed"));
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut manager = sandbox.start(&format!("{arguments} --out killed"));
    for kill in 0..10 {
        wait_until("more games are stored", || sandbox.journalled_games("killed") > kill * games / 14);
        thread::sleep(Duration::from_millis(random.random_range(0..250)));
        manager.signal(Signal::KILL);
        manager.wait();
        manager = sandbox.start("resume killed");
    }
    manager.wait().exits(0);
    assert!(sandbox.read("killed/journal.jsonl").matches(r#"{"session":"#).count() > 3, "the kills came too late");
    assert_same_run(&sandbox, "undisturbed", "killed");
}

#[test]
fn a_match_survives_ten_kills() {
    kill_ten_times(&match_of(120), 360);
}

#[test]
fn a_tune_survives_ten_kills() {
    kill_ten_times(&tune_of(360), 360);
}

#[test]
fn ctrl_c_prints_the_standings_and_a_command_that_works_from_anywhere() {
    let sandbox = Sandbox::new();
    let manager = sandbox.start(&format!("{} --out run", match_of(60)));
    wait_until("a game is stored", || sandbox.journalled_games("run") > 0);
    manager.signal(Signal::INT);
    let stderr = manager.wait().exits(130).prints("Wins  Draws  Losses").stderr;
    assert_eq!(sandbox.json("run/summary.json")["status"], "interrupted");
    let command = stderr.split_once("To go on: highlander ").unwrap().1;
    assert_eq!(Sandbox::new().summary(&command.trim().replace('\\', "/"))["games"], 180);
}

#[test]
fn a_second_writer_is_refused() {
    let sandbox = Sandbox::new();
    let _manager = sandbox.start(&format!("{} --out run", match_of(1_000_000)));
    wait_until("a game is stored", || sandbox.journalled_games("run") > 0);
    sandbox.run("resume run").exits(2).says("in use by another Highlander process");
}

#[cfg(unix)]
#[test]
fn a_full_disk_stops_the_run_and_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{} --out undisturbed", match_of(20)));
    let script = format!("ulimit -f 64; exec $highlander {} --out run", match_of(20));
    sandbox.shell(&script).exits(1).says("make room on the disk").says("highlander resume");
    sandbox.summary("resume run");
    assert_same_run(&sandbox, "undisturbed", "run");
}

#[test]
fn a_journal_cut_anywhere_is_completed_and_the_other_files_are_made_again() {
    let sandbox = Sandbox::new();
    for run in ["undisturbed", "run"] {
        sandbox.summary(&format!("{} --out {run}", tune_of(70)));
    }
    for tenths in [9, 6, 2] {
        let journal = sandbox.read("run/journal.jsonl");
        sandbox.write("run/journal.jsonl", &journal[..journal.len() * tenths / 10]);
        sandbox.summary("resume run");
        assert_same_run(&sandbox, "undisturbed", "run");
    }
    ["games.pgn", "games.csv", "best.toml"]
        .iter()
        .for_each(|file| fs::remove_file(sandbox.path("run").join(file)).unwrap());
    sandbox.summary("resume run");
    assert_same_run(&sandbox, "undisturbed", "run");
}

#[test]
fn damage_before_the_end_is_refused_with_its_place_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{} --out run", match_of(4)));
    let (journal, pgn) = (sandbox.read("run/journal.jsonl"), sandbox.read("run/games.pgn"));
    let line = journal.lines().nth(4).unwrap();
    for damaged in [journal.replace(line, &line.replace("pair", "pain")), journal.replace(&format!("{line}\n"), "")] {
        sandbox.write("run/journal.jsonl", &damaged);
        sandbox.run("resume run --games 6").exits(2).says("journal.jsonl is damaged at line 5");
        assert_eq!((sandbox.read("run/journal.jsonl"), sandbox.read("run/games.pgn")), (damaged, pgn.clone()));
    }
}

#[test]
fn an_extended_match_equals_a_longer_one() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{} --out long", match_of(6)));
    sandbox.summary(&format!("{} --out short", match_of(2)));
    sandbox.summary("resume short --games 6 --concurrency 3");
    assert_same_run(&sandbox, "long", "short");
    sandbox.run("resume short --games 4").exits(2).says("can only raise");
}

#[test]
fn an_extended_tune_goes_on_learning_and_is_verified_anew() {
    let sandbox = Sandbox::new();
    let first = sandbox.summary(&format!("{} --out run", tune_of(60)));
    let second = sandbox.summary("resume run --games 160");
    assert_eq!((&second["games"], &second["verification"]["games"]), (&json!(160), &json!(16)));
    assert!(second["generations"].as_u64() > first["generations"].as_u64());
}

#[test]
fn a_changed_engine_or_book_is_refused_unless_forced() {
    let engine = format!("engine{WRAPPER_SUFFIX}");
    for (file, addition) in [(&*engine, "\n"), ("book.epd", "4k3/8/8/8/8/8/1P6/4K3 w - -\n")] {
        let sandbox = Sandbox::new();
        sandbox.write("book.epd", "4k3/8/8/8/8/8/P7/4K3 w - -\n");
        sandbox.write_wrapper("engine", "");
        sandbox.summary(&format!("match ./engine ./mock {SHORT_GAMES} --book book.epd --games 2 --out run"));
        sandbox.append(file, addition);
        sandbox.run("resume run --games 4").exits(2).says(&format!("{file} has changed")).says("--force");
        assert_eq!(sandbox.summary("resume run --games 4 --force")["games"], 4);
    }
}
