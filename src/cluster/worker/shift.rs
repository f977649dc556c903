//! Serving one run: pulling batches, keeping their leases, and delivering their games.

use std::time::Duration;

use anyhow::{Context, Result};
use async_nats::Subscriber;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::consumer::pull::BatchConfig;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tempfile::TempDir;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::time::{self, Instant, MissedTickBehavior};

use super::equipment::Equipment;
use super::hand::{Deck, Hand};
use super::line::Line;
use super::packing::pack;
use super::{News, Settings};
use crate::cluster::link::PATIENCE;
use crate::cluster::protocol::{Batch, Beacon, CONSUMER, PlayedPair, Presence, Report, tame};
use crate::trial::{self, Event};

/// A request for batches is made anew after this long, in case the server has forgotten it.
const PULL_LASTS: Duration = Duration::from_secs(2);
const RENEWALS_PER_LEASE: u32 = 3;
const MOST_DELIVERIES: i64 = 10;

pub struct Shift<'a> {
    line: &'a Line<'a>,
    hand: Hand,
    events: UnboundedReceiver<Event>,
    beacons: Subscriber,
    pull: Pull,
    presence: Presence,
    lease: Duration,
    games: usize,
    /// After `hand`, so that the engines have ended before their files go.
    _downloads: Option<TempDir>,
}

/// One request at a time, for no more than the tables need: a batch's lease runs from its delivery.
struct Pull {
    consumer: PullConsumer,
    inbox: String,
    deliveries: Subscriber,
    awaited: usize,
    expiry: Instant,
}

impl<'a> Shift<'a> {
    pub async fn begin(line: &'a Line<'a>, equipment: Equipment, settings: &Settings) -> Result<Self> {
        let Equipment { setup, parameters, layout, clock_factor, lease, downloads } = equipment;
        let (client, inbox) = (&line.link.client, line.link.client.new_inbox());
        let (beacons, deliveries) =
            (client.subscribe(line.run.beacons()).await?, client.subscribe(inbox.clone()).await?);
        let consumer = line.link.jetstream.get_consumer_from_stream(CONSUMER, line.run.stream()).await;
        let consumer = consumer.context("cannot find the run's work queue")?;
        let ((sender, events), deck) = (mpsc::unbounded_channel(), Deck::default());
        let pool = trial::chess::open_tables(layout, &setup, &parameters, deck.clone(), settings.tap.clone(), &sender)?;
        Ok(Self {
            line,
            hand: Hand::new(pool, deck, setup.castling_mode()),
            events,
            beacons,
            pull: Pull { consumer, inbox, deliveries, awaited: 0, expiry: Instant::now() },
            presence: Presence { instance: rand::random(), tables: layout.tables, clock_factor },
            lease: lease.max(Duration::from_secs(1)),
            games: 0,
            _downloads: downloads,
        })
    }

    /// Returns when the run is over or its coordinator is gone. An error has been reported to the coordinator.
    pub async fn serve(&mut self, tell: &dyn Fn(News)) -> Result<()> {
        let line = self.line;
        let outcome = tokio::select! {
            () = line.stay_present(self.presence) => Ok(()),
            outcome = self.play(tell) => outcome,
        };
        if let Err(error) = &outcome {
            let batches = self.hand.batches().map(|(number, _)| number).collect();
            let _ = line.ask::<()>(&Report::Failed { batches, reason: tame(&format!("{error:#}")) }).await;
        }
        outcome
    }

