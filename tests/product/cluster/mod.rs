//! Runs on a cluster: a real server, and real workers that have only the restricted login of `configs/nats.conf`.

mod access;
mod allowed_programs;
mod changed_inputs;
mod data;
mod downloads;
#[cfg(unix)]
mod failing_workers;
mod faults;
#[cfg(unix)]
mod git_engines;
mod patches;
#[cfg(unix)]
mod pauses;
mod priorities;
mod protocol_violations;
mod runs;
mod server;
mod several_servers;

use std::fs::{self, File};
use std::time::Duration;

use async_nats::ConnectOptions;
use async_nats::jetstream::consumer::pull;
use futures_util::StreamExt;
use highlander::internal::protocol::CONSUMER;
use serde_json::Value;
use server::{Server, password};

use crate::harness::{HIGHLANDER, Running, SHORT_GAMES, Sandbox, installed, mock, wait_until};

/// Without this flag, a run whose workers never come would hang its test.
const WORKER_TIMEOUT: &str = "--worker-timeout 100s";
/// These arguments slow the mock down, so that no run ends before its test has killed something.
const SLOW: &str = "delays=150,0";

struct Cluster {
    sandbox: Sandbox,
    server: Server,
}

impl Cluster {
    /// Returns `None`, and so skips the test, if `nats-server` is not installed.
    fn start() -> Option<Self> {
        Self::with_configuration(|_, configuration| configuration.to_owned())
    }

    fn with_configuration(edit: impl FnOnce(&Sandbox, &str) -> String) -> Option<Self> {
        let (program, sandbox) = (installed("nats-server")?, Sandbox::new());
        Some(Self { server: Server::start(&program, |configuration| edit(&sandbox, configuration)), sandbox })
    }

    /// Starts a command whose stderr goes to `NAME.log`.
    fn logged(&self, name: &str, arguments: &str) -> Running {
        let log = File::create(self.sandbox.path(&format!("{name}.log"))).unwrap();
        Running::of(self.sandbox.command(HIGHLANDER, arguments).stderr(log))
    }

    #[track_caller]
    fn await_log(&self, name: &str, text: &str) {
        wait_until(&format!("{name} says `{text}`"), || self.sandbox.read(&format!("{name}.log")).contains(text));
    }

    fn worker(&self, name: &str, flags: &str) -> Running {
        self.logged(name, &format!("worker --cluster {} --name {name} {flags}", self.server.url("worker")))
    }

    fn mock_worker(&self, name: &str) -> Running {
        self.worker(name, "--concurrency 2 --allow ./mock")
    }

    fn on_cluster(&self, command: &str) -> String {
        format!("{command} --cluster {} {WORKER_TIMEOUT}", self.server.url("coordinator"))
    }

    fn summary(&self, command: &str) -> Value {
        self.sandbox.summary(&self.on_cluster(command))
    }

    /// Waits until the journal in the folder `run` holds a game that this worker played.
    #[track_caller]
    fn await_game_by(&self, worker: &str) {
        let journal = || fs::read_to_string(self.sandbox.path("run/journal.jsonl")).unwrap_or_default();
        wait_until(&format!("{worker} has played"), || {
            journal().contains(&format!(r#""worker":"{worker}"}},"sheet""#))
        });
    }

    /// Has the server hand a batch out again soon after each delivery, so that a test need not wait for whole leases.
    #[tokio::main(flavor = "current_thread")]
    async fn shorten_leases(&self) {
        wait_until("the run has begun", || self.sandbox.path("run/journal.jsonl").exists());
        let login = ConnectOptions::with_user_and_password("coordinator".to_owned(), password("coordinator"));
        let jetstream = async_nats::jetstream::new(login.connect(self.server.url("coordinator")).await.unwrap());
        let stream = jetstream.get_stream(jetstream.stream_names().next().await.unwrap().unwrap()).await.unwrap();
        let config = stream.get_consumer::<pull::Config>(CONSUMER).await.unwrap().cached_info().config.clone();
        let config = async_nats::jetstream::consumer::Config { ack_wait: Duration::from_millis(100), ..config };
        stream.create_consumer(config).await.unwrap();
    }

    /// Plays `command` on this machine, and compares its games with those in the folder `run`, move by move.
    #[track_caller]
    fn assert_same_games_as(&self, command: &str) {
        self.sandbox.run(&format!("{command} --out local"));
        self.sandbox.assert_same_games("run", "local");
    }
}

/// A match of deterministic engines, the first of which gets `arguments`.
fn match_of_two(arguments: &str, games: usize) -> String {
    format!("match {} {} {SHORT_GAMES} --seed 1 --games {games}", mock("a", arguments), mock("b", "skill=60"))
}
