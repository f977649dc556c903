//! One stay of a worker with one run. Its session writes down how it goes, and the choice of the next run reads that.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::cluster::protocol::RunId;
use crate::trial::Layout;

/// A worker that has had no batch for this long is not needed where it is.
const IDLE_AFTER: Duration = Duration::from_secs(2);

pub struct Visit {
    pub run: RunId,
    pub began: Instant,
    /// The cores that the worker gives the run.
    pub cores: usize,
    /// The share, from 0 to 1, of the largest lead over an equal run at which the worker leaves.
    pub patience: f64,
    /// While this is set the worker takes no more batches, and leaves when it has finished those that it has.
    pub is_ending: Cell<bool>,
    last_busy: Cell<Instant>,
    has_batches: Cell<bool>,
    first_start: Cell<Option<Instant>>,
    /// The games that must finish before there has been one for each table.
    first_games_left: Cell<usize>,
    move_time: Cell<Option<Duration>>,
}

impl Visit {
    pub fn new(run: RunId, Layout { tables, threads, .. }: Layout, patience: f64, now: Instant) -> Self {
        let (is_ending, has_batches, first_start, move_time) = Default::default();
        let (cores, last_busy, first_games_left) = (tables.saturating_mul(threads), now.into(), tables.into());
        Self {
            run,
            began: now,
            cores,
            patience,
            is_ending,
            last_busy,
            has_batches,
            first_start,
            first_games_left,
            move_time,
        }
    }

    pub fn record_batches(&self, has_batches: bool, now: Instant) {
        if self.has_batches.replace(has_batches) {
            self.last_busy.set(now);
        }
    }

    pub fn record_game_start(&self, now: Instant) {
        self.first_start.update(|first| first.or(Some(now)));
    }

    pub fn record_game_end(&self, now: Instant) {
        self.first_games_left.update(|left| left.saturating_sub(1));
        if self.first_games_left.get() == 0 {
            self.move_time.update(|time| time.or(self.first_start.get().map(|start| now - start)));
        }
    }

    pub fn is_idle(&self, now: Instant) -> bool {
        !self.has_batches.get() && now - self.last_busy.get() > IDLE_AFTER
    }

    /// About how long a move between runs keeps the tables from full use: engines must start, and the last games end
    /// one by one. It is taken to be the time of the first game on each table.
    pub fn move_time(&self) -> Option<Duration> {
        self.move_time.get()
    }
}
