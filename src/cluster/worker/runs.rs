//! Follows the runs on the server by their beacons, and gets the worker ready for the next one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow, ensure};
use futures_util::StreamExt;
use tokio::time;

use super::choice::KnownRuns;
use super::client::CoordinatorClient;
use super::local_run::LocalRun;
use super::visit::Visit;
use super::{LogMessage, WorkerConfig};
use crate::cluster::connection::Connection;
use crate::cluster::protocol::{ALL_BEACONS, BEACON_INTERVAL, RunId, VERSION, WorkerReport, sanitize};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const BUSY_INTERVAL: Duration = Duration::from_millis(500);

/// No borrow of a field may be held across an `await`.
pub struct Runs<'a> {
    config: &'a WorkerConfig,
    connection: Connection,
    log: &'a dyn Fn(LogMessage),
    instance: u64,
    /// By this time each run that was there at the start has been heard, so that the first choice is among all.
    has_heard_all: Instant,
    known: RefCell<KnownRuns>,
    /// The runs that can be joined without fetching, hashing or measuring anything again.
    prepared: RefCell<HashMap<RunId, LocalRun>>,
}

impl<'a> Runs<'a> {
    pub fn new(config: &'a WorkerConfig, connection: Connection, log: &'a dyn Fn(LogMessage)) -> Self {
        let ((known, prepared), has_heard_all) =
            (Default::default(), Instant::now() + BEACON_INTERVAL + 2 * POLL_INTERVAL);
        Self { config, connection, log, instance: rand::random(), has_heard_all, known, prepared }
    }

    /// Returns only if the connection has closed for good.
    pub async fn listen(&self) -> Error {
        let mut beacons = match self.connection.client.subscribe(ALL_BEACONS).await {
            Ok(beacons) => beacons,
            Err(error) => return error.into(),
        };
        while let Some(message) = beacons.next().await {
            // A run of another protocol version may state no demand, or another kind.
            let demand = serde_json::from_slice(&message.payload).unwrap_or_default();
            if let Ok(beacon) = serde_json::from_slice(&message.payload) {
                self.known.borrow_mut().record_beacon(beacon, demand, Instant::now());
            }
        }
        anyhow!("the connection to the NATS server at {} has closed", self.connection.url)
    }

    /// Waits until there is a run to join.
    pub async fn next(&self) -> CoordinatorClient {
        time::sleep_until(self.has_heard_all.into()).await;
        loop {
            if let Some(run) = self.known.borrow().first_choice(Instant::now()) {
                return self.coordinator(run);
            }
            self.pause().await;
        }
    }

    /// Has the visit end while another run has a better claim. That run is prepared first, so that no table idles for a
    /// download, nor for a run that cannot be played here.
    pub async fn look_for_better(&self, visit: &Visit) -> Infallible {
        loop {
            self.pause().await;
            let better = self.known.borrow_mut().better_choice(visit, Instant::now());
            let is_prepared = better.as_ref().is_some_and(|run| self.prepared.borrow().contains_key(run));
            visit.is_ending.set(is_prepared);
            let Some(coordinator) = better.filter(|_| !is_prepared).map(|run| self.coordinator(run)) else { continue };
            match coordinator.refuse_on_error(self.prepare(&coordinator)).await {
                Ok(local_run) => drop(self.prepared.borrow_mut().insert(coordinator.run, local_run)),
                Err(error) => {
                    self.cancel_joining(&coordinator).await;
                    self.record_failure(&coordinator.run, &error);
                }
            }
        }
    }

    /// Tells the runs without a worker that there is one, for whose turn they may wait.
    pub async fn report_busy(&self, visit: &Visit) -> Infallible {
        loop {
            time::sleep(BUSY_INTERVAL).await;
            let waiting: Vec<_> = self.known.borrow().waiting(Instant::now()).cloned().collect();
            for run in waiting.into_iter().filter(|run| *run != visit.run && self.speaks_our_protocol(run)) {
                self.coordinator(run).publish(&WorkerReport::Busy).await;
            }
        }
    }

    pub async fn prepare(&self, coordinator: &CoordinatorClient) -> Result<LocalRun> {
        if let Some(local_run) = self.prepared.borrow_mut().remove(&coordinator.run) {
            return Ok(local_run);
        }
        let protocol = self.known.borrow().protocol(&coordinator.run).unwrap_or(VERSION);
        ensure!(
            protocol == VERSION,
            "the coordinator speaks protocol version {protocol} and the worker version {VERSION}; \
             install the same release of Highlander on both"
        );
        let manifest = coordinator.request(&WorkerReport::Hello).await?;
        coordinator.while_joining(LocalRun::new(manifest, self.config, coordinator)).await
    }

    pub async fn cancel_joining(&self, coordinator: &CoordinatorClient) {
        if self.speaks_our_protocol(&coordinator.run) {
            coordinator.publish(&WorkerReport::Leaving { instance: self.instance }).await;
        }
    }

    /// The worker has played the run, and leaves it only for another.
    pub fn record_move(&self, run: &RunId, local_run: Option<LocalRun>) {
        self.known.borrow_mut().record_success(run);
        self.prepared.borrow_mut().extend(local_run.map(|local_run| (run.clone(), local_run)));
    }

    pub fn forget(&self, run: &RunId) {
        self.known.borrow_mut().forget(run);
    }

    pub fn record_failure(&self, run: &RunId, error: &Error) {
        (self.log)(LogMessage::Warning(format!("cannot play run {run}: {}", sanitize(&format!("{error:#}")))));
        self.known.borrow_mut().record_failure(run, Instant::now());
    }

    /// Waits a moment, and drops what was kept for the runs that have ended, with their downloads.
    async fn pause(&self) {
        time::sleep(POLL_INTERVAL).await;
        let mut known = self.known.borrow_mut();
        known.forget_silent(Instant::now());
        self.prepared.borrow_mut().retain(|run, _| known.protocol(run).is_some());
    }

    fn speaks_our_protocol(&self, run: &RunId) -> bool {
        self.known.borrow().protocol(run) == Some(VERSION)
    }

    fn coordinator(&self, run: RunId) -> CoordinatorClient {
        CoordinatorClient::new(self.connection.clone(), run, &self.config.name, self.instance)
    }
}
