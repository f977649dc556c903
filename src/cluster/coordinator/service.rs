//! The coordinator's loops, which share one thread and move messages between the server and `CoordinatorState`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result, bail, ensure};
use async_nats::Subscriber;
use futures_util::StreamExt;
use futures_util::future::join_all;
use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{self, Instant};

use super::queue::WorkQueue;
use super::state::CoordinatorState;
use super::{Command, CoordinatorConfig};
use crate::cluster::connection::{Connection, REQUEST_TIMEOUT};
use crate::cluster::manifest::{Manifest, ProgramId};
use crate::cluster::protocol::{BEACON_INTERVAL, Beacon, BeaconWithDemand, RunId, VERSION, encode, is_valid_name};
use crate::platform::now_without_pauses;
use crate::trial::InputWatch;

const QUEUE_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// JetStream gets this long to return, since a NATS cluster may have to elect a leader.
const JETSTREAM_PATIENCE: Duration = Duration::from_secs(30);
const NO_JETSTREAM_PATIENCE: Duration = Duration::from_secs(5);
const MAX_CONCURRENT_PUBLISHES: usize = 1000;

pub struct Service {
    queue: WorkQueue,
    /// No borrow of the state may be held across an `await`.
    state: RefCell<CoordinatorState>,
    /// Signals that the state may have another batch to publish.
    changed: Notify,
    programs: BTreeMap<String, PathBuf>,
    watch: Arc<InputWatch>,
    priority: i32,
    worker_timeout: Option<Duration>,
}

impl Service {
    /// Creates the work queue, and returns the service with its subscription to the workers' reports.
    pub async fn open(
        config: &CoordinatorConfig,
        manifest: &Manifest,
        state: CoordinatorState,
        watch: Arc<InputWatch>,
    ) -> Result<(Self, Subscriber)> {
        let connection = Connection::open(&config.access, "coordinator", "_INBOX.coordinator").await?;
        let queue = WorkQueue { connection, run: RunId::random(), lease: manifest.lease.0 };
        // Subscribe before the queue exists, so that no other coordinator removes it as abandoned.
        let reports = queue.connection.client.subscribe(queue.run.report_subject("*")).await?;
        queue.connection.unless_denied(create_queue(&queue)).await?;
        let ids = manifest.requirements.iter().map(|requirements| &requirements.program);
        let programs = ids.zip(&state.setup.engines).filter_map(|(id, engine)| match id {
            ProgramId::File { sha256, .. } => Some((sha256.clone(), engine.program.path().ok()?)),
            ProgramId::Bundled { .. } => None,
        });
        let (programs, &CoordinatorConfig { priority, worker_timeout, .. }) = (programs.collect(), config);
        let (state, changed) = (state.into(), Notify::new());
        Ok((Self { queue, state, changed, programs, watch, priority, worker_timeout }, reports))
    }

    /// Runs until the command channel closes, and then removes the run from the server.
    pub async fn serve(self, commands: UnboundedReceiver<Command>, reports: Subscriber) -> Result<()> {
        let work = async {
            tokio::select! {
                outcome = self.receive_commands(commands) => outcome,
                outcome = self.receive_reports(reports) => outcome,
                outcome = self.fill_queue() => outcome,
                outcome = self.send_beacons() => outcome,
                outcome = self.upload_programs() => outcome,
            }
        };
        let outcome = self.queue.connection.unless_denied(work).await;
        let close = async {
            let _ = self.send_beacon(true).await;
            tokio::join!(self.queue.remove(&self.queue.run), self.queue.remove_abandoned())
        };
        let _ = time::timeout(REQUEST_TIMEOUT, close).await;
        outcome
    }

    async fn receive_commands(&self, mut commands: UnboundedReceiver<Command>) -> Result<()> {
        while let Some(command) = commands.recv().await {
            self.state.borrow_mut().handle_command(command)?;
            self.changed.notify_one();
        }
        Ok(())
    }

    async fn receive_reports(&self, mut reports: Subscriber) -> Result<()> {
        while let Some(message) = reports.next().await {
            let Some(worker) = message.subject.rsplit('.').next().filter(|name| is_valid_name(name)) else { continue };
            let answer = self.state.borrow_mut().handle_report(worker, &message.payload);
            self.changed.notify_one();
            // The worker chooses the reply subject, and must not gain the coordinator's right to publish elsewhere.
            if let Some(reply) = message.reply.filter(|reply| reply.starts_with("_INBOX.")) {
                let _ = self.queue.connection.client.publish(reply, answer.into()).await;
            }
        }
        bail!("the connection to the NATS server at {} has closed", self.queue.connection.url)
    }