    async fn play(&mut self, tell: &dyn Fn(News)) -> Result<()> {
        let mut deliveries = FuturesUnordered::new();
        let mut renewals = time::interval(self.lease / RENEWALS_PER_LEASE);
        renewals.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.pull.ask_for(self.hand.batches_wanted(), self.line.link.is_connected()).await?;
            tokio::select! {
                Some(event) = self.events.recv() => match event {
                    Event::Finished(task, played) => {
                        let finished = self.hand.finish(&task, *played);
                        deliveries.extend(finished.map(|(batch, pairs)| deliver(self.line, batch, pairs)));
                    }
                    Event::Warning(warning) => tell(News::Warning(tame(&warning))),
                    Event::Failed(error) => return Err(error),
                    _ => {}
                },
                Some(delivered) = deliveries.next() => {
                    let (batch, games) = delivered?;
                    self.games += games;
                    acknowledge(&self.hand.release(batch), AckKind::Ack).await;
                }
                Some(message) = self.pull.deliveries.next() => self.receive(message).await?,
                Some(message) = self.beacons.next() => match serde_json::from_slice(&message.payload) {
                    Ok(Beacon { is_over: false, epoch, .. }) => acknowledge(&self.hand.enter(epoch), AckKind::Ack).await,
                    _ => return Ok(()),
                },
                _ = renewals.tick(), if self.line.link.is_connected() => {
                    acknowledge(self.hand.batches().map(|(_, message)| message), AckKind::Progress).await;
                }
                () = time::sleep_until(self.pull.expiry) => {}
            }
        }
    }

    async fn receive(&mut self, message: async_nats::Message) -> Result<()> {
        // A status only says that a request has ended, which its expiry tells us too.
        if message.status.is_some() {
            return Ok(());
        }
        self.pull.awaited = self.pull.awaited.saturating_sub(1);
        let message = Message { message, context: self.line.link.jetstream.clone() };
        let batch: Batch = serde_json::from_slice(&message.payload).context("a batch cannot be read")?;
        acknowledge(&self.hand.enter(batch.epoch), AckKind::Ack).await;
        if self.hand.is_void(&batch) {
            acknowledge([&message], AckKind::Ack).await;
        } else if message.info().is_ok_and(|info| info.delivered > MOST_DELIVERIES) {
            self.line.ask::<()>(&Report::Exhausted { batch: batch.number }).await?;
            acknowledge([&message], AckKind::Ack).await;
        } else {
            self.hand.take(batch, message)?;
        }
        Ok(())
    }

    /// Hands back what is unfinished, so that nobody waits for its lease. Returns the games delivered.
    pub async fn end(mut self) -> usize {
        let unfinished = self.hand.give_up();
        let farewell = async {
            // Or the server would hand them straight back to us.
            let _ = self.pull.deliveries.unsubscribe().await;
            acknowledge(&unfinished, AckKind::Nak(None)).await;
            self.line.mention(&Report::Leaving { instance: self.presence.instance }).await;
            self.line.link.client.flush().await
        };
        if self.line.link.is_connected() {
            let _ = time::timeout(PATIENCE, farewell).await;
        }
        self.games
    }
}

impl Pull {
    async fn ask_for(&mut self, batches: usize, is_connected: bool) -> Result<()> {
        let now = Instant::now();
        if now >= self.expiry {
            (self.awaited, self.expiry) = (0, now + PULL_LASTS);
        }
        if self.awaited == 0 && batches > 0 && is_connected {
            (self.awaited, self.expiry) = (batches, now + PULL_LASTS);
            let request = BatchConfig { batch: batches, expires: Some(PULL_LASTS), ..BatchConfig::default() };
            self.consumer.request_batch(request, self.inbox.as_str().into()).await?;
        }
        Ok(())
    }
}

/// Returns the batch's number and how many games it had.
async fn deliver(line: &Line<'_>, batch: u64, pairs: Vec<PlayedPair>) -> Result<(u64, usize)> {
    let games = pairs.iter().map(|pair| pair.games.len()).sum();
    for report in pack(batch, pairs)? {
        line.insist(&report).await?;
    }
    Ok((batch, games))
}

/// One that is lost costs no more than a batch played twice.
async fn acknowledge(messages: impl IntoIterator<Item = &Message>, kind: AckKind) {
    for message in messages {
        let _ = message.ack_with(kind).await;
    }
}
