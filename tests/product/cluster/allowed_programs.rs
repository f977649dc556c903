//! Which programs and files a worker agrees to use.

use std::path::MAIN_SEPARATOR;

use super::{Cluster, match_of_two};
use crate::harness::{HIGHLANDER, SHORT_GAMES, wait_until};
use crate::samples::syzygy::{Wdl, write_table};

#[test]
fn a_program_runs_only_if_it_is_allowed_or_binaries_are_accepted() {
    let Some(cluster) = Cluster::start() else { return };
    let run = cluster.logged("run", &cluster.on_cluster(&format!("{} --out run", match_of_two("", 4))));
    let _strict = cluster.worker("strict", &format!("--allow '{HIGHLANDER}'"));
    cluster.await_log("run", "worker `strict` cannot play this run: engine `a`: no allowed program has its SHA-256");
    cluster.await_log("run", "no worker that can play this run is present");
    assert_eq!(cluster.server.streams(), 1, "no engine is uploaded unasked");
    let _accepting = cluster.worker("accepting", "--accept-binaries");
    run.wait().exits(0);
    assert_eq!(cluster.sandbox.column("run/games.csv", "worker"), ["accepting"; 4]);
    assert_eq!(cluster.server.streams(), 0);
}

#[test]
fn a_run_without_workers_can_be_told_to_give_up() {
    let Some(cluster) = Cluster::start() else { return };
    let command =
        format!("{} --cluster {} --worker-timeout 1s", match_of_two("", 2), cluster.server.url("coordinator"));
    cluster.sandbox.run(&command).exits(1).says("no worker that can play this run came").says("highlander worker");
}

#[test]
fn a_program_is_known_by_its_content_and_so_are_its_files() {
    let Some(cluster) = Cluster::start() else { return };
    cluster.sandbox.write("engines/net", "another net");
    cluster.sandbox.write("net", "the net");
    cluster.sandbox.copy_mock("engines/renamed");
    let command = format!("match ./mock ./mock --option 'Net File=net' {SHORT_GAMES} --games 2");
    let run = cluster.logged("run", &cluster.on_cluster(&command));
    let _worker = cluster.worker("one", "--allow engines");
    cluster.await_log("run", &format!("engines{MAIN_SEPARATOR}net, which is missing or different on the worker"));
    cluster.sandbox.write("engines/net", "the net");
    run.wait().exits(0);
}

#[test]
fn a_worker_without_the_tablebases_says_so() {
    let Some(cluster) = Cluster::start() else { return };
    write_table(&cluster.sandbox, "KQvK", Wdl::Win, Wdl::Loss);
    let run = cluster.logged("run", &cluster.on_cluster(&format!("{} --syzygy tables", match_of_two("", 2))));
    wait_until("the run has begun", || cluster.server.streams() == 1);
    let _without_tables = cluster.mock_worker("no-tables");
    cluster.await_log("run", "the worker lacks KQvK.rtbw");
    let _with_tables = cluster.worker("has-tables", "--allow ./mock --syzygy tables");
    run.wait().exits(0);
}
