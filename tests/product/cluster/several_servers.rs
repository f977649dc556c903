//! Lists of servers, and servers that form a NATS cluster.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use super::server::{Server, password};
use super::{Cluster, SLOW, WORKER_TIMEOUT, match_of_two};
use crate::harness::{Sandbox, installed, wait_until};

/// Starts three servers with JetStream, and a fourth without it that is the returned cluster's `server`.
fn start_nodes(program: &Path) -> (Cluster, [Server; 3]) {
    let addresses = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|it| it.local_addr().unwrap());
    let routes = addresses.map(|address| format!("nats://{address}")).join(", ");
    let start = |name: &str, listen: &str, flags| {
        let more = format!("server_name: {name}\ncluster {{ name: all, listen: \"{listen}\", routes: [{routes}] }}");
        Server::with_flags(program, flags, |configuration| format!("{configuration}\n{more}\n"))
    };
    let nodes = addresses.map(|address| start(&format!("node{}", address.port()), &address.to_string(), &["-js"]));
    let server = start("plain", "127.0.0.1:-1", &[]);
    wait_until("there is a leader", || nodes.iter().any(|node| node.log().contains("metadata leader")));
    (Cluster { sandbox: Sandbox::new(), server }, nodes)
}

#[test]
fn a_node_without_jetstream_of_its_own_serves_both_sides() {
    let Some(program) = installed("nats-server") else { return };
    let (cluster, _nodes) = start_nodes(&program);
    let _worker = cluster.worker("one", "--accept-binaries");
    cluster.summary(&format!("{} --out run", match_of_two("", 4)));
    cluster.assert_same_games_as(&match_of_two("", 4));
    assert!(!cluster.sandbox.read("one.log").contains("runs without JetStream"));
}

#[test]
fn a_run_survives_the_loss_of_a_node_that_holds_its_queue() {
    let Some(program) = installed("nats-server") else { return };
    let (cluster, mut nodes) = start_nodes(&program);
    let list = |user| nodes.each_ref().map(|node| node.url(user)).join(",");
    let _worker = cluster.logged("one", &format!("worker --name one --allow ./mock --cluster {}", list("worker")));
    let flags = format!("--out run --cluster {} {WORKER_TIMEOUT}", list("coordinator"));
    let run = cluster.sandbox.start(&format!("{} {flags}", match_of_two(SLOW, 40)));
    cluster.await_game_by("one");
    nodes.iter_mut().find(|node| node.streams() == 1).unwrap().kill();
    run.wait().exits(0);
    cluster.assert_same_games_as(&match_of_two("", 40));
}

#[test]
fn each_server_of_a_list_gets_its_own_login_and_none_is_shown() {
    let Some(mut first) = Cluster::with_configuration(|_, text| text.replace("replace-this", "an,other")) else {
        return;
    };
    let Some(cluster) = Cluster::start() else { return };
    let list =
        |user| format!("{},{}", first.server.url(user).replace("replace-this", "an,other"), cluster.server.url(user));
    let worker = format!("worker --name one --allow ./mock --concurrency 2 --cluster {}", list("worker"));
    let command = |games| format!("{} --cluster {} {WORKER_TIMEOUT}", match_of_two(SLOW, games), list("coordinator"));
    let (long, short) = (command(40), command(2));
    let _worker = cluster.logged("one", &worker);
    let run = cluster.sandbox.start(&format!("{long} --out run"));
    cluster.await_game_by("one");
    assert_eq!((first.server.streams(), cluster.server.streams()), (1, 0));
    first.server.kill();
    let finished = run.wait().exits(0);
    cluster.assert_same_games_as(&match_of_two("", 40));
    // A run also starts while the first server is down.
    cluster.sandbox.run(&short).exits(0);

    let shown = format!("--cluster nats://127.0.0.1:{},nats://127.0.0.1:{}", first.server.port, cluster.server.port);
    assert!(cluster.sandbox.read("run/report.html").contains(&shown));
    let files = fs::read_dir(cluster.sandbox.path("run")).unwrap().map(|file| file.unwrap().path());
    let texts = files.map(|path| fs::read_to_string(path).unwrap());
    for text in texts.chain([finished.stdout, finished.stderr, cluster.sandbox.read("one.log")]) {
        assert!(["an,other", &password("worker"), &password("coordinator")].iter().all(|it| !text.contains(it)));
    }
}
