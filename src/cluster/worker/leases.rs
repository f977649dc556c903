//! Tracks the batches that a worker has leased: it submits their pairs to the tables, and collects the games.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use async_nats::jetstream::Message;
use shakmaty::CastlingMode;

use crate::chess::book::{Drawn, Opening};
use crate::cluster::protocol::{Batch, GameReport, PlayedPair};
use crate::plan::contest::Pair;
use crate::trial::chess::Openings;
use crate::trial::{Executor, Played, Pool, Task};

/// When games are shorter than this, a worker prefetches batches while it plays. Longer games stay on the server,
/// for whichever worker has a free table first.
const SHORT_GAME_MILLIS: u64 = 5000;

/// The openings of the leased pairs. The tables draw from this in place of a book.
#[derive(Clone, Default)]
pub struct OpeningsByTicket(Arc<Mutex<HashMap<u64, Opening>>>);

impl OpeningsByTicket {
    fn lock(&self) -> MutexGuard<'_, HashMap<u64, Opening>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Openings for OpeningsByTicket {
    fn draw(&self, ticket: u64) -> Result<Drawn> {
        let opening = self.lock().get(&ticket).cloned().context("a table asked for an opening that was never dealt")?;
        Ok(Drawn { opening, skipped: Vec::new() })
    }
}

pub struct LeasedBatches {
    pool: Pool,
    openings: OpeningsByTicket,
    mode: CastlingMode,
    epoch: u64,
    /// The batches by number. A batch stays here until the coordinator has accepted its games.
    leased: BTreeMap<u64, LeasedBatch>,
    /// Maps a ticket to its pair's batch number and index. A ticket is a serial number that replaces `Pair::opening`.
    tickets: HashMap<u64, (u64, usize)>,
    next_ticket: u64,
    unfinished_games: usize,
    games_per_batch: usize,
    are_games_short: bool,
}

struct LeasedBatch {
    message: Message,
    /// The finished games, indexed by assignment and then by leg.
    games: Vec<[Option<GameReport>; 2]>,
    games_left: usize,
}

impl LeasedBatches {
    pub fn new(pool: Pool, openings: OpeningsByTicket, mode: CastlingMode) -> Self {
        Self {
            pool,
            openings,
            mode,
            epoch: 0,
            leased: BTreeMap::new(),
            tickets: HashMap::new(),
            next_ticket: 0,
            unfinished_games: 0,
            games_per_batch: 2,
            are_games_short: false,
        }
    }

    pub fn batches_needed(&self) -> usize {
        let games = self.pool.tables() * if self.are_games_short { 2 } else { 1 };
        games.saturating_sub(self.unfinished_games).div_ceil(self.games_per_batch)
    }

    /// Cancels all batches if `epoch` is newer than theirs, and returns their messages.
    pub fn advance_epoch(&mut self, epoch: u64) -> Vec<Message> {
        if epoch <= self.epoch {
            return Vec::new();
        }
        self.epoch = epoch;
        self.cancel_all()
    }

    /// Returns the messages of the cancelled batches. Their openings are kept, as a table may be about to draw one.
    pub fn cancel_all(&mut self) -> Vec<Message> {
        self.pool.cancel();
        self.tickets.clear();
        self.unfinished_games = 0;
        std::mem::take(&mut self.leased).into_values().map(|leased| leased.message).collect()
    }

    pub fn is_stale(&self, batch: &Batch) -> bool {
        batch.epoch < self.epoch
    }

    pub fn submit(&mut self, batch: Batch, message: Message) -> Result<()> {
        // After an outage, the server may redeliver a batch that is still being played here.
        if let Some(leased) = self.leased.get_mut(&batch.number) {
            leased.message = message;
            return Ok(());
        }
        let games_left = batch.assignments.iter().map(|assignment| assignment.legs.len()).sum();
        let games = vec![[None, None]; batch.assignments.len()];
        self.leased.insert(batch.number, LeasedBatch { message, games, games_left });
        ensure!(games_left > 0, "a batch is empty");
        (self.unfinished_games, self.games_per_batch) = (self.unfinished_games + games_left, games_left);
        for (index, assignment) in batch.assignments.iter().enumerate() {
            ensure!(matches!(assignment.legs[..], [0] | [1] | [0, 1]), "a batch has a pair with impossible games");
            self.next_ticket += 1;
            self.openings.lock().insert(self.next_ticket, assignment.opening(self.mode)?);
            self.tickets.insert(self.next_ticket, (batch.number, index));
            let pair = Pair { opening: self.next_ticket, ..Pair::clone(&assignment.pair) };
            self.pool.submit(&Arc::new(pair), &assignment.legs);
        }
        Ok(())
    }

    /// Returns the batch's number and its pairs if this game was its last.
    pub fn record_game(&mut self, task: &Task, played: Played) -> Option<(u64, Vec<PlayedPair>)> {
        let &(batch, index) = self.tickets.get(&task.pair.opening)?;
        let leased = self.leased.get_mut(&batch)?;
        self.are_games_short = played.sheet.millis < SHORT_GAME_MILLIS;
        leased.games[index][task.leg] = Some(played.into());
        leased.games_left -= 1;
        self.unfinished_games -= 1;
        if leased.games_left > 0 {
            return None;
        }
        // A batch's tickets are consecutive.
        let first_ticket = task.pair.opening - index as u64;
        let pairs = leased.games.drain(..).enumerate().map(|(index, games)| {
            self.tickets.remove(&(first_ticket + index as u64));
            self.openings.lock().remove(&(first_ticket + index as u64));
            PlayedPair { index, games: games.into_iter().flatten().collect() }
        });
        Some((batch, pairs.collect()))
    }

    pub fn release(&mut self, batch: u64) -> Option<Message> {
        self.leased.remove(&batch).map(|leased| leased.message)
    }

    pub fn batches(&self) -> impl Iterator<Item = (u64, &Message)> {
        self.leased.iter().map(|(&number, leased)| (number, &leased.message))
    }
}
