//! No window, pipe or log keeps a run from stopping.

use super::match_of;
use crate::harness::{SHORT_GAMES, Sandbox, Signal, mock, wait_until};

fn tune() -> String {
    format!("tune {} --param P {SHORT_GAMES} --preflight off", mock("engine", ""))
}

#[test]
fn a_huge_window_gets_a_warning_and_is_not_filled_before_a_stop() {
    let sandbox = Sandbox::new();
    let manager = sandbox.start(&format!("{} --games 10000000 --window 1000000 --out run", tune()));
    wait_until("the run has begun", || sandbox.path("run/summary.json").exists());
    manager.signal(Signal::TERM);
    manager.wait().exits(130).says("a window of 1000000 pairs is large").says("To go on");
    assert!(sandbox.read("run/journal.jsonl").lines().count() < 1_000_000);
}

#[test]
fn the_window_of_a_tune_fits_its_budget() {
    let sandbox = Sandbox::new();
    let manager = sandbox.start(&format!("{} --games 2400 --concurrency 16 --out run", tune()));
    wait_until("the run has begun", || sandbox.path("run/summary.json").exists());
    manager.signal(Signal::TERM);
    assert!(!manager.wait().stderr.contains("window"));
    assert!(sandbox.read("run/journal.jsonl").lines().next().unwrap().contains(r#"},"window":24,"#));
}

#[cfg(unix)]
#[test]
fn a_book_from_a_pipe_is_read_once_and_the_run_can_be_resumed() {
    let sandbox = Sandbox::new();
    sandbox.write_book("book.epd", 10);
    sandbox.summary(&format!("{} --book book.epd --out undisturbed", match_of(8)));
    let named = format!("mkfifo pipe; cat book.epd > pipe & $highlander {} --book pipe --out named", match_of(4));
    let stdin = format!("cat book.epd | $highlander {} --book /dev/stdin --out stdin", match_of(4));
    for (script, run) in [(named, "named"), (stdin, "stdin")] {
        sandbox.shell(&script).exits(0);
        sandbox.summary(&format!("resume {run} --games 8"));
        assert_eq!(sandbox.read(&format!("{run}/games.csv")), sandbox.read("undisturbed/games.csv"));
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_is_stuck_on_its_log_still_stops() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkfifo log").exits(0);
    let mut log = std::fs::File::options().read(true).write(true).open(sandbox.path("log")).unwrap();
    // A pipe holds this much, so the run's first write waits.
    std::io::Write::write_all(&mut log, &[0; 1 << 16]).unwrap();
    let manager = sandbox.start(&format!("{} --log log --out run", match_of(4)));
    wait_until("the run has begun", || sandbox.path("run/summary.json").exists());
    manager.signal(Signal::TERM);
    manager.wait().exits(130);
    assert_eq!(sandbox.summary("resume run")["games"], 4);
}
