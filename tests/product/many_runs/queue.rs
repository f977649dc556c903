//! `--queue` and `--priority` on one machine.

use std::fs;

use super::{SHORT_MATCH, await_state, endless_match, start_until};
use crate::harness::{Running, Sandbox, Signal, installed, mock, wait_until};

/// A queued match whose engines write what they are sent to one file for all runs. Its limit of `nodes` marks it there.
fn logged_match(nodes: u32, flags: &str) -> String {
    let engine = |name| mock(name, &format!("log=sent delays=10 seed={nodes}"));
    format!("match {} {} --nodes {nodes} --max-moves 3 --preflight off --queue {flags}", engine("a"), engine("b"))
}

/// Returns the marks of the runs in the order in which they searched, with one for each unbroken turn.
fn turns(sandbox: &Sandbox) -> Vec<u32> {
    let sent = fs::read_to_string(sandbox.path("sent")).unwrap_or_default();
    let mut marks: Vec<_> = sent.lines().filter_map(|line| line.strip_prefix("go nodes ")?.parse().ok()).collect();
    marks.dedup();
    marks
}

fn start_endless(sandbox: &Sandbox, nodes: u32, flags: &str) -> Running {
    let running = sandbox.start(&logged_match(nodes, &format!("--games 999998 --out run-{nodes} {flags}")));
    wait_until("it searches", || turns(sandbox).last() == Some(&nodes));
    running
}

#[test]
fn runs_play_one_at_a_time_by_priority_and_then_by_arrival() {
    let sandbox = Sandbox::new();
    let first = start_endless(&sandbox, 1, "--priority 9");
    let queue = |(nodes, priority): (u32, i32)| {
        start_until(
            &sandbox,
            &logged_match(nodes, &format!("--games 4 --priority {priority}")),
            &format!("run-{nodes}"),
            "waiting",
        )
    };
    let others = [(2, -1), (3, 0), (4, 9), (5, 0), (6, 1)].map(queue);
    first.signal(Signal::INT);
    first.wait().exits(130).says("run-1 --queue --priority 9");
    others.into_iter().for_each(|run| drop(run.wait().exits(0).says("Waiting behind").says("this run's turn")));
    assert_eq!(turns(&sandbox), [1, 4, 6, 3, 5, 2]);
}

#[test]
fn a_run_that_gives_way_ends_its_engines_loses_no_game_and_plays_the_same_games() {
    let engine = mock("a", "best-p=40 delays=5 log=tuned");
    let tune = format!(
        "tune {engine} --param P --nodes 7 --resign 2:500 --max-moves 20 --games 120 --concurrency 3 --preflight off"
    );
    let sandbox = Sandbox::new();
    let low = sandbox.start(&format!("{tune} --queue --out low"));
    wait_until("the tune has games", || sandbox.journalled_games("low") > 0);
    for nodes in [1, 2] {
        let high = start_endless(&sandbox, nodes, "--priority 1");
        assert!(!sandbox.processes().iter().any(|process| process.contains(" best-p")));
        await_state(&sandbox, "low", "waiting");
        let games = sandbox.journalled_games("low");
        assert_eq!(sandbox.read("tuned").matches("ucinewgame").count(), 2 * games);
        drop(high);
        wait_until("the tune goes on", || sandbox.journalled_games("low") > games);
    }
    low.wait().exits(0).says("gives way to");

    let alone = sandbox.summary(&format!("{tune} --out alone"));
    assert_eq!(sandbox.read("low/games.csv"), sandbox.read("alone/games.csv"));
    assert_eq!(sandbox.read("low/generations.csv"), sandbox.read("alone/generations.csv"));
    assert_eq!(sandbox.json("low/summary.json")["best"], alone["best"]);
}

