//! The worker, which listens for runs, and visits the one that has the best claim on it until another has a better.

mod built_engines;
mod choice;
mod client;
mod download;
mod jetstream_check;
mod leases;
mod local_run;
mod programs;
mod reports;
mod runs;
mod session;
mod visit;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use client::CoordinatorClient;
use jetstream_check::JetStreamCheck;
use runs::Runs;
use session::{SessionEnd, WorkerSession};
use visit::Visit;

use super::Access;
use super::connection::Connection;
use crate::chess::uci::TrafficHook;
use crate::platform::{StopSignals, Stopwatch};

pub struct WorkerConfig {
    pub access: Access,
    pub name: String,
    /// The absolute paths of the programs, and folders of programs, that a run may use.
    pub allowed: Vec<PathBuf>,
    pub accepts_binaries: bool,
    pub syzygy: Vec<PathBuf>,
    pub concurrency: Option<usize>,
    /// The cores to fill, unless `concurrency` is given.
    pub cores: usize,
    pub affinity: bool,
    /// Nodes per second to assume in place of measuring this machine.
    pub speed: Option<f64>,
    pub idle_exit: Option<Duration>,
    pub hook: Option<TrafficHook>,
}

pub enum LogMessage {
    Note(String),
    Warning(String),
}

pub enum ExitReason {
    Idle,
    Interrupted,
}

pub struct Worker<'a> {
    config: &'a WorkerConfig,
    connection: Connection,
    log: &'a dyn Fn(LogMessage),
    runs: Runs<'a>,
}

impl<'a> Worker<'a> {
    pub async fn connect(config: &'a WorkerConfig, log: &'a dyn Fn(LogMessage)) -> Result<Self> {
        let name = &config.name;
        let connection = Connection::open(&config.access, name, &format!("_INBOX.worker.{name}")).await?;
        Ok(Self { config, runs: Runs::new(config, connection.clone(), log), connection, log })
    }

    /// Only a denied permission is an error. Any other failure is temporary, or concerns a single run.
    pub async fn run(self) -> Result<ExitReason> {
        let check = JetStreamCheck::default();
        tokio::select! {
            outcome = self.serve_runs(&check) => outcome,
            error = self.runs.listen() => Err(error),
            never = check.run(&self.connection, self.log) => match never {},
        }
    }

    async fn serve_runs(&self, check: &JetStreamCheck) -> Result<ExitReason> {
        let mut signals = StopSignals::listen().context("cannot listen for signals")?;
        let (name, url) = (&self.config.name, &self.connection.url);
        (self.log)(LogMessage::Note(format!("Worker {name} is waiting for a run on {url}")));
        let idle_exit = self.config.idle_exit.unwrap_or(Duration::MAX);
        let mut idle = Box::pin(sleep_without_pauses(idle_exit));
        loop {
            let coordinator = tokio::select! {
                () = signals.next() => return Ok(ExitReason::Interrupted),
                () = &mut idle => return Ok(ExitReason::Idle),
                coordinator = self.connection.unless_denied(async { Ok(self.runs.next().await) }) => coordinator?,
            };
            // The session outlives the visit, so that it can be ended cleanly when a signal cuts the visit short.
            let mut session = None;
            let visit = async { Ok(self.visit(&coordinator, &mut session).await) };
            let outcome = tokio::select! {
                biased;
                () = signals.next() => None,
                outcome = self.connection.unless_denied(visit) => Some(outcome),
            };
            let mut local_run = None;
            if let Some(session) = session {
                let (games, run) = session.end().await;
                (self.log)(LogMessage::Note(format!("Left run {} after {games} games", coordinator.run)));
                local_run = Some(run);
                check.repeat();
                idle.set(sleep_without_pauses(idle_exit));
            } else {
                self.runs.cancel_joining(&coordinator).await;
            }
            match outcome.transpose()? {
                Some(Ok(SessionEnd::Moving)) => self.runs.record_move(&coordinator.run, local_run),
                Some(Ok(SessionEnd::RunGone)) => self.runs.forget(&coordinator.run),
                Some(Err(error)) => self.runs.record_failure(&coordinator.run, &error),
                None => return Ok(ExitReason::Interrupted),
            }
        }
    }

    async fn visit<'c>(
        &self,
        coordinator: &'c CoordinatorClient,
        session: &mut Option<WorkerSession<'c>>,
    ) -> Result<SessionEnd> {
        let join = async {
            let mut local_run = self.runs.prepare(coordinator).await?;
            coordinator.while_joining(local_run.try_out(self.config)).await?;
            (self.log)(LogMessage::Note(format!("Joined run {}: {local_run}", coordinator.run)));
            let visit = Visit::new(coordinator.run.clone(), local_run.layout, rand::random(), Instant::now());
            Ok((visit, WorkerSession::start(coordinator, local_run, self.config).await?))
        };
        let (visit, joined) = coordinator.refuse_on_error(join).await?;
        tokio::select! {
            outcome = session.insert(joined).serve(&visit, self.log) => outcome,
            never = self.runs.look_for_better(&visit) => match never {},
            never = self.runs.report_busy(&visit) => match never {},
        }
    }
}

async fn sleep_without_pauses(duration: Duration) {
    let stopwatch = Stopwatch::start();
    while let Some(left) = duration.checked_sub(stopwatch.elapsed()) {
        tokio::time::sleep(left).await;
    }
}
