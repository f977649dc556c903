//! The batches that a worker holds, and their way to the tables and back.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use async_nats::jetstream::Message;
use shakmaty::CastlingMode;

use crate::chess::book::{Drawn, Opening};
use crate::cluster::protocol::{Account, Batch, PlayedPair};
use crate::plan::contest::Pair;
use crate::trial::chess::Openings;
use crate::trial::{Executor, Played, Pool, Task};

/// For games shorter than this, the next are fetched while the last are played. Longer ones are left on the server
/// for whichever table is free first.
const SHORT_GAME_MILLIS: u64 = 5000;

/// The openings of the pairs in hand, by their tickets.
#[derive(Clone, Default)]
pub struct Deck(Arc<Mutex<HashMap<u64, Opening>>>);

impl Deck {
    fn lock(&self) -> MutexGuard<'_, HashMap<u64, Opening>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Openings for Deck {
    fn draw(&self, ticket: u64) -> Result<Drawn> {
        let opening = self.lock().get(&ticket).cloned().context("a table asked for an opening that was never dealt")?;
        Ok(Drawn { opening, skipped: Vec::new() })
    }
}

pub struct Hand {
    pool: Pool,
    deck: Deck,
    mode: CastlingMode,
    epoch: u64,
    /// Until the coordinator has their games.
    held: BTreeMap<u64, Held>,
    /// Each pair gets a ticket in place of its opening's number, and a game is known by that: its batch and order.
    tickets: HashMap<u64, (u64, usize)>,
    next_ticket: u64,
    unfinished_games: usize,
    games_per_batch: usize,
    are_games_short: bool,
}

struct Held {
    message: Message,
    /// By order, and by leg.
    games: Vec<[Option<Account>; 2]>,
    missing: usize,
}

impl Hand {
    pub fn new(pool: Pool, deck: Deck, mode: CastlingMode) -> Self {
        Self {
            pool,
            deck,
            mode,
            epoch: 0,
            held: BTreeMap::new(),
            tickets: HashMap::new(),
            next_ticket: 0,
            unfinished_games: 0,
            games_per_batch: 2,
            are_games_short: false,
        }
    }

    pub fn batches_wanted(&self) -> usize {
        let games = self.pool.tables() * if self.are_games_short { 2 } else { 1 };
        games.saturating_sub(self.unfinished_games).div_ceil(self.games_per_batch)
    }

    /// Gives up all that an epoch makes void, and returns its messages.
    pub fn enter(&mut self, epoch: u64) -> Vec<Message> {
        if epoch <= self.epoch {
            return Vec::new();
        }
        self.epoch = epoch;
        self.give_up()
    }

    /// The openings stay in the deck, as a table may be about to draw one.
    pub fn give_up(&mut self) -> Vec<Message> {
        self.pool.cancel();
        self.tickets.clear();
        self.unfinished_games = 0;
        std::mem::take(&mut self.held).into_values().map(|held| held.message).collect()
    }

    pub fn is_void(&self, batch: &Batch) -> bool {
        batch.epoch < self.epoch
    }

    pub fn take(&mut self, batch: Batch, message: Message) -> Result<()> {
        // After an outage, the server may hand us what we are still playing.
        if let Some(held) = self.held.get_mut(&batch.number) {
            held.message = message;
            return Ok(());
        }
        let missing = batch.orders.iter().map(|order| order.legs.len()).sum();
        self.held.insert(batch.number, Held { message, games: vec![[None, None]; batch.orders.len()], missing });
        ensure!(missing > 0, "a batch is empty");
        (self.unfinished_games, self.games_per_batch) = (self.unfinished_games + missing, missing);
        for (place, order) in batch.orders.iter().enumerate() {
            ensure!(matches!(order.legs[..], [0] | [1] | [0, 1]), "a batch has a pair with impossible games");
            self.next_ticket += 1;
            self.deck.lock().insert(self.next_ticket, order.opening(self.mode)?);
            self.tickets.insert(self.next_ticket, (batch.number, place));
            self.pool.submit(&Arc::new(Pair { opening: self.next_ticket, ..Pair::clone(&order.pair) }), &order.legs);
        }
        Ok(())
    }

    /// Returns the batch that this game completes, if it does.
    pub fn finish(&mut self, task: &Task, played: Played) -> Option<(u64, Vec<PlayedPair>)> {
        let &(batch, order) = self.tickets.get(&task.pair.opening)?;
        let held = self.held.get_mut(&batch)?;
        self.are_games_short = played.sheet.millis < SHORT_GAME_MILLIS;
        held.games[order][task.leg] = Some(played.into());
        held.missing -= 1;
        self.unfinished_games -= 1;
        if held.missing > 0 {
            return None;
        }
        // A batch's tickets are consecutive.
        let first_ticket = task.pair.opening - order as u64;
        let pairs = held.games.drain(..).enumerate().map(|(order, games)| {
            self.tickets.remove(&(first_ticket + order as u64));
            self.deck.lock().remove(&(first_ticket + order as u64));
            PlayedPair { order, games: games.into_iter().flatten().collect() }
        });
        Some((batch, pairs.collect()))
    }

    pub fn release(&mut self, batch: u64) -> Option<Message> {
        self.held.remove(&batch).map(|held| held.message)
    }

    pub fn batches(&self) -> impl Iterator<Item = (u64, &Message)> {
        self.held.iter().map(|(&number, held)| (number, &held.message))
    }
}
