//! The worker, which listens for a run that it can play, serves that run to its end, and listens again.

mod built_engines;
mod client;
mod download;
mod jetstream_check;
mod leases;
mod local_run;
mod programs;
mod reports;
mod session;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use client::CoordinatorClient;
use futures_util::StreamExt;
use jetstream_check::JetStreamCheck;
use local_run::LocalRun;
use session::WorkerSession;
use tokio::time::Instant;

use super::Access;
use super::connection::Connection;
use super::protocol::{ALL_BEACONS, Beacon, RunId, VERSION, WorkerReport, sanitize};
use crate::chess::uci::TrafficHook;
use crate::platform::{StopSignals, Stopwatch};

/// A worker ignores a run for this long after a failure, and twice as long after each further one.
const MIN_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(120);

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
    /// Maps each run that failed to the length and the end of its latest backoff.
    backoffs: HashMap<RunId, (Duration, Instant)>,
}

impl<'a> Worker<'a> {
    pub async fn connect(config: &'a WorkerConfig, log: &'a dyn Fn(LogMessage)) -> Result<Self> {
        let name = &config.name;
        let connection = Connection::open(&config.access, name, &format!("_INBOX.worker.{name}")).await?;
        Ok(Self { config, connection, log, backoffs: HashMap::new() })
    }

    /// Only a denied permission is an error. Any other failure is temporary, or concerns a single run.
    pub async fn run(self) -> Result<ExitReason> {
        let (connection, log, check) = (self.connection.clone(), self.log, JetStreamCheck::default());
        tokio::select! {
            outcome = self.serve_runs(&check) => outcome,
            never = check.run(&connection, log) => match never {},
        }
    }

    async fn serve_runs(mut self, check: &JetStreamCheck) -> Result<ExitReason> {
        let mut signals = StopSignals::listen().context("cannot listen for signals")?;
        let (name, url) = (&self.config.name, &self.connection.url);
        (self.log)(LogMessage::Note(format!("Worker {name} is waiting for a run on {url}")));
        let (instance, idle_exit) = (rand::random(), self.config.idle_exit.unwrap_or(Duration::MAX));
        let mut idle = Box::pin(sleep_without_pauses(idle_exit));
        loop {
            let beacon = tokio::select! {
                () = signals.next() => return Ok(ExitReason::Interrupted),
                () = &mut idle => return Ok(ExitReason::Idle),
                beacon = self.connection.unless_denied(self.find_run()) => beacon?,
            };
            let coordinator =
                CoordinatorClient::new(self.connection.clone(), beacon.run.clone(), &self.config.name, instance);
            // The session outlives `serve`, so that it can be ended cleanly when a signal cuts `serve` short.
            let mut session = None;
            let serve = async {
                Ok(match self.join(&beacon, &coordinator).await {
                    Ok(joined) => session.insert(joined).serve(self.log).await,
                    Err(error) => {
                        let _ = coordinator.request::<()>(&WorkerReport::Refusal(format!("{error:#}"))).await;
                        Err(error)
                    }
                })
            };
            let outcome = tokio::select! {
                biased;
                () = signals.next() => None,
                outcome = self.connection.unless_denied(serve) => Some(outcome),
            };
            if let Some(session) = session {
                let games = session.end().await;
                (self.log)(LogMessage::Note(format!("Left run {} after {games} games", beacon.run)));
                check.repeat();
                idle.set(sleep_without_pauses(idle_exit));
            } else if beacon.protocol == VERSION {
                coordinator.publish(&WorkerReport::Leaving { instance }).await;
            }
            match outcome.transpose()? {
                Some(outcome) => self.update_backoff(beacon.run, outcome),
                None => return Ok(ExitReason::Interrupted),
            }
        }
    }

    async fn find_run(&self) -> Result<Beacon> {
        let mut beacons = self.connection.client.subscribe(ALL_BEACONS).await?;
        let is_backing_off = |run: &RunId| self.backoffs.get(run).is_some_and(|&(_, until)| Instant::now() < until);
        while let Some(message) = beacons.next().await {
            match serde_json::from_slice::<Beacon>(&message.payload) {
                Ok(beacon) if !beacon.is_over && !is_backing_off(&beacon.run) => return Ok(beacon),
                _ => {}
            }
        }
        bail!("the connection to the NATS server at {} has closed", self.connection.url)
    }

    async fn join<'l>(&self, beacon: &Beacon, coordinator: &'l CoordinatorClient) -> Result<WorkerSession<'l>> {
        ensure!(
            beacon.protocol == VERSION,
            "the coordinator speaks protocol version {} and the worker version {VERSION}; \
             install the same release of Highlander on both",
            beacon.protocol
        );
        let manifest = coordinator.request(&WorkerReport::Hello).await?;
        let joining = WorkerReport::Joining { instance: coordinator.instance };
        let local_run = tokio::select! {
            local_run = LocalRun::new(manifest, self.config, coordinator) => local_run?,
            () = coordinator.repeat(&joining) => bail!("its coordinator has gone"),
        };
        (self.log)(LogMessage::Note(format!("Joined run {}: {local_run}", beacon.run)));
        WorkerSession::start(coordinator, local_run, self.config).await
    }

    fn update_backoff(&mut self, run: RunId, outcome: Result<()>) {
        let now = Instant::now();
        self.backoffs.retain(|_, &mut (_, until)| now < until + MAX_BACKOFF);
        let Err(error) = outcome else { return };
        (self.log)(LogMessage::Warning(format!("cannot play run {run}: {}", sanitize(&format!("{error:#}")))));
        let backoff = self.backoffs.get(&run).map_or(MIN_BACKOFF, |&(backoff, _)| (2 * backoff).min(MAX_BACKOFF));
        self.backoffs.insert(run, (backoff, now + backoff));
    }
}

async fn sleep_without_pauses(duration: Duration) {
    let stopwatch = Stopwatch::start();
    while let Some(left) = duration.checked_sub(stopwatch.elapsed()) {
        tokio::time::sleep(left).await;
    }
}
