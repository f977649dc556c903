//! What the coordinator makes of each command and each report. It tells the runner by events, and does no other I/O.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Command;
use super::audit::audit;
use super::batches::Batches;
use super::roster::Roster;
use crate::chess::book::Book;
use crate::cluster::protocol::{Batch, LARGEST_MESSAGE, Manifest, Order, PlayedPair, Presence, Report, encode, tame};
use crate::journal::Joined;
use crate::plan::ChessSetup;
use crate::trial::{Event, Events, Task};

/// A batch stops the run after this many failures, unless some worker that is present has yet to try it.
const FAILURES: usize = 3;
/// Workers choose the words of many warnings, so they must not be able to fill the journal with them.
const MOST_WARNINGS: usize = 200;
const LONELY_AFTER: Duration = Duration::from_secs(5);

pub struct Desk {
    pub batches: Batches,
    /// Whether any worker has asked for the engines.
    pub are_programs_wanted: bool,
    setup: ChessSetup,
    book: Book,
    /// The reply to `Hello`.
    welcome: Vec<u8>,
    roster: Roster,
    tables: Arc<AtomicUsize>,
    events: Events,
    warned: HashSet<String>,
    /// When we last had a worker, or began.
    accompanied: Instant,
    last_refusal: Option<String>,
}

impl Desk {
    pub fn new(
        setup: ChessSetup,
        book: Book,
        manifest: &Manifest,
        events: Events,
        tables: Arc<AtomicUsize>,
    ) -> Result<Self> {
        let welcome = encode(&Ok::<_, ()>(manifest));
        ensure!(
            welcome.len() <= LARGEST_MESSAGE,
            "the engines' options and parameters take {} bytes, but a cluster's message holds {LARGEST_MESSAGE}",
            welcome.len()
        );
        Ok(Self {
            batches: Batches::new(manifest.parameters.len()),
            are_programs_wanted: false,
            setup,
            book,
            welcome,
            roster: Roster::default(),
            tables,
            events,
            warned: HashSet::new(),
            accompanied: Instant::now(),
            last_refusal: None,
        })
    }

