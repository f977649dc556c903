//! A run survives the loss of a worker, of the server or of its coordinator.

use std::fs;

use super::{Cluster, SLOW, match_of_two};
use crate::harness::{Signal, wait_until};

#[test]
fn a_killed_worker_and_a_restarted_server_change_no_game() {
    let Some(mut cluster) = Cluster::start() else { return };
    let workers = ["one", "two"].map(|name| cluster.mock_worker(name));
    ["one", "two"].iter().for_each(|name| cluster.await_log(name, "waiting"));
    let mut run = cluster.sandbox.start(&cluster.on_cluster(&format!("{} --out run", match_of_two(SLOW, 100))));
    ["one", "two"].iter().for_each(|name| cluster.await_game_by(name));
    workers[0].signal(Signal::KILL);
    cluster.server.kill();
    wait_until("the loss is noticed", || cluster.sandbox.read("run/journal.jsonl").contains("lost the NATS server"));
    assert!(!run.has_ended());
    cluster.server.start_again();
    run.wait().exits(0);
    cluster.assert_same_games_as(&match_of_two("", 100));
    assert!(cluster.sandbox.column("run/games.csv", "worker").chunks(2).all(|pair| pair[0] == pair[1]));
    assert_eq!(cluster.server.streams(), 0);
}

#[test]
fn a_server_that_has_lost_its_store_is_sent_the_run_again() {
    let Some(mut cluster) = Cluster::start() else { return };
    let _worker = cluster.mock_worker("one");
    let mut run = cluster.sandbox.start(&cluster.on_cluster(&format!("{} --out run", match_of_two(SLOW, 40))));
    cluster.await_game_by("one");
    cluster.server.kill();
    fs::remove_dir_all(cluster.server.store()).unwrap();
    assert!(!run.has_ended());
    cluster.server.start_again();
    run.wait().exits(0);
    cluster.assert_same_games_as(&match_of_two("", 40));
}

#[test]
fn a_coordinator_resumes_after_ctrl_c_and_after_a_kill() {
    let Some(cluster) = Cluster::start() else { return };
    let _worker = cluster.mock_worker("one");
    let run = cluster.sandbox.start(&cluster.on_cluster(&format!("{} --out run", match_of_two(SLOW, 60))));
    cluster.await_game_by("one");
    run.signal(Signal::INT);
    run.wait().exits(130).says(&format!("run --cluster nats://127.0.0.1:{}", cluster.server.port));
    assert_eq!(cluster.server.streams(), 0);

    let before = cluster.sandbox.journalled_games("run");
    let run = cluster.sandbox.start(&cluster.on_cluster("resume run"));
    wait_until("the resumed run plays", || cluster.sandbox.journalled_games("run") > before);
    drop(run);
    assert_eq!(cluster.server.streams(), 1);

    // Cut the journal as if the kill had come between the two games of a pair.
    let journal = cluster.sandbox.read("run/journal.jsonl");
    let first_leg = journal.rfind(r#""leg":0"#).unwrap();
    cluster.sandbox.write("run/journal.jsonl", &journal[..=first_leg + journal[first_leg..].find('\n').unwrap()]);
    assert_eq!(cluster.summary("resume run")["games"], 60);
    cluster.assert_same_games_as(&match_of_two("", 60));
    assert_eq!(cluster.server.streams(), 0);
}

#[test]
fn a_worker_that_is_told_to_stop_hands_its_games_back() {
    let Some(cluster) = Cluster::start() else { return };
    // The lease of such long games is two minutes, which is more than the run would wait for a worker.
    let engine = "--engine cmd=./mock 'args=fault=hang while=stuck'";
    let command = format!("match {engine} ./mock --preflight off --tc 1000 --scale-clocks off --max-moves 2 --games 2");
    let run = cluster.logged("run", &cluster.on_cluster(&format!("{command} --out run")));
    wait_until("the run has begun", || cluster.server.streams() == 1);
    cluster.sandbox.write("stuck", "");
    let stopping = cluster.worker("stopping", "--allow ./mock --log traffic");
    cluster.await_log("stopping", "Joined");
    wait_until("it plays", || cluster.sandbox.read("traffic").contains("> go "));
    stopping.signal(Signal::TERM);
    stopping.wait().exits(130);
    fs::remove_file(cluster.sandbox.path("stuck")).unwrap();
    let _replacement = cluster.mock_worker("replacement");
    cluster.await_game_by("replacement");
    run.wait().exits(0);
    assert_eq!(cluster.sandbox.column("run/games.csv", "termination"), ["max-moves"; 2]);
}

#[test]
fn a_server_that_comes_back_without_jetstream_stops_the_run_until_it_is_resumed() {
    let Some(mut cluster) = Cluster::start() else { return };
    let _worker = cluster.mock_worker("one");
    let mut run = cluster.sandbox.start(&cluster.on_cluster(&format!("{} --out run", match_of_two(SLOW, 40))));
    cluster.await_game_by("one");
    cluster.server.kill();
    cluster.server.start_again_with(&[]);
    wait_until("the run stops", || run.has_ended());
    run.wait().exits(1).says("runs without JetStream; start it with -js").says("To go on");
    cluster.await_log("one", "runs without JetStream; start it with -js");
    cluster.sandbox.run(&cluster.on_cluster("resume run")).exits(2).says("runs without JetStream");

    cluster.server.kill();
    cluster.server.start_again();
    assert_eq!(cluster.summary("resume run")["games"], 40);
    cluster.assert_same_games_as(&match_of_two("", 40));
}

#[test]
fn a_run_has_no_tables_while_its_server_is_away() {
    let Some(mut cluster) = Cluster::start() else { return };
    let _worker = cluster.worker("one", "--allow ./mock --concurrency 3");
    let _run = cluster.sandbox.start(&cluster.on_cluster(&format!("{} --out run", match_of_two(SLOW, 10_000))));
    cluster.await_game_by("one");
    // The journal shows the number of tables by the window, which is 88 for three and 80 for none.
    let await_window = |cluster: &Cluster, pairs: &str| {
        let journal = || cluster.sandbox.read("run/journal.jsonl");
        let is_latest = |(_, rest): (&str, &str)| rest.starts_with(pairs);
        wait_until(&format!("the window is {pairs}"), || journal().rsplit_once(r#"{"window":"#).is_some_and(is_latest));
    };
    await_window(&cluster, "88");
    cluster.server.kill();
    await_window(&cluster, "80");
    wait_until("the run is waiting", || cluster.sandbox.json("run/summary.json")["state"] == "waiting");
    cluster.server.start_again();
    await_window(&cluster, "88");
}
