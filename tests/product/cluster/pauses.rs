//! A worker or a coordinator is stopped by a signal, and later continued.

use std::time::Duration;
use std::{fs, thread};

use super::{Cluster, SLOW, match_of_two};
use crate::harness::{Running, SHORT_GAMES, Signal, mock, wait_until};

fn pause(process: &Running, duration: Duration) {
    process.signal(Signal::STOP);
    thread::sleep(duration);
    process.signal(Signal::CONT);
}

#[test]
fn a_paused_coordinator_does_not_take_its_workers_for_gone() {
    let Some(cluster) = Cluster::start() else { return };
    let worker = cluster.mock_worker("one");
    cluster.await_log("one", "waiting");
    let flags = format!("--out run --cluster {} --worker-timeout 10s", cluster.server.url("coordinator"));
    let run = cluster.sandbox.start(&format!("{} {flags}", match_of_two(SLOW, 40)));
    cluster.await_game_by("one");
    // Both stand still, as on a suspended machine, so no heartbeat awaits the coordinator when it goes on.
    worker.signal(Signal::STOP);
    thread::sleep(Duration::from_millis(200));
    pause(&run, Duration::from_secs(11));
    thread::sleep(Duration::from_millis(500));
    worker.signal(Signal::CONT);
    assert!(!run.wait().exits(0).stderr.contains("fallen silent"));
    cluster.assert_same_games_as(&match_of_two("", 40));
}

#[test]
fn a_batch_whose_workers_are_paused_again_and_again_counts_once() {
    let Some(cluster) = Cluster::start() else { return };
    cluster.sandbox.write_script("wrapper", "while [ -e busy ]; do sleep 0.1; done\nexec ./mock");
    let command = format!("match ./wrapper ./mock {SHORT_GAMES} --seed 1 --games 2");
    let run = cluster.sandbox.start(&cluster.on_cluster(&format!("{command} --out run")));
    cluster.shorten_leases();
    cluster.sandbox.write("busy", "");
    let names = ["one", "two"];
    let workers = names.map(|name| cluster.worker(name, "--allow ./wrapper ./mock --concurrency 40"));
    names.iter().for_each(|name| cluster.await_log(name, "Joined"));
    // Each pause outlasts the lease, so both workers come to hold the batch.
    workers.iter().cycle().take(12).for_each(|worker| pause(worker, Duration::from_millis(300)));
    fs::remove_file(cluster.sandbox.path("busy")).unwrap();
    run.wait().exits(0);
    assert_eq!(cluster.sandbox.journalled_games("run"), 2);
    cluster.assert_same_games_as(&command);
}

#[test]
fn a_pause_does_not_count_as_idle_time() {
    let Some(cluster) = Cluster::start() else { return };
    let mut worker = cluster.worker("one", "--allow ./mock --idle-exit 6s");
    cluster.await_log("one", "waiting");
    pause(&worker, Duration::from_secs(7));
    let mut run = cluster.sandbox.start(&cluster.on_cluster(&match_of_two("", 2)));
    wait_until("either has ended", || run.has_ended() || worker.has_ended());
    assert!(cluster.sandbox.read("one.log").contains("Joined"));
}

#[test]
fn a_paused_worker_loses_no_game_on_time() {
    let Some(cluster) = Cluster::start() else { return };
    let worker = cluster.mock_worker("one");
    let engines = [mock("a", "delays=50"), mock("b", "delays=50")].join(" ");
    let command = format!("match {engines} --tc 2+0.1 --max-moves 5 --games 8 --scale-clocks off --out run --json");
    let run = cluster.sandbox.start(&cluster.on_cluster(&command));
    cluster.await_game_by("one");
    pause(&worker, Duration::from_secs(3));
    assert_eq!(run.wait().exits(0).json()["endings"], serde_json::json!({"max-moves": 8}));
    cluster.await_log("one", "played again");
}

#[test]
fn a_budget_of_time_begins_with_the_first_worker() {
    let Some(cluster) = Cluster::start() else { return };
    let tune = format!("tune ./mock --param P {SHORT_GAMES} --time 5s --games 20 --out run --json");
    let run = cluster.logged("run", &cluster.on_cluster(&tune));
    cluster.await_log("run", "start one with");
    thread::sleep(Duration::from_secs(1));
    let _worker = cluster.mock_worker("one");
    let summary = run.wait().exits(0).json();
    assert_eq!([&summary["games"], &summary["verification"]["games"]], [20, 2]);
}
