//! While Highlander is stopped, no clock, deadline or budget runs.

use std::thread;
use std::time::{Duration, Instant};

use crate::harness::{Finished, Running, SHORT_GAMES, Sandbox, Signal, mock, wait_until};

const PAUSE: Duration = Duration::from_secs(4);

fn pause_when(manager: Running, is_due: impl FnMut() -> bool) -> Finished {
    wait_until("the pause is due", is_due);
    manager.signal(Signal::STOP);
    thread::sleep(PAUSE);
    manager.signal(Signal::CONT);
    manager.wait()
}

#[test]
fn a_pause_loses_no_game_on_time() {
    let sandbox = Sandbox::new();
    let engines = [mock("a", "delays=40"), mock("b", "delays=40 seed=1")].join(" ");
    let command = format!("match {engines} --tc 3+0.1 --max-moves 5 --games 12 --seed 1 --json --out run");
    let manager = sandbox.start(&command);
    let summary = pause_when(manager, || sandbox.journalled_games("run") > 0).exits(0).says("played again").json();
    assert_eq!(summary["endings"], serde_json::json!({ "max-moves": 12 }));
}

#[test]
fn a_pause_is_no_stall_and_uses_none_of_a_budget_of_time() {
    let (sandbox, began) = (Sandbox::new(), Instant::now());
    let tune = format!("tune {} --param P {SHORT_GAMES} --watchdog 3s --time 3s", mock("engine", "delays=10"));
    let manager = sandbox.start(&format!("{tune} --json --out run"));
    let summary = pause_when(manager, || sandbox.journalled_games("run") > 0).exits(0).json();
    assert!(summary["endings"]["stall"].is_null());
    assert!(summary["seconds"].as_f64().unwrap() + PAUSE.as_secs_f64() / 2.0 < began.elapsed().as_secs_f64());
}

#[test]
fn a_pause_fails_no_evaluation_and_no_handshake() {
    let sandbox = Sandbox::new();
    // Both commands need another moment after the pause, as they do when the whole machine was frozen.
    sandbox.write_script("slow", "[ -e began ] || { : > began; sleep 4.5; }\nexec \"$@\"");
    let objective = "tune --objective './slow echo -e 1\\\\c' --param x=1.0 --evaluations 4 --timeout 3s".to_owned();
    let engine = format!("match --engine cmd=./slow args=./mock ./mock {SHORT_GAMES} --games 2 --startup-timeout 3s");
    for command in [objective, engine] {
        pause_when(sandbox.start(&command), || sandbox.path("began").exists()).exits(0);
        std::fs::remove_file(sandbox.path("began")).unwrap();
    }
}
