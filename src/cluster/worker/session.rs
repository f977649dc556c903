//! A worker's part in one run: it pulls batches, renews their leases, and reports their games.

use std::time::Duration;

use anyhow::{Context, Result};
use async_nats::Subscriber;
use async_nats::jetstream::consumer::{PullConsumer, pull::BatchConfig};
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::time::{self, Instant, MissedTickBehavior};

use super::client::CoordinatorClient;
use super::leases::LeasedBatches;
use super::local_run::LocalRun;
use super::reports::encode_reports;
use super::visit::Visit;
use super::{LogMessage, WorkerConfig};
use crate::chess::book::Book;
use crate::cluster::connection::{Connection, REQUEST_TIMEOUT};
use crate::cluster::manifest::Manifest;
use crate::cluster::protocol::{Batch, Beacon, CONSUMER, Heartbeat, PlayedPair, WorkerReport, sanitize};
use crate::trial::{self, Event};

/// A pull request is repeated after this long, in case the server has forgotten it.
const PULL_EXPIRY: Duration = Duration::from_secs(2);
const RENEWALS_PER_LEASE: u32 = 3;

pub struct WorkerSession<'a> {
    coordinator: &'a CoordinatorClient,
    leases: LeasedBatches,
    events: UnboundedReceiver<Event>,
    beacons: Subscriber,
    puller: BatchPuller,
    heartbeat: Heartbeat,
    games: usize,
    /// This is declared after `leases`, so that the engines have ended before their downloads are deleted.
    run: LocalRun,
}

/// Why a session has ended without an error.
pub enum SessionEnd {
    /// The run is over, or its coordinator is gone.
    RunGone,
    Moving,
}

/// Keeps one pull request open at a time, for no more than the tables need, since a lease runs from delivery.
struct BatchPuller {
    consumer: PullConsumer,
    inbox: String,
    deliveries: Subscriber,
    awaited: usize,
    expiry: Instant,
}

impl<'a> WorkerSession<'a> {
    pub async fn start(coordinator: &'a CoordinatorClient, run: LocalRun, config: &WorkerConfig) -> Result<Self> {
        let LocalRun { manifest: Manifest { ref setup, ref parameters, .. }, layout, .. } = run;
        let Connection { client, jetstream, .. } = &coordinator.connection;
        let (beacons, inbox) = (client.subscribe(coordinator.run.beacon_subject()).await?, client.new_inbox());
        let deliveries = client.subscribe(inbox.clone()).await?;
        let consumer = jetstream.get_consumer_from_stream(CONSUMER, coordinator.run.stream()).await;
        let consumer = consumer.context("cannot find the run's work queue")?;
        let (sender, events) = mpsc::unbounded_channel();
        let (book, watch, hook) = (Book::start_position(), run.watch.clone(), config.hook.clone());
        let pool = trial::chess::open(layout, setup, parameters, book, watch, hook, &sender)?;
        Ok(Self {
            coordinator,
            leases: LeasedBatches::new(pool, setup.castling_mode()),
            events,
            beacons,
            puller: BatchPuller { consumer, inbox, deliveries, awaited: 0, expiry: Instant::now() },
            heartbeat: Heartbeat {
                instance: coordinator.instance,
                tables: layout.tables,
                clock_factor: run.clock_factor(),
            },
            games: 0,
            run,
        })
    }

    /// An error is also reported to the coordinator.
    pub async fn serve(&mut self, visit: &Visit, log: &dyn Fn(LogMessage)) -> Result<SessionEnd> {
        let (coordinator, heartbeat) = (self.coordinator, WorkerReport::Heartbeat(self.heartbeat));
        let outcome = tokio::select! {
            () = coordinator.repeat(&heartbeat) => Ok(SessionEnd::RunGone),
            outcome = self.play(visit, log) => outcome,
        };
        if let Err(error) = &outcome {
            let batches = self.leases.batches().map(|(number, _)| number).collect();
            let report = WorkerReport::Failed {
                instance: coordinator.instance,
                batches,
                reason: sanitize(&format!("{error:#}")),
            };
            let _ = coordinator.request::<()>(&report).await;
        }
        outcome
    }

