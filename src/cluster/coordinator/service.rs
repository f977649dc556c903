//! The coordinator's loops, which share one thread: they move messages between the server and the desk.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use async_nats::Subscriber;
use futures_util::StreamExt;
use futures_util::future::join_all;
use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{self, Instant};

use super::desk::Desk;
use super::queue::Queue;
use super::{Command, Settings};
use crate::cluster::link::{Link, PATIENCE};
use crate::cluster::manifest::{Identity, Manifest};
use crate::cluster::protocol::{Beacon, RunId, VERSION, encode, is_name};
use crate::plan::ChessSetup;

const BEACON_EVERY: Duration = Duration::from_millis(500);
const INSPECT_EVERY: Duration = Duration::from_secs(1);
const PUBLISHED_AT_ONCE: usize = 1000;

pub struct Service {
    reports: Subscriber,
    office: Office,
}

struct Office {
    queue: Queue,
    /// Never borrowed across a wait.
    desk: RefCell<Desk>,
    /// The desk may have another batch to publish.
    changed: Notify,
    programs: BTreeMap<String, PathBuf>,
    worker_timeout: Option<Duration>,
}

impl Service {
    pub async fn open(settings: &Settings, manifest: &Manifest, setup: &ChessSetup, desk: Desk) -> Result<Self> {
        let link = Link::open(&settings.access, "coordinator", "_INBOX.coordinator").await?;
        let queue = Queue { link, run: RunId::draw(), lease: manifest.lease.0 };
        // We answer before the queue exists, so that no sweep takes it for abandoned.
        let reports = queue.link.client.subscribe(queue.run.reports("*")).await?;
        queue.link.unless_denied(queue.create()).await?;
        let programs = manifest.needs.iter().zip(&setup.engines).filter_map(|(needs, engine)| match &needs.program {
            Identity::File { sha256, .. } => Some((sha256.clone(), engine.program.path().ok()?)),
            Identity::Bundled { .. } => None,
        });
        let (programs, worker_timeout) = (programs.collect(), settings.worker_timeout);
        Ok(Self {
            reports,
            office: Office { queue, desk: desk.into(), changed: Notify::new(), programs, worker_timeout },
        })
    }

    /// Serves until the commands end, and then clears the server.
    pub async fn serve(self, commands: UnboundedReceiver<Command>) -> Result<()> {
        let Self { reports, office } = self;
        let work = async {
            tokio::select! {
                outcome = office.obey(commands) => outcome,
                outcome = office.answer(reports) => outcome,
                outcome = office.keep_stocked() => outcome,
                outcome = office.keep_calling() => outcome,
                outcome = office.keep_programs_stored() => outcome,
            }
        };
        let outcome = office.queue.link.unless_denied(work).await;
        let close = async {
            let _ = office.call(true).await;
            tokio::join!(office.queue.remove(&office.queue.run), office.queue.sweep())
        };
        let _ = time::timeout(PATIENCE, close).await;
        outcome
    }
}

impl Office {
    async fn obey(&self, mut commands: UnboundedReceiver<Command>) -> Result<()> {
        while let Some(command) = commands.recv().await {
            self.desk.borrow_mut().obey(command)?;
            self.changed.notify_one();
        }
        Ok(())
    }

    async fn answer(&self, mut reports: Subscriber) -> Result<()> {
        while let Some(message) = reports.next().await {
            let Some(worker) = message.subject.rsplit('.').next().filter(|name| is_name(name)) else { continue };
            let answer = self.desk.borrow_mut().answer(worker, &message.payload);
            self.changed.notify_one();
            // A worker chooses where its answer goes, and must not borrow our right to publish anywhere.
            if let Some(reply) = message.reply.filter(|reply| reply.starts_with("_INBOX.")) {
                let _ = self.queue.link.client.publish(reply, answer.into()).await;
            }
        }
        bail!("the connection to the NATS server at {} has closed", self.queue.link.url)
    }

    /// Publishing and inspecting take turns, and a worker removes a batch only after we have taken its games. So
    /// whatever is still owed when the queue is found empty has been lost, as in a crash of the server.
    async fn keep_stocked(&self) -> Result<()> {
        let mut inspection = Instant::now() + INSPECT_EVERY;
        loop {
            let _ = time::timeout_at(inspection, self.changed.notified()).await;
            if Instant::now() >= inspection {
                if self.queue.link.is_connected() && self.queue.is_empty().await.unwrap_or(false) {
                    self.desk.borrow_mut().batches.note_all_lost();
                }
                inspection = Instant::now() + INSPECT_EVERY;
            }
            if self.queue.link.is_connected()
                && let Err(error) = self.publish().await
            {
                self.desk.borrow_mut().warn_once(format!("the NATS server did not take a batch, so far: {error}"));
                time::sleep_until(inspection).await;
            }
        }
    }

    async fn publish(&self) -> Result<()> {
        let next = || self.desk.borrow_mut().next_batch();
        let batches: Vec<_> = std::iter::from_fn(next).take(PUBLISHED_AT_ONCE).collect();
        if batches.len() == PUBLISHED_AT_ONCE {
            self.changed.notify_one();
        }
        let outcomes = join_all(batches.iter().map(|batch| self.queue.publish(batch))).await;
        for (batch, _) in batches.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_err()) {
            self.desk.borrow_mut().batches.note_lost(batch.number);
        }
        outcomes.into_iter().collect()
    }

    async fn keep_calling(&self) -> Result<()> {
        let link = &self.queue.link;
        loop {
            if link.is_connected() {
                let _ = time::timeout(BEACON_EVERY, self.call(false)).await;
            } else {
                self.desk.borrow_mut().warn_once(format!("lost the NATS server at {}; reconnecting", link.url));
            }
            self.desk.borrow_mut().take_stock(&link.url, link.is_connected(), self.worker_timeout)?;
            time::sleep(BEACON_EVERY).await;
        }
    }

    async fn call(&self, is_over: bool) -> Result<()> {
        let Queue { link, run, .. } = &self.queue;
        let beacon = Beacon { protocol: VERSION, run: run.clone(), epoch: self.desk.borrow().batches.epoch, is_over };
        Ok(link.client.publish(run.beacons(), encode(&beacon).into()).await?)
    }

    /// No engine leaves this machine before a worker asks for it.
    async fn keep_programs_stored(&self) -> Result<()> {
        self.queue.sweep().await;
        loop {
            time::sleep(BEACON_EVERY).await;
            let is_wanted = std::mem::take(&mut self.desk.borrow_mut().are_programs_wanted);
            if is_wanted && let Err(error) = self.queue.store_programs(&self.programs).await {
                self.desk.borrow_mut().warn_once(format!("cannot put the engines on the NATS server: {error}"));
            }
        }
    }
}
