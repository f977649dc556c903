//! A coordinator and a worker on Windows, with a server on Linux.

use std::path::Path;

use crate::harness::{SHORT_GAMES, Sandbox, installed, mock};
use crate::server::Server;
use crate::{BOTH_WAYS, QUICK, System, windows_binary};

fn play(sandbox: &Sandbox, [coordinator, worker]: [System; 2], command: &str, worker_flags: &str) {
    let server = Server::start(&installed("nats-server").unwrap(), str::to_owned);
    let _worker =
        worker.start(sandbox, &format!("worker --cluster {} --name other {worker_flags}", server.url("worker")));
    let on_cluster = format!("--cluster {} --worker-timeout 100s --out run", server.url("coordinator"));
    coordinator.run(sandbox, &format!("{command} {on_cluster}")).exits(0);
    assert!(sandbox.column("run/games.csv", "worker").iter().all(|name| name == "other"));
    coordinator.run(sandbox, &format!("{command} --out local")).exits(0);
    sandbox.assert_same_games("run", "local");
}

#[test]
fn a_worker_plays_the_bundled_engine_for_a_coordinator_on_the_other_system() {
    for systems in BOTH_WAYS {
        play(&Sandbox::new(), systems, &format!("match builtin builtin {QUICK} --games 8"), "");
    }
}

#[test]
fn a_worker_on_windows_fetches_a_program_or_finds_it_in_a_folder() {
    for flags in ["--accept-binaries", "--allow ."] {
        let sandbox = Sandbox::new();
        std::fs::copy(
            Path::new(&windows_binary()).with_file_name("examples/mock-engine.exe"),
            sandbox.path("mock.exe"),
        )
        .unwrap();
        let command = format!("match {} {} {SHORT_GAMES} --games 8 --seed 1", mock("a", ""), mock("b", "skill=60"));
        play(&sandbox, [System::Windows; 2], &command, flags);
    }
}