    async fn play(&mut self, visit: &Visit, log: &dyn Fn(LogMessage)) -> Result<SessionEnd> {
        let mut reports = FuturesUnordered::new();
        let mut renewals = time::interval(self.run.manifest.lease.0.max(Duration::from_secs(1)) / RENEWALS_PER_LEASE);
        renewals.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let wanted = if visit.is_ending.get() { 0 } else { self.leases.batches_needed() };
            self.puller.request(wanted, self.coordinator.connection.is_connected()).await?;
            visit.record_batches(!self.leases.is_empty(), Instant::now().into());
            // A batch that came for an open pull request after we had left would wait for its lease to run out.
            if visit.is_ending.get() && self.leases.is_empty() && self.puller.awaited == 0 {
                return Ok(SessionEnd::Moving);
            }
            tokio::select! {
                Some(event) = self.events.recv() => match event {
                    Event::Started(_) => visit.record_game_start(Instant::now().into()),
                    Event::Finished(task, played) => {
                        visit.record_game_end(Instant::now().into());
                        let finished = self.leases.record_game(&task, *played);
                        reports.extend(finished.map(|(batch, pairs)| report_batch(self.coordinator, batch, pairs)));
                    }
                    Event::Warning(warning) | Event::Advice(warning) => log(LogMessage::Warning(sanitize(&warning))),
                    Event::Failed(error) => return Err(error),
                    _ => {}
                },
                Some(reported) = reports.next() => {
                    let (batch, games) = reported?;
                    self.games += games;
                    acknowledge(&self.leases.release(batch), AckKind::Ack).await;
                }
                Some(message) = self.puller.deliveries.next() => self.receive(message).await?,
                Some(message) = self.beacons.next() => match serde_json::from_slice(&message.payload) {
                    Ok(Beacon { is_over: false, epoch, .. }) => {
                        acknowledge(&self.leases.advance_epoch(epoch), AckKind::Ack).await;
                    }
                    _ => return Ok(SessionEnd::RunGone),
                },
                _ = renewals.tick(), if self.coordinator.connection.is_connected() => {
                    acknowledge(self.leases.batches().map(|(_, message)| message), AckKind::Progress).await;
                }
                () = time::sleep_until(self.puller.expiry) => {}
            }
        }
    }

    async fn receive(&mut self, message: async_nats::Message) -> Result<()> {
        // A status message only says that a pull request has ended, which `expiry` already tracks.
        if message.status.is_some() {
            return Ok(());
        }
        self.puller.awaited = self.puller.awaited.saturating_sub(1);
        let message = Message { message, context: self.coordinator.connection.jetstream.clone() };
        let batch: Batch = serde_json::from_slice(&message.payload).context("a batch cannot be read")?;
        acknowledge(&self.leases.advance_epoch(batch.epoch), AckKind::Ack).await;
        if batch.epoch < self.leases.epoch {
            acknowledge([&message], AckKind::Ack).await;
            return Ok(());
        }
        if message.info().is_ok_and(|info| info.delivered > 1) {
            let instance = self.coordinator.instance;
            self.coordinator.publish(&WorkerReport::Retaken { instance, batch: batch.number }).await;
        }
        self.leases.submit(batch, message)
    }

    /// Requeues the unfinished batches, so that nobody waits for their leases, and ends the engines. Returns the number
    /// of games reported, and what another visit needs.
    pub async fn end(mut self) -> (usize, LocalRun) {
        let unfinished = self.leases.cancel_all();
        let leave = async {
            // Unsubscribe first, or the server would redeliver the batches to this worker at once.
            let _ = self.puller.deliveries.unsubscribe().await;
            acknowledge(&unfinished, AckKind::Nak(None)).await;
            self.coordinator.publish(&WorkerReport::Leaving { instance: self.coordinator.instance }).await;
        };
        if self.coordinator.connection.is_connected() {
            let _ = time::timeout(REQUEST_TIMEOUT, leave).await;
        }
        (self.games, self.run)
    }
}

impl BatchPuller {
    async fn request(&mut self, batches: usize, is_connected: bool) -> Result<()> {
        let now = Instant::now();
        if now >= self.expiry {
            (self.awaited, self.expiry) = (0, now + PULL_EXPIRY);
        }
        if self.awaited == 0 && batches > 0 && is_connected {
            (self.awaited, self.expiry) = (batches, now + PULL_EXPIRY);
            let request = BatchConfig { batch: batches, expires: Some(PULL_EXPIRY), ..BatchConfig::default() };
            self.consumer.request_batch(request, self.inbox.as_str().into()).await?;
        }
        Ok(())
    }
}

/// Returns the batch's number and how many games it had.
async fn report_batch(coordinator: &CoordinatorClient, batch: u64, pairs: Vec<PlayedPair>) -> Result<(u64, usize)> {
    let games = pairs.iter().map(|pair| pair.games.len()).sum();
    for report in encode_reports(batch, pairs)? {
        coordinator.request_until_answered(&report).await?;
    }
    Ok((batch, games))
}

/// Errors are ignored, since a lost acknowledgement at worst has a batch played twice.
async fn acknowledge(messages: impl IntoIterator<Item = &Message>, kind: AckKind) {
    for message in messages {
        let _ = message.ack_with(kind).await;
    }
}
