//! `list`, the index page, `serve`, the queue and `--on-finish`.

mod index;
mod list;
#[cfg(unix)]
mod on_finish;
#[cfg(target_os = "linux")]
mod pages;
mod queue;
mod serve;
mod web;

use crate::harness::{Running, SHORT_GAMES, Sandbox, Signal, mock, wait_until};

/// A match of two games, which still needs its `--out`.
const SHORT_MATCH: &str = "match ./mock ./mock --nodes 1 --max-moves 1 --games 2 --preflight off";

/// A test that passes within a few games.
fn passing_test() -> String {
    format!("sprt {} {} {SHORT_GAMES} --bounds 0,150", mock("new", ""), mock("old", "skill=10"))
}

/// A match that plays until its test ends it.
fn endless_match(flags: &str) -> String {
    format!("match {} ./mock --nodes 1 --max-moves 3 --games 999998 --preflight off {flags}", mock("slow", "delays=10"))
}

#[track_caller]
fn await_state(sandbox: &Sandbox, run: &str, state: &str) {
    wait_until(&format!("{run} is {state}"), || sandbox.summary_key(run, "state") == state);
}

/// Starts a run in the folder `run`, and returns when its summary has this state.
#[track_caller]
fn start_until(sandbox: &Sandbox, command: &str, run: &str, state: &str) -> Running {
    let running = sandbox.start(&format!("{command} --out {run}"));
    await_state(sandbox, run, state);
    running
}

/// Leaves a run whose process was killed after some games.
fn killed_run(sandbox: &Sandbox, run: &str) {
    let running = start_until(sandbox, &endless_match(""), run, "running");
    wait_until("it has games", || sandbox.journalled_games(run) >= 4);
    running.signal(Signal::KILL);
    running.wait();
}
