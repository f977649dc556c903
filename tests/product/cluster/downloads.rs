//! A worker's connection breaks while it fetches an engine.

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::{fs, thread};

use super::{Cluster, match_of_two};
use crate::harness::wait_until;

/// This is more than a worker receives before a download, and less than the mock's size.
const BYTES_BEFORE_THE_BREAK: u64 = 300_000;

/// Passes the next connection on to the server, and breaks it once the server has sent `bytes`.
fn relay(listener: &TcpListener, port: u16, bytes: u64) {
    let (worker, server) = (listener.accept().unwrap().0, TcpStream::connect(("127.0.0.1", port)).unwrap());
    thread::scope(|scope| {
        scope.spawn(|| io::copy(&mut &worker, &mut &server));
        let _ = io::copy(&mut (&server).take(bytes), &mut &worker);
        let _ = (worker.shutdown(Shutdown::Both), server.shutdown(Shutdown::Both));
    });
}

fn play_with_a_broken_download(meanwhile: impl FnOnce(&mut Cluster)) {
    let Some(mut cluster) = Cluster::start() else { return };
    let (listener, port) = (TcpListener::bind("127.0.0.1:0").unwrap(), cluster.server.port);
    let url = cluster
        .server
        .url("worker")
        .replace(&format!(":{port}"), &format!(":{}", listener.local_addr().unwrap().port()));
    let mut run = cluster.sandbox.start(&cluster.on_cluster(&format!("{} --out run", match_of_two("", 4))));
    let mut worker = cluster.logged("one", &format!("worker --cluster {url} --accept-binaries"));
    relay(&listener, port, BYTES_BEFORE_THE_BREAK);
    assert!(!cluster.sandbox.read("one.log").contains("Joined"));
    meanwhile(&mut cluster);
    thread::spawn(move || relay(&listener, port, u64::MAX));
    wait_until("either has ended", || run.has_ended() || worker.has_ended());
    assert!(!worker.has_ended(), "{}", cluster.sandbox.read("one.log"));
    run.wait().exits(0);
    cluster.assert_same_games_as(&match_of_two("", 4));
}

#[test]
fn a_download_survives_a_reconnect() {
    play_with_a_broken_download(|_| {});
}

#[test]
fn a_download_survives_a_server_that_loses_its_store() {
    play_with_a_broken_download(|cluster| {
        cluster.server.kill();
        fs::remove_dir_all(cluster.server.store()).unwrap();
        cluster.server.start_again();
    });
}
