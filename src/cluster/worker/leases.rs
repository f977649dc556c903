//! Tracks the batches that a worker has leased: it submits their pairs to the tables, and collects the games.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use async_nats::jetstream::Message;
use shakmaty::CastlingMode;

use crate::cluster::protocol::{Batch, GameReport, PlayedPair};
use crate::trial::{BatchItem, Executor, Played, Pool, Task};

/// When games are shorter than this, a worker prefetches batches while it plays. Longer games stay on the server,
/// for whichever worker has a free table first.
const SHORT_GAME_MILLIS: u64 = 5000;

pub struct LeasedBatches {
    pool: Pool,
    mode: CastlingMode,
    pub epoch: u64,
    /// The batches by number. A batch stays here until the coordinator has accepted its games.
    leased: BTreeMap<u64, LeasedBatch>,
    games_per_batch: usize,
    are_games_short: bool,
}

struct LeasedBatch {
    message: Message,
    items: Vec<Arc<BatchItem>>,
    /// The finished games, indexed by assignment and then by leg.
    games: Vec<[Option<GameReport>; 2]>,
    games_left: usize,
}

impl LeasedBatches {
    pub fn new(pool: Pool, mode: CastlingMode) -> Self {
        Self { pool, mode, epoch: 0, leased: BTreeMap::new(), games_per_batch: 2, are_games_short: false }
    }

    pub fn batches_needed(&self) -> usize {
        let games = self.pool.tables() * if self.are_games_short { 2 } else { 1 };
        let unfinished = self.leased.values().map(|leased| leased.games_left).sum();
        games.saturating_sub(unfinished).div_ceil(self.games_per_batch)
    }

    pub fn is_empty(&self) -> bool {
        self.leased.is_empty()
    }

    /// Cancels all batches if `epoch` is newer than theirs, and returns their messages.
    pub fn advance_epoch(&mut self, epoch: u64) -> Vec<Message> {
        if epoch <= self.epoch {
            return Vec::new();
        }
        self.epoch = epoch;
        self.cancel_all()
    }

    /// Returns the messages of the cancelled batches.
    pub fn cancel_all(&mut self) -> Vec<Message> {
        self.pool.cancel();
        std::mem::take(&mut self.leased).into_values().map(|leased| leased.message).collect()
    }

    pub fn submit(&mut self, batch: Batch, message: Message) -> Result<()> {
        // After an outage, the server may redeliver a batch that is still being played here.
        if let Some(leased) = self.leased.get_mut(&batch.number) {
            leased.message = message;
            return Ok(());
        }
        let games_left = batch.assignments.iter().map(|assignment| assignment.legs.len()).sum();
        let games = vec![[None, None]; batch.assignments.len()];
        let leased =
            self.leased.entry(batch.number).or_insert(LeasedBatch { message, items: Vec::new(), games, games_left });
        ensure!(games_left > 0, "a batch is empty");
        self.games_per_batch = games_left;
        for (index, assignment) in batch.assignments.iter().enumerate() {
            ensure!(matches!(assignment.legs[..], [0] | [1] | [0, 1]), "a batch has a pair with impossible games");
            let item = Arc::new(BatchItem { opening: assignment.opening(self.mode)?, batch: batch.number, index });
            leased.items.push(item.clone());
            self.pool.queue(&assignment.pair, &assignment.legs, Some(item));
        }
        Ok(())
    }

    /// Returns the batch's number and its pairs if this game was its last.
    pub fn record_game(&mut self, task: &Task, played: Played) -> Option<(u64, Vec<PlayedPair>)> {
        let (item, game) = (task.batch_item.as_ref()?, GameReport::of(played)?);
        // A cancelled game may still report after its batch has been leased again.
        let is_current =
            |leased: &&mut LeasedBatch| leased.items.get(item.index).is_some_and(|it| Arc::ptr_eq(it, item));
        let leased = self.leased.get_mut(&item.batch).filter(is_current)?;
        self.are_games_short = game.millis < SHORT_GAME_MILLIS;
        leased.games[item.index][task.leg] = Some(game);
        leased.games_left -= 1;
        (leased.games_left == 0).then(|| {
            let games = leased.games.drain(..).map(|games| games.into_iter().flatten().collect());
            (item.batch, games.enumerate().map(|(index, games)| PlayedPair { index, games }).collect())
        })
    }

    pub fn release(&mut self, batch: u64) -> Option<Message> {
        self.leased.remove(&batch).map(|leased| leased.message)
    }

    pub fn batches(&self) -> impl Iterator<Item = (u64, &Message)> {
        self.leased.iter().map(|(&number, leased)| (number, &leased.message))
    }
}