    /// Fails once JetStream has not worked for a while on a server that is otherwise in order.
    async fn fill_queue(&self) -> Result<()> {
        let connection = &self.queue.connection;
        let (mut next_check, mut failing_since) = (Instant::now() + QUEUE_CHECK_INTERVAL, None);
        loop {
            let _ = time::timeout_at(next_check, self.changed.notified()).await;
            let is_check_due = Instant::now() >= next_check;
            let outcome = if connection.is_connected() { self.update_queue(is_check_due).await } else { Ok(()) };
            if is_check_due {
                next_check = Instant::now() + QUEUE_CHECK_INTERVAL;
            }
            self.state.borrow_mut().is_jetstream_away = outcome.is_err();
            match &outcome {
                Err(error) if self.queue.probe(&self.queue.run).await.is_ok() => {
                    let now = now_without_pauses();
                    self.warn_or_fail(error, now - *failing_since.get_or_insert(now))?;
                }
                _ => failing_since = None,
            }
            if outcome.is_err() {
                time::sleep_until(next_check).await;
            }
        }
    }

    /// A first failure passes without a word, since a pause or a reconnect can cause it.
    fn warn_or_fail(&self, error: &Error, failing_for: Duration) -> Result<()> {
        let connection = &self.queue.connection;
        let is_missing = connection.is_alone_without_jetstream();
        let patience = if is_missing { NO_JETSTREAM_PATIENCE } else { JETSTREAM_PATIENCE };
        ensure!(failing_for < patience, connection.explain_jetstream(error));
        if !failing_for.is_zero() {
            let warning = format!("JetStream does not work on the NATS server at {}; retrying", connection.url);
            self.state.borrow_mut().warn_once(warning);
        }
        Ok(())
    }

    /// Publishing and checking never overlap, and a worker acknowledges a batch only after its games were accepted.
    /// So a batch that is outstanding while the queue is empty has been lost, as in a crash of the server.
    async fn update_queue(&self, is_check_due: bool) -> Result<()> {
        if is_check_due && self.queue.is_empty().await? {
            self.state.borrow_mut().batches.mark_all_lost();
        }
        self.publish_batches().await
    }

    async fn publish_batches(&self) -> Result<()> {
        let next = || self.state.borrow_mut().next_batch();
        let batches: Vec<_> = std::iter::from_fn(next).take(MAX_CONCURRENT_PUBLISHES).collect();
        if batches.len() == MAX_CONCURRENT_PUBLISHES {
            self.changed.notify_one();
        }
        let outcomes = join_all(batches.iter().map(|batch| self.queue.publish(batch))).await;
        for (batch, _) in batches.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_err()) {
            self.state.borrow_mut().batches.mark_lost(batch.number);
        }
        outcomes.into_iter().collect()
    }

    async fn send_beacons(&self) -> Result<()> {
        let connection = &self.queue.connection;
        loop {
            if connection.is_connected() {
                let _ = time::timeout(BEACON_INTERVAL, self.send_beacon(false)).await;
            } else {
                self.state.borrow_mut().warn_once(format!("lost the NATS server at {}; reconnecting", connection.url));
            }
            self.state.borrow_mut().check_workers(&connection.url, connection.is_connected(), self.worker_timeout)?;
            time::sleep(BEACON_INTERVAL).await;
        }
    }

    async fn send_beacon(&self, is_over: bool) -> Result<()> {
        let WorkQueue { connection, run, .. } = &self.queue;
        let beacon = Beacon { protocol: VERSION, run: run.clone(), epoch: self.state.borrow().batches.epoch, is_over };
        let message = encode(&BeaconWithDemand { beacon, demand: self.state.borrow().demand(self.priority) });
        Ok(connection.client.publish(run.beacon_subject(), message.into()).await?)
    }

    /// No engine leaves this machine before a worker asks for it.
    async fn upload_programs(&self) -> Result<()> {
        self.queue.remove_abandoned().await;
        loop {
            time::sleep(BEACON_INTERVAL).await;
            if !std::mem::take(&mut self.state.borrow_mut().are_programs_wanted) {
                continue;
            }
            let original =
                |(sha256, path): (&String, &PathBuf)| Ok((sha256.clone(), self.watch.original_program(path)?));
            let programs = self.programs.iter().map(original).collect::<Result<_>>()?;
            if let Err(error) = self.queue.store_programs(&programs).await {
                self.state.borrow_mut().warn_once(format!("cannot put the engines on the NATS server: {error}"));
            }
        }
    }
}

/// A NATS cluster that has just started needs some seconds before its JetStream answers.
async fn create_queue(queue: &WorkQueue) -> Result<()> {
    let is_clustered = queue.connection.client.server_info().cluster.is_some();
    let deadline = Instant::now() + if is_clustered { JETSTREAM_PATIENCE } else { Duration::ZERO };
    while let Err(error) = queue.is_empty().await {
        ensure!(Instant::now() < deadline, queue.connection.explain_jetstream(&error));
        time::sleep(QUEUE_CHECK_INTERVAL).await;
    }
    Ok(())
}
