//! Workers that cannot start an engine, and batches that kill their workers.

use std::fs;

use super::{Cluster, SLOW};
use crate::harness::{HIGHLANDER, Running, SHORT_GAMES, wait_until};

/// Starts a match of one pair whose first engine runs these shell lines before it becomes the mock.
fn start_match(cluster: &Cluster, lines: &str) -> Running {
    cluster.sandbox.write_script("wrapper", &format!("{lines}\nexec ./mock {SLOW}"));
    let command = format!("match ./wrapper ./mock {SHORT_GAMES} --seed 1 --games 2 --out run");
    let run = cluster.sandbox.start(&cluster.on_cluster(&command));
    wait_until("the run has begun", || cluster.sandbox.path("run/journal.jsonl").exists());
    run
}

#[test]
fn a_batch_that_keeps_failing_stops_the_run_with_the_reason() {
    let Some(cluster) = Cluster::start() else { return };
    let run = start_match(&cluster, "[ -e broken ] && { echo no libfoo >&2; exit 1; }");
    cluster.sandbox.write("broken", "");
    let _worker = cluster.worker("one", "--allow ./wrapper ./mock");
    run.wait().exits(1).says("pair 1 failed 3 times, the last on worker `one`").says("no libfoo");
    assert_eq!(cluster.server.streams(), 0);
    fs::remove_file(cluster.sandbox.path("broken")).unwrap();
    assert_eq!(cluster.summary("resume run")["games"], 2);
}

#[test]
fn workers_that_cannot_start_the_engine_do_not_stop_a_run_that_another_plays() {
    let Some(cluster) = Cluster::start() else { return };
    cluster
        .sandbox
        .write_script("wrapper", "[ $BROKEN ] && exit 1\nwhile [ -e busy ]; do sleep 0.1; done\nexec ./mock");
    let command = format!("match ./wrapper ./mock {SHORT_GAMES} --seed 1 --games 4");
    let mut run = cluster.sandbox.start(&cluster.on_cluster(&format!("{command} --out run")));
    wait_until("the run has begun", || cluster.sandbox.path("run/journal.jsonl").exists());
    // The sound worker holds one batch, while the others take the second and hand it back a dozen times.
    cluster.sandbox.write("busy", "");
    let flags = "--allow ./wrapper ./mock --concurrency 1";
    let _sound = cluster.worker("sound", flags);
    cluster.await_log("sound", "Joined");
    let names = ["a", "b", "c", "sound"];
    let _broken = names.map(|name| {
        let arguments = format!("worker --cluster {} --name {name} {flags}", cluster.server.url("worker"));
        let log = fs::File::create(cluster.sandbox.path(&format!("broken-{name}.log"))).unwrap();
        Running::of(cluster.sandbox.command(HIGHLANDER, &arguments).env("BROKEN", "1").stderr(log))
    });
    let failures = |name| cluster.sandbox.read(&format!("broken-{name}.log")).matches("cannot play run").count();
    wait_until("each has failed three times", || run.has_ended() || names.into_iter().all(|name| failures(name) >= 3));
    fs::remove_file(cluster.sandbox.path("busy")).unwrap();
    run.wait().exits(0);
    cluster.assert_same_games_as(&command);
}

#[test]
fn a_batch_that_kills_every_worker_stops_the_run() {
    let Some(cluster) = Cluster::start() else { return };
    let mut run = start_match(&cluster, "[ -e deadly ] && kill -KILL $PPID");
    cluster.shorten_leases();
    cluster.sandbox.write("deadly", "");
    let start_worker = || cluster.worker("doomed", "--allow ./wrapper ./mock --concurrency 1");
    let mut workers = [(); 3].map(|()| start_worker());
    wait_until("the run stops", || {
        for worker in &mut workers {
            if worker.has_ended() {
                *worker = start_worker();
            }
        }
        run.has_ended()
    });
    run.wait().exits(1).says("pair 1 was handed out again and again");
}
