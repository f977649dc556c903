//! An engine's misbehaviour either loses it the game or changes nothing.

use std::fs::{self, File};

use serde_json::json;

use crate::harness::{Running, SHORT_GAMES, Sandbox, Signal, mock, wait_until};

const MOST_MEGABYTES: u64 = 100;

/// Plays a pair against a correct engine. Checks Highlander's memory throughout, and that it leaves no process.
fn play(sandbox: &Sandbox, arguments: &str, flags: &str) {
    let engines = format!("{} {}", mock("bad", arguments), mock("good", ""));
    let mut manager =
        sandbox.start(&format!("match {engines} --games 2 --max-moves 3 --preflight off --seed 1 --out run {flags}"));
    wait_until("the match ends", || {
        let peak = manager.peak_memory();
        assert!(peak.unwrap_or(0) < MOST_MEGABYTES * 1_000_000, "{arguments}: {peak:?} bytes");
        manager.has_ended()
    });
    manager.wait().exits(0);
    wait_until("no process is left", || sandbox.processes().is_empty());
}

/// A time limit is short only in the rows in which the fault is to exceed it, so that load cannot change an ending.
#[test]
fn the_faulting_side_loses_with_the_right_termination() {
    let (untimed, with_watchdog) = ("--nodes 1 --concurrency 1", "--nodes 1 --watchdog 2 --concurrency 2");
    let timed = "--tc 2 --concurrency 2";
    let matrix = [
        ("fault=exit at=2", untimed, "crash"),
        ("fault=abort at=2", untimed, "crash"),
        ("fault=bad-access at=2", untimed, "crash"),
        ("fault=close-stdout at=2", untimed, "crash"),
        ("fault=orphan-holds-pipes at=2", untimed, "crash"),
        ("fault=exit-on-isready", untimed, "crash"),
        ("fault=illegal at=2", untimed, "illegal-move"),
        ("fault=null at=2", untimed, "illegal-move"),
        ("fault=none at=2", untimed, "illegal-move"),
        ("fault=missing at=2", untimed, "illegal-move"),
        ("fault=brace at=2", untimed, "illegal-move"),
        ("fault=hang-on-isready", "--nodes 1 --startup-timeout 3 --concurrency 2", "stall"),
        ("fault=hang at=2", with_watchdog, "stall"),
        ("fault=no-answer at=2 ignore-quit", with_watchdog, "stall"),
        ("fault=endless-line at=2", with_watchdog, "stall"),
        ("fault=hang at=2", timed, "time-forfeit"),
        ("delays=0,2050", timed, "time-forfeit"),
        ("fault=endless-lines at=2", timed, "time-forfeit"),
        ("fault=endless-stderr at=2", timed, "time-forfeit"),
    ];
    for (arguments, flags, termination) in matrix {
        let sandbox = Sandbox::new();
        play(&sandbox, arguments, flags);
        assert_eq!(sandbox.column("run/games.csv", "termination"), [termination; 2], "{arguments}");
        assert_eq!(sandbox.column("run/games.csv", "result"), ["0-1", "1-0"], "{arguments}");
        let engines = &sandbox.json("run/summary.json")["engines"];
        assert_eq!((&engines[0]["faults"], &engines[1]["faults"]), (&json!(2), &json!(0)), "{arguments}");
    }
}

#[test]
fn odd_but_harmless_behaviour_changes_no_game() {
    let reference = Sandbox::new();
    play(&reference, "", "--nodes 1");
    for arguments in [
        "fault=long-line at=2",
        "fault=stdout-flood at=2",
        "fault=stderr-flood at=2",
        "fault=not-utf8",
        "fault=garbled-info",
        "fault=odd-space",
        "fault=two-answers",
        "fault=split-write",
        "fault=empty-write",
        "fault=daemon at=1",
        "uciok-delay=300 readyok-delay=300",
        "ignore-quit",
    ] {
        let sandbox = Sandbox::new();
        play(&sandbox, arguments, "--nodes 1");
        assert_eq!(sandbox.read("run/games.csv"), reference.read("run/games.csv"), "{arguments}");
        let warnings = sandbox.json("run/summary.json")["warnings"].as_array().unwrap().len();
        assert_eq!(warnings, usize::from(arguments == "fault=garbled-info"), "{arguments}");
    }
}

#[test]
fn the_evidence_of_a_crash_replays_it() {
    let sandbox = Sandbox::new();
    play(&sandbox, "fault=exit at=2", "--nodes 1 --option Hash=8");
    let account = sandbox.read("run/faults/game-1.txt");
    for part in ["bad exited with status 7", "the mock's last words", "> setoption name Hash value 8", "< bestmove "] {
        assert!(account.contains(part), "{part} is not in {account}");
    }
    let script = File::open(sandbox.path("run/faults/game-1.uci")).unwrap();
    Running::of(sandbox.command(sandbox.path("mock"), "fault=exit at=2").stdin(script)).wait().exits(7);
}

#[test]
fn an_illegal_move_appears_only_in_a_comment() {
    let sandbox = Sandbox::new();
    play(&sandbox, "fault=brace", "--nodes 1");
    assert!(sandbox.read("run/games.pgn").contains("]\n\n{White makes an illegal move: )(\"} 0-1\n\n["));
}

#[test]
fn twenty_faults_in_a_row_stop_the_run_until_the_engine_is_fixed() {
    let sandbox = Sandbox::new();
    sandbox.write("broken", "");
    let engines = format!("./mock {}", mock("bad", "fault=exit while=broken"));
    let arguments = format!("match {engines} {SHORT_GAMES} --games 400 --window 2 --preflight off --json --out run");
    let stopped =
        sandbox.run(&arguments).exits(1).says("`bad` faulted in 20 games in a row").says("highlander resume").json();
    assert_eq!((&stopped["status"], &stopped["games"]), (&json!("failed"), &json!(20)));
    fs::remove_file(sandbox.path("broken")).unwrap();
    let resumed = sandbox.summary("resume run");
    assert!(resumed["games"] == 400 && resumed["engines"][1]["faults"].as_u64().unwrap() <= 24, "{resumed}");
}

#[test]
fn no_process_outlives_highlander_after_any_signal() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let sandbox = Sandbox::new();
        let (daemon, hanging) = (mock("daemon", "fault=daemon ignore-quit"), mock("b", "fault=hang-with-child"));
        let manager =
            sandbox.start(&format!("match {daemon} {hanging} --movetime 60000 --concurrency 1 --preflight off"));
        wait_until("the hanging engine has its child", || {
            sandbox.processes().iter().any(|it| it.contains("with-child") && it.contains("hang-at-start"))
        });
        manager.signal(signal);
        assert_eq!(manager.wait().code, (signal != Signal::KILL).then_some(130));
        wait_until("no process is left", || sandbox.processes().is_empty());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn restarts_leak_no_descriptors() {
    let sandbox = Sandbox::new();
    let engine = "--engine cmd=./mock restart=on";
    let mut manager =
        sandbox.start(&format!("match {engine} {engine} --nodes 1 --max-moves 1 --games 200 --concurrency 2 --quiet"));
    let descriptors = format!("/proc/{}/fd", manager.id());
    wait_until("the match ends", || {
        assert!(fs::read_dir(&descriptors).map_or(0, Iterator::count) <= 54);
        manager.has_ended()
    });
    manager.wait().exits(0).prints("200 games");
}
