//! Each kind of run, played by workers that follow the protocol.

use std::path::Path;

use serde_json::json;

use super::{Cluster, match_of_two};
use crate::harness::{HIGHLANDER, Running, SHORT_GAMES, installed, mock};

#[test]
fn a_tune_with_a_fixed_window_is_the_same_as_on_one_machine() {
    let Some(cluster) = Cluster::start() else { return };
    let _workers = ["one", "two"].map(|name| cluster.mock_worker(name));
    // This engine takes new values only in a new process, which the pre-flight finds and the workers must be told.
    let engine = mock("a", "best-p=40 best-p-by-depth=-40 stale");
    let tune = format!("tune {engine} --param P {SHORT_GAMES} --seed 3 --games 60 --window 6");
    let tune = format!("{tune} --verify 6 --verify-tc nodes=2 --verify-tc depth=3");
    let summary = cluster.summary(&format!("{tune} --out run"));
    assert!(cluster.sandbox.read("run/journal.jsonl").contains("for-new-values"));
    cluster.assert_same_games_as(&tune);
    assert_eq!(summary["best"], cluster.sandbox.json("local/summary.json")["best"]);
}

#[test]
fn games_of_an_ended_stage_do_not_count_in_the_next() {
    let Some(cluster) = Cluster::start() else { return };
    let _worker = cluster.mock_worker("one");
    let engines = format!("{} {}", mock("strong", ""), mock("weak", "skill=10"));
    let test = format!("sprt {engines} --resign 2:500 --max-moves 30 --seed 1 --bounds 0,150 --stages nodes=1,nodes=2");
    assert_eq!(cluster.summary(&format!("{test} --out run"))["stages"][1]["sprt"]["verdict"], "H1");
    cluster.assert_same_games_as(&test);
}

#[test]
fn a_worker_serves_two_coordinators_in_turn_and_leaves_when_idle() {
    let Some(cluster) = Cluster::start() else { return };
    let commands = [match_of_two("", 6), "match builtin builtin --nodes 20 --max-moves 3 --games 4".to_owned()];
    let runs = commands.map(|command| cluster.sandbox.start(&cluster.on_cluster(&format!("{command} --json"))));
    crate::harness::wait_until("both have a queue", || cluster.server.streams() == 2);
    let worker = cluster.worker("only", "--allow ./mock --idle-exit 5s");
    let games = runs.map(|run| run.wait().exits(0).json()["workers"][0]["games"].clone());
    assert_eq!(games, [json!(6), json!(4)]);
    worker.wait().exits(0);
    assert_eq!((cluster.server.streams(), cluster.sandbox.processes()), (0, Vec::new()));
}

#[test]
fn a_slower_worker_gets_more_time_and_the_reports_say_so() {
    let Some(cluster) = Cluster::start() else { return };
    let _worker = cluster.worker("slow", "--allow ./mock --speed 1000 --concurrency 1 --log traffic");
    let command = "match ./mock ./mock --tc 100+1 --max-moves 2 --games 2";
    let finished = cluster.sandbox.run(&cluster.on_cluster(&format!("{command} --speed 2000 --out run")));
    finished.exits(0).prints("slow         1   x2.00      2       0  50.0%");
    assert!(cluster.sandbox.read("traffic").contains("go wtime 202000 btime 202000 winc 2000 binc 2000"));
    assert!(cluster.sandbox.read("run/report.html").contains("x2.00"));
    assert_eq!(cluster.sandbox.column("run/games.csv", "worker"), ["slow"; 2]);

    // No machine is as slow as this worker claims to be, so a coordinator that measures its own speed must scale clocks.
    let factor = |flags| cluster.summary(&format!("{command} {flags}"))["workers"][0]["clock_factor"].as_f64().unwrap();
    assert!(factor("") != 1.0 && factor("--scale-clocks off") == 1.0);
}

#[test]
fn a_worker_whose_engine_faults_is_flagged_and_sends_its_evidence() {
    let Some(cluster) = Cluster::start() else { return };
    let command = match_of_two("fault=exit at=2 while=broken", 60);
    let sound = cluster.mock_worker("sound");
    cluster.summary(&format!("{command} --out run"));
    drop(sound);
    cluster.sandbox.write("broken", "");
    let _worker = cluster.mock_worker("faulty");
    let workers = &cluster.summary("resume run --games 76")["workers"];
    let row = |index: usize| ["name", "games", "faults", "faults_deviate"].map(|key| workers[index][key].clone());
    assert_eq!(json!([row(0), row(1)]), json!([["faulty", 16, 16, true], ["sound", 60, 0, false]]));
    assert!(cluster.sandbox.read("run/faults/game-61.txt").contains("the mock's last words"));
    assert!(cluster.sandbox.read("run/report.html").contains("faults deviate"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_slurm_script_fills_its_allocation() {
    let (Some(cluster), Some(bash)) = (Cluster::start(), installed("bash")) else { return };
    cluster.sandbox.write("worker.slurm", include_str!("../../../configs/worker.slurm"));
    let path = format!("{}:/usr/bin:/bin", Path::new(HIGHLANDER).parent().unwrap().display());
    for (flags, options, tables) in [("", "", 7), ("", "--option Threads=2", 3), ("--concurrency 1", "", 1)] {
        let arguments = format!("worker.slurm {} --allow ./mock {flags}", cluster.server.url("worker"));
        let mut script = cluster.sandbox.command(&bash, &arguments);
        let _worker = Running::of(script.env("PATH", &path).env("SLURM_CPUS_PER_TASK", "7"));
        assert_eq!(cluster.summary(&format!("{} {options}", match_of_two("", 2)))["workers"][0]["tables"], tables);
    }
}
