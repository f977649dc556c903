//! Workers play the recorded build, though its files change in the middle of a run.

use std::fs;

use super::{Cluster, SLOW};
use crate::harness::{SHORT_GAMES, mock, wait_until};

#[cfg(target_os = "linux")]
#[test]
fn a_late_worker_fetches_the_original_of_a_program_that_was_rebuilt() {
    let Some(cluster) = Cluster::start() else { return };
    cluster.sandbox.copy_mock("patch");
    let command = format!("match ./patch {} {SHORT_GAMES} --seed 1 --games 4", mock("b", "skill=60"));
    let run = cluster.sandbox.start(&cluster.on_cluster(&format!("{command} --out run")));
    wait_until("the run has begun", || cluster.sandbox.path("run/journal.jsonl").exists());
    cluster.sandbox.shell("mv patch old; cp /bin/false patch").exits(0);
    let _worker = cluster.worker("one", "--accept-binaries");
    run.wait().exits(0);
    fs::rename(cluster.sandbox.path("old"), cluster.sandbox.path("patch")).unwrap();
    cluster.assert_same_games_as(&command);
}

#[test]
fn a_worker_stops_playing_when_a_file_of_its_engine_changes() {
    let Some(cluster) = Cluster::start() else { return };
    cluster.sandbox.write("net.bin", "1");
    let _worker = cluster.mock_worker("one");
    let engines = [mock("a", SLOW) + " 'option.Net File=net.bin'", mock("b", "")].join(" ");
    let _run =
        cluster.sandbox.start(&cluster.on_cluster(&format!("match {engines} {SHORT_GAMES} --games 2000 --out run")));
    cluster.await_game_by("one");
    cluster.sandbox.write("net.bin", "22");
    cluster.await_log("one", "net.bin has changed");
}
