//! Applies the runner's commands and the workers' reports. It sends events to the runner, and never uses the network.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Command;
use super::batches::{BatchTracker, IssuedBatch};
use super::candidates::{Candidates, MAX_FAILURES};
use super::registry::{WorkerId, WorkerRegistry};
use super::replay::replay_game;
use crate::chess::book::Book;
use crate::cluster::manifest::Manifest;
use crate::cluster::protocol::{
    Assignment, Batch, Demand, Heartbeat, MAX_MESSAGE_BYTES, PlayedPair, WorkerReport, encode, sanitize,
};
use crate::journal::Joined;
use crate::plan::ChessSetup;
use crate::platform::now_without_pauses;
use crate::trial::{Event, Events, Task};

/// A batch stops the run once it has been lost with this many workers, not counting its first delivery.
const MAX_LOSSES: usize = 9;
/// Many warnings quote a worker, which without this limit could fill the journal.
const MAX_WARNINGS: usize = 200;
const NO_WORKER_WARNING_DELAY: Duration = Duration::from_secs(5);

pub struct CoordinatorState {
    pub batches: BatchTracker,
    /// Whether a worker has asked for the engines since the last upload.
    pub are_programs_wanted: bool,
    pub setup: ChessSetup,
    /// Whether the latest request to JetStream has failed.
    pub is_jetstream_away: bool,
    /// The number of tables that can play just now, which the runner reads from its own thread.
    pub tables: Arc<AtomicUsize>,
    book: Book,
    hello_reply: Vec<u8>,
    registry: WorkerRegistry,
    candidates: Candidates,
    is_connected: bool,
    events: Events,
    warned: HashSet<String>,
    /// When a worker was last live or busy with another run, or else when the run started.
    last_had_worker: Instant,
    has_noted_other_runs: bool,
    last_refusal: Option<String>,
}

impl CoordinatorState {
    pub fn new(setup: ChessSetup, book: Book, manifest: &Manifest, events: Events) -> Result<Self> {
        let hello_reply = encode(&Ok::<_, ()>(manifest));
        let bytes = hello_reply.len();
        ensure!(
            bytes <= MAX_MESSAGE_BYTES,
            "the engines' options and parameters take {bytes} bytes, but a cluster's message holds {MAX_MESSAGE_BYTES}"
        );
        Ok(Self {
            batches: BatchTracker::new(manifest.parameters.len()),
            are_programs_wanted: false,
            setup,
            book,
            hello_reply,
            registry: WorkerRegistry::default(),
            candidates: Candidates::default(),
            is_connected: true,
            is_jetstream_away: false,
            tables: Arc::default(),
            events,
            warned: HashSet::new(),
            last_had_worker: now_without_pauses(),
            has_noted_other_runs: false,
            last_refusal: None,
        })
    }

