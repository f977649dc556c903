//! Several runs on one server.

use std::fs;

use super::{Cluster, match_of_two};
use crate::harness::{Running, Signal, mock, wait_until};

impl Cluster {
    /// Starts a match that plays until the test ends it. Its limit of `nodes` names it.
    fn endless(&self, nodes: u32, flags: &str) -> Running {
        let engines = format!("{} {}", mock("a", "delays=5"), mock("b", "delays=5"));
        let command = format!("match {engines} --nodes {nodes} --max-moves 4 --games 999998 --out run-{nodes} {flags}");
        self.logged(&format!("run-{nodes}"), &self.on_cluster(&command))
    }

    #[track_caller]
    fn await_more_games(&self, run: &str, more: usize) {
        let before = self.sandbox.journalled_games(run);
        wait_until(&format!("{run} plays"), || self.sandbox.journalled_games(run) >= before + more);
    }

    fn is_waiting(&self, run: &str) -> bool {
        self.sandbox.summary_key(run, "state") == "waiting"
    }
}

#[test]
fn a_run_that_loses_its_workers_to_higher_ones_waits_and_then_plays_the_same_games() {
    let Some(cluster) = Cluster::start() else { return };
    let _workers =
        ["one", "two"].map(|name| cluster.worker(name, &format!("--concurrency 2 --allow ./mock --log {name}")));
    let engine = mock("tuned", "best-p=40 delays=8");
    let tune =
        format!("tune {engine} --param P --nodes 7 --resign 2:500 --max-moves 20 --seed 3 --games 200 --window 8");
    let low = cluster.logged("low", &cluster.on_cluster(&format!("{tune} --out run")));
    cluster.await_more_games("run", 2);
    for nodes in [1, 2] {
        let high = cluster.endless(nodes, "--priority 1");
        wait_until("the tune waits", || {
            cluster.is_waiting("run") && cluster.sandbox.journalled_games(&format!("run-{nodes}")) > 0
        });
        let games = cluster.sandbox.journalled_games("run");
        cluster.await_more_games(&format!("run-{nodes}"), 40);
        assert_eq!(cluster.sandbox.journalled_games("run"), games);
        let traffic = cluster.sandbox.read("one") + &cluster.sandbox.read("two");
        assert_eq!(traffic.matches("tuned#1 > ucinewgame").count(), games, "a game was cut short");
        high.signal(Signal::INT);
        high.wait().exits(130);
        cluster.await_more_games("run", 2);
    }
    low.wait().exits(0);
    cluster.assert_same_games_as(&tune);
}

#[test]
fn a_run_that_waits_for_its_turn_does_not_time_out() {
    let Some(cluster) = Cluster::start() else { return };
    let _worker = cluster.mock_worker("one");
    let high = cluster.endless(1, "");
    cluster.await_more_games("run-1", 2);
    let command =
        format!("{} --cluster {} --worker-timeout 4s", match_of_two("", 2), cluster.server.url("coordinator"));
    let low = cluster.logged("low", &format!("{command} --priority -1 --out run"));
    cluster.await_log("low", "playing other runs");
    let seconds = || cluster.sandbox.json("run-1/summary.json")["seconds"].as_f64().unwrap();
    let before = seconds();
    wait_until("its timeout has passed", || seconds() > before + 7.0);
    assert!(cluster.is_waiting("run") && !cluster.sandbox.read("low.log").contains("warning"));
    high.signal(Signal::INT);
    low.wait().exits(0);
}

#[test]
fn equal_runs_share_even_a_single_worker() {
    let Some(cluster) = Cluster::start() else { return };
    let _worker = cluster.mock_worker("one");
    let _first = cluster.endless(1, "");
    cluster.await_more_games("run-1", 2);
    let _second = cluster.endless(2, "");
    for run in ["run-2", "run-1", "run-2"] {
        cluster.await_more_games(run, 2);
        wait_until("it has lost the worker", || cluster.is_waiting(run));
    }
}

#[test]
fn a_worker_stays_where_it_is_if_it_cannot_play_the_higher_run() {
    let Some(cluster) = Cluster::start() else { return };
    let _worker = cluster.mock_worker("one");
    let _low = cluster.endless(1, "");
    cluster.await_more_games("run-1", 2);
    cluster.sandbox.write_wrapper("other", "");
    let _high = cluster.logged("high", &cluster.on_cluster("match ./other ./mock --nodes 1 --priority 5"));
    cluster.await_log("high", "no allowed program has its SHA-256");
    wait_until("it has tried again", || cluster.sandbox.read("one.log").matches("cannot play run").count() >= 2);
    cluster.await_more_games("run-1", 2);
    assert!(!cluster.sandbox.read("one.log").contains("Left run"));
}

#[test]
fn a_worker_that_the_higher_run_cannot_use_plays_the_lower() {
    let Some(cluster) = Cluster::start() else { return };
    let _first = cluster.mock_worker("one");
    // The only pair of this run keeps the first worker busy for as long as the test lasts.
    let stuck = format!(
        "match {} ./mock --nodes 1 --games 2 --preflight off --watchdog 1000s",
        mock("a", "delays=900000 log=sent")
    );
    let _high = cluster.logged("high", &cluster.on_cluster(&format!("{stuck} --priority 1")));
    wait_until("it is being played", || {
        fs::read_to_string(cluster.sandbox.path("sent")).is_ok_and(|it| it.contains("go "))
    });
    let _second = cluster.mock_worker("two");
    cluster.await_log("two", "Joined run");
    assert_eq!(cluster.summary(&match_of_two("", 4))["workers"][0]["name"], "two");
}