    pub fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Submit(pair, legs) => {
                let drawn = self.book.draw(pair.opening)?;
                drawn.skipped.iter().for_each(|line| self.warn_once(format!("skipped {line}")));
                self.batches.add(Order::new(pair, legs, &drawn.opening, self.setup.castling_mode()));
            }
            Command::Cancel => self.batches.cancel(),
        }
        Ok(())
    }

    pub fn next_batch(&mut self) -> Option<Batch> {
        self.batches.next(self.roster.tables())
    }

    /// The reply to a worker. A report that is wrong in any way is its sender's problem, and not the run's.
    pub fn answer(&mut self, worker: &str, report: &[u8]) -> Vec<u8> {
        let outcome = match serde_json::from_slice(report) {
            Ok(Report::Hello) => return self.welcome.clone(),
            Ok(report) => self.consider(worker, report),
            Err(error) => Err(anyhow!("it cannot be read: {error}")),
        };
        self.tables.store(self.roster.tables(), Ordering::Relaxed);
        let outcome = outcome.map_err(|error| tame(&format!("{error:#}")));
        if let Err(reason) = &outcome {
            self.warn_once(format!("a report of worker `{worker}` was rejected: {reason}"));
        }
        encode(&outcome)
    }

    fn consider(&mut self, worker: &str, report: Report) -> Result<()> {
        match report {
            Report::Played { batch, pairs } => {
                pairs.into_iter().try_for_each(|pair| self.accept(worker, batch, pair))?
            }
            Report::Present(presence) => self.note_presence(worker, presence)?,
            Report::Leaving { instance } => self.roster.remove(worker, instance),
            Report::WantsPrograms => self.are_programs_wanted = true,
            Report::Refusal(reason) => {
                let refusal = format!("worker `{worker}` cannot play this run: {}", tame(&reason));
                self.last_refusal = Some(refusal.clone());
                self.warn_once(refusal);
            }
            Report::Failed { batches, reason } => self.note_failure(worker, &batches, &tame(&reason)),
            Report::Exhausted { batch } => {
                if let Some(pair) = self.batches.first_pair(batch) {
                    self.send(Event::Failed(anyhow!(
                        "pair {pair} was handed out again and again, but each worker that took it left or died; \
                         look at their output, and at whether the engines exhaust their memory"
                    )));
                }
            }
            Report::Hello | Report::Probe => {}
        }
        Ok(())
    }

    /// A pair is taken whole or not at all, so that both its games come from one machine.
    fn accept(&mut self, worker: &str, batch: u64, PlayedPair { order, games }: PlayedPair) -> Result<()> {
        let Some(Order { pair, legs, .. }) = self.batches.owed(batch, order) else { return Ok(()) };
        ensure!(games.len() == legs.len(), "a pair has {} games in place of {}", games.len(), legs.len());
        let opening = self.book.draw(pair.opening)?.opening;
        let audited = legs.iter().zip(games).map(|(&leg, account)| {
            let played = audit(&self.setup, &opening, account, worker).context("a game cannot be true")?;
            Ok((Task { pair: pair.clone(), leg }, played))
        });
        for (task, played) in audited.collect::<Result<Vec<_>>>()? {
            self.batches.note_game_length(played.sheet.millis as f64 / 1000.0);
            self.send(Event::Finished(task, Box::new(played)));
        }
        self.batches.settle(batch, order);
        Ok(())
    }

    fn note_presence(&mut self, worker: &str, presence: Presence) -> Result<()> {
        ensure!(presence.clock_factor > 0.0, "its clock factor is not above zero");
        if let Some(tables) = self.roster.note(worker, presence, Instant::now()) {
            self.send(Event::Joined(Joined { worker: worker.to_owned(), tables, clock_factor: presence.clock_factor }));
        }
        Ok(())
    }

    /// One broken machine must not stop a run that others can play.
    fn note_failure(&mut self, worker: &str, batches: &[u64], reason: &str) {
        self.warn_once(format!("worker `{worker}` failed: {reason}"));
        for &batch in batches.iter().collect::<HashSet<_>>() {
            let failures = self.batches.note_failure(batch, worker);
            let (count, workers) = (failures.len(), failures.iter().collect::<HashSet<_>>());
            let is_hopeless = workers.len() >= FAILURES || self.roster.names().all(|name| workers.contains(name));
            if let Some(pair) = self.batches.first_pair(batch).filter(|_| count >= FAILURES && is_hopeless) {
                let error = anyhow!("pair {pair} failed {count} times, the last on worker `{worker}`: {reason}");
                return self.send(Event::Failed(error));
            }
        }
    }

    /// Called a few times a second. `url` is the server's.
    pub fn take_stock(&mut self, url: &str, is_connected: bool, worker_timeout: Option<Duration>) -> Result<()> {
        let now = Instant::now();
        if !is_connected {
            self.roster.excuse_all(now);
        }
        for name in self.roster.forget_the_silent(now) {
            self.warn_once(format!("worker `{name}` has fallen silent; its games go to the others"));
        }
        self.tables.store(self.roster.tables(), Ordering::Relaxed);
        if self.roster.tables() > 0 && is_connected {
            self.accompanied = now;
        }
        let advice = || match &self.last_refusal {
            _ if !is_connected => format!("the NATS server at {url} is out of reach"),
            Some(refusal) => refusal.clone(),
            None => format!("start one with `highlander worker --cluster {url} --allow ENGINE`"),
        };
        if worker_timeout.is_some_and(|timeout| now - self.accompanied > timeout) {
            bail!("no worker that can play this run came within --worker-timeout; {}", advice());
        }
        if now - self.accompanied > LONELY_AFTER {
            self.warn_once(format!("no worker that can play this run is present, so it waits; {}", advice()));
        }
        Ok(())
    }

    pub fn warn_once(&mut self, warning: String) {
        if self.warned.len() < MOST_WARNINGS && self.warned.insert(warning.clone()) {
            self.send(Event::Warning(warning));
        }
    }

    /// Sending fails only when the run is over.
    fn send(&self, event: Event) {
        let _ = self.events.send(event);
    }
}