#[test]
fn waiting_spends_none_of_the_time() {
    let sandbox = Sandbox::new();
    let first = start_endless(&sandbox, 1, "");
    let test = logged_match(2, "--time 1s").replacen("match", "sprt", 1);
    let test = start_until(&sandbox, &test, "test", "waiting");
    let seconds = || sandbox.summary_key("run-1", "seconds").as_f64().unwrap_or(0.0);
    let before = seconds();
    wait_until("more than its time has passed", || seconds() > before + 3.0);
    assert_eq!(sandbox.summary("report test")["seconds"], 0.0);
    drop(first);
    test.wait().exits(4).says("The time is up");
    assert_eq!(turns(&sandbox), [1, 2]);
}

#[cfg(unix)]
#[test]
fn no_killed_or_stopped_waiter_and_no_emptied_cache_holds_up_the_queue() {
    let sandbox = Sandbox::new();
    let first = start_endless(&sandbox, 1, "--priority 2");
    let [killed, stopped, last] = [2, 3, 4]
        .map(|nodes| start_until(&sandbox, &logged_match(nodes, "--games 2"), &format!("run-{nodes}"), "waiting"));
    drop(killed);
    stopped.signal(Signal::STOP);
    drop(first);
    last.wait().exits(0);
    stopped.signal(Signal::CONT);
    stopped.wait().exits(0);
    assert_eq!(turns(&sandbox), [1, 4, 3]);
    assert_eq!(sandbox.files_under("cache").iter().find(|file| file.contains("ticket")), None);

    let _low = start_endless(&sandbox, 5, "");
    sandbox.rename("cache", "emptied");
    wait_until("the ticket and the lock are back", || sandbox.files_under("cache").len() == 2);
    sandbox.run(&logged_match(6, "--games 2 --priority 1")).exits(0);
    wait_until("the low run goes on", || turns(&sandbox)[3..] == [5, 6, 5]);
}

#[test]
fn resume_takes_both_flags_and_a_waiting_run_can_be_stopped() {
    let sandbox = Sandbox::new();
    let _first = start_endless(&sandbox, 1, "");
    let second = start_until(&sandbox, &logged_match(2, "--games 2"), "second", "waiting");
    second.signal(Signal::INT);
    second.wait().exits(130).says("second --queue");
    assert_eq!(sandbox.summary("resume second --queue --priority 1")["games"], 2);
    wait_until("the first run goes on", || turns(&sandbox) == [1, 2, 1]);
}

#[test]
fn a_run_without_the_flag_ignores_the_queue_and_a_lone_priority_is_refused() {
    let sandbox = Sandbox::new();
    let _queued = start_until(&sandbox, &endless_match("--queue"), "queued", "running");
    sandbox.summary(SHORT_MATCH);
    sandbox.run(&format!("{SHORT_MATCH} --priority 1")).exits(2).says("add --queue or --cluster");
    sandbox.write("queued.toml", "queue = true\npriority = 1\non-finish = ['mkdir', 'it ended']");
    sandbox.run(&format!("{SHORT_MATCH} --config queued.toml")).exits(0).says("this run's turn");
    assert!(sandbox.path("it ended").exists());
}

#[cfg(unix)]
#[test]
fn a_build_pauses_the_run_that_plays_and_then_waits_with_its_own_priority() {
    let (Some(_), Some(_), sandbox) = (installed("git"), installed("make"), Sandbox::new()) else {
        return;
    };
    let first = start_endless(&sandbox, 1, "");
    sandbox.write(
        "Makefile",
        format!(
            "all:\n\tcd {}; echo go nodes 8 >> sent; sleep 0.5; echo go nodes 8 >> sent\n\tcp {} $(EXE)\n",
            sandbox.path("").display(),
            sandbox.path("mock").display()
        ),
    );
    let commit =
        "git init -q -b main; git add Makefile; git -c user.name=A -c user.email=a@example.com commit -qm First";
    sandbox.shell(commit).exits(0);
    let command = "match git:main ./mock --nodes 1 --max-moves 1 --games 2 --bench off --queue --priority -1";
    let second = start_until(&sandbox, command, "second", "waiting");
    wait_until("the first run goes on", || turns(&sandbox) == [1, 8, 1]);
    assert_eq!(sandbox.journalled_games("second"), 0);
    drop(first);
    second.wait().exits(0).says("so as not to disturb its games");
}
