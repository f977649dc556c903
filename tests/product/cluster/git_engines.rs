//! Workers get the program of a `git:` engine from the coordinator, and try it first.

use super::Cluster;
use crate::git_engines::repository::Repository;
use crate::harness::{HIGHLANDER, Running, SHORT_GAMES};

#[test]
fn only_a_worker_on_which_the_build_works_plays() {
    let Some(cluster) = Cluster::start().filter(|it| Repository::fill(&it.sandbox).is_some()) else { return };
    for (bench, cpu, complaint) in [
        ("on", "miscounts", "its bench counts 2001 nodes on the worker and 2000 on the coordinator"),
        ("on", "dies", "its bench was killed by signal 4 (SIGILL) on the worker"),
        ("off", "dies", "it was killed by signal 4 (SIGILL) on the worker"),
    ] {
        cluster.sandbox.shell("rm -rf run local").exits(0);
        let command = format!("match git:patch git:main {SHORT_GAMES} --seed 1 --games 8 --bench {bench}");
        let run = cluster.logged("run", &cluster.on_cluster(&format!("{command} --out run")));
        let worker = format!("worker --cluster {} --accept-binaries", cluster.server.url("worker"));
        let _unfit = Running::of(cluster.sandbox.command(HIGHLANDER, &worker).env("OTHER_CPU", cpu));
        cluster.await_log("run", complaint);
        let _fit = cluster.worker("fit", "--accept-binaries");
        run.wait().exits(0);
        assert_eq!(cluster.sandbox.column("run/games.csv", "worker"), ["fit"; 8]);
        assert!(cluster.sandbox.json("run/summary.json")["core_hours"].as_f64().unwrap() > 0.0);
        cluster.assert_same_games_as(&command);
    }
}