    pub fn handle_command(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Submit(pair, legs) => {
                let drawn = self.book.draw(pair.opening)?;
                drawn.skipped.iter().for_each(|line| self.warn_once(format!("skipped {line}")));
                self.batches.add(Assignment::new(pair, legs, &drawn.opening, self.setup.castling_mode()));
            }
            Command::Cancel => self.batches.cancel(),
        }
        Ok(())
    }

    pub fn next_batch(&mut self) -> Option<Batch> {
        self.batches.next(self.registry.tables())
    }

    pub fn demand(&self, priority: i32) -> Demand {
        let tables = self.tables.load(Ordering::Relaxed);
        let cores = tables.saturating_mul(self.setup.threads_per_game());
        Demand { priority, cores, wants_workers: 2 * self.batches.pairs_in_flight() > tables }
    }

    /// Returns the reply to the worker. An invalid report is rejected with a warning, and never stops the run.
    pub fn handle_report(&mut self, worker: &str, report: &[u8]) -> Vec<u8> {
        let outcome = match serde_json::from_slice(report) {
            Ok(WorkerReport::Hello) => return self.hello_reply.clone(),
            Ok(report) => self.apply_report(worker, report),
            Err(error) => Err(anyhow!("it cannot be read: {error}")),
        };
        self.update_tables();
        let outcome = outcome.map_err(|error| sanitize(&format!("{error:#}")));
        if let Err(reason) = &outcome {
            self.warn_once(format!("a report of worker `{worker}` was rejected: {reason}"));
        }
        encode(&outcome)
    }

    fn apply_report(&mut self, worker: &str, report: WorkerReport) -> Result<()> {
        let id = |instance| (worker.to_owned(), instance);
        match report {
            WorkerReport::Played { batch, pairs } => {
                pairs.into_iter().try_for_each(|pair| self.accept_pair(worker, batch, pair))?
            }
            WorkerReport::Heartbeat(heartbeat) => self.record_heartbeat(worker, heartbeat)?,
            WorkerReport::Joining { instance } => self.candidates.record_presence(id(instance), now_without_pauses()),
            WorkerReport::Leaving { instance } => self.record_departure(&id(instance)),
            WorkerReport::WantsPrograms => self.are_programs_wanted = true,
            WorkerReport::Refusal(reason) => {
                let refusal = format!("worker `{worker}` cannot play this run: {}", sanitize(&reason));
                self.last_refusal = Some(refusal.clone());
                self.warn_once(refusal);
            }
            WorkerReport::Failed { instance, batches, reason } => {
                self.record_failure(&id(instance), &batches, &sanitize(&reason));
            }
            WorkerReport::Retaken { instance, batch } => self.record_retaken(id(instance), batch),
            WorkerReport::Busy => self.record_busy_worker(),
            WorkerReport::Hello | WorkerReport::Probe => {}
        }
        Ok(())
    }

    /// A pair is accepted whole or not at all, so that both its games come from one machine.
    fn accept_pair(&mut self, worker: &str, batch: u64, PlayedPair { index, games }: PlayedPair) -> Result<()> {
        let Some(Assignment { pair, legs, .. }) = self.batches.outstanding(batch, index) else { return Ok(()) };
        ensure!(games.len() == legs.len(), "a pair has {} games in place of {}", games.len(), legs.len());
        let opening = self.book.draw(pair.opening)?.opening;
        let replayed = legs.iter().zip(games).map(|(&leg, game)| {
            let (task, millis) = (Task { pair: pair.clone(), leg, batch_item: None }, game.millis);
            Ok((task, millis, replay_game(&self.setup, &opening, game, worker).context("a game cannot be true")?))
        });
        for (task, millis, played) in replayed.collect::<Result<Vec<_>>>()? {
            self.batches.record_game_length(millis as f64 / 1000.0);
            self.send(Event::Finished(task, Box::new(played)));
        }
        self.batches.complete(batch, index);
        self.candidates.record_success(worker);
        Ok(())
    }

    fn record_heartbeat(&mut self, worker: &str, heartbeat: Heartbeat) -> Result<()> {
        let clock_factor = heartbeat.clock_factor;
        ensure!(clock_factor > 0.0, "its clock factor is not above zero");
        let now = now_without_pauses();
        self.candidates.record_presence((worker.to_owned(), heartbeat.instance), now);
        if let Some(tables) = self.registry.record_heartbeat(worker, heartbeat, now) {
            self.send(Event::Joined(Joined { worker: worker.to_owned(), tables, clock_factor }));
        }
        Ok(())
    }

    /// A run that waits for its turn has workers, so it neither warns of their lack nor fails for it.
    fn record_busy_worker(&mut self) {
        self.last_had_worker = now_without_pauses();
        if !std::mem::replace(&mut self.has_noted_other_runs, true) {
            self.send(Event::Note("The workers are playing other runs too, so this one waits for its turns".into()));
        }
    }

    fn record_departure(&mut self, worker: &WorkerId) {
        self.registry.remove(worker);
        self.candidates.record_departure(worker);
        self.batches.hand_back(worker);
    }

    /// Broken machines, however many, must not stop a run that another can play.
    fn record_failure(&mut self, worker: &WorkerId, batches: &[u64], reason: &str) {
        let name = &worker.0;
        self.warn_once(format!("worker `{name}` failed: {reason}"));
        self.candidates.record_failure(worker);
        for &batch in batches.iter().collect::<BTreeSet<_>>() {
            let Some(IssuedBatch { assignments, failures, .. }) = self.batches.issued(batch) else { continue };
            *failures += 1;
            if *failures >= MAX_FAILURES && self.candidates.is_empty() {
                let pair = assignments[0].pair.place.pair;
                let error = anyhow!("pair {pair} failed {failures} times, the last on worker `{name}`: {reason}");
                return self.send(Event::Failed(error));
            }
        }
    }

    /// The server's count of deliveries includes those that were handed back, or that lapsed in a pause or an outage.
    /// So only the workers that took the batch and are still silent count against it.
    fn record_retaken(&mut self, worker: WorkerId, batch: u64) {
        let Some(IssuedBatch { assignments, holders, .. }) = self.batches.issued(batch) else { return };
        let now = now_without_pauses();
        let losses = holders.iter().filter(|&holder| *holder != worker && self.registry.is_silent(holder, now)).count();
        holders.insert(worker);
        if losses >= MAX_LOSSES {
            let pair = assignments[0].pair.place.pair;
            self.send(Event::Failed(anyhow!(
                "pair {pair} was handed out again and again, but each worker that took it died; \
                 look at their output, and at whether the engines exhaust their memory"
            )));
        }
    }

    fn update_tables(&mut self) {
        let can_play =
            self.is_connected && !self.is_jetstream_away && !self.registry.are_all_silent(now_without_pauses());
        self.tables.store(if can_play { self.registry.tables() } else { 0 }, Ordering::Relaxed);
    }

    /// Drops timed-out workers, and warns or fails if none has been live for too long. `url` is the server's.
    pub fn check_workers(&mut self, url: &str, is_connected: bool, worker_timeout: Option<Duration>) -> Result<()> {
        let now = now_without_pauses();
        self.is_connected = is_connected;
        if !is_connected {
            self.registry.reset_timeouts(now);
            self.candidates.reset_timeouts(now);
        }
        self.candidates.remove_timed_out(now);
        for name in self.registry.remove_timed_out(now) {
            self.warn_once(format!("worker `{name}` has fallen silent; its games go to the others"));
        }
        self.update_tables();
        if self.registry.tables() > 0 && is_connected {
            self.last_had_worker = now;
        }
        let advice = || match &self.last_refusal {
            _ if !is_connected => format!("the NATS server at {url} is out of reach"),
            _ if self.is_jetstream_away => format!("JetStream does not work on the NATS server at {url}"),
            Some(refusal) => refusal.clone(),
            None => format!("start one with `highlander worker --cluster {url} --allow ENGINE`"),
        };
        if worker_timeout.is_some_and(|timeout| now - self.last_had_worker > timeout) {
            bail!("no worker that can play this run came within --worker-timeout; {}", advice());
        }
        if now - self.last_had_worker > NO_WORKER_WARNING_DELAY {
            self.warn_once(format!("no worker that can play this run is present, so it waits; {}", advice()));
        }
        Ok(())
    }

    pub fn warn_once(&mut self, warning: String) {
        if self.warned.len() < MAX_WARNINGS && self.warned.insert(warning.clone()) {
            self.send(Event::Warning(warning));
        }
    }

    /// Sending fails only when the run is over.
    fn send(&self, event: Event) {
        let _ = self.events.send(event);
    }
}
