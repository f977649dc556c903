//! Which pairs go into which batch, and which of them are still owed. No I/O.

use std::collections::{BTreeMap, VecDeque};

use crate::cluster::protocol::{Batch, LARGEST_MESSAGE, Order};

/// A batch should keep a table busy for this long, against which its few messages cost nothing.
const BATCH_SECONDS: f64 = 0.25;
const LARGEST_BATCH: usize = 64;
/// For each table: one batch being played, one in its worker's hand, and one on the server.
const BATCHES_PER_TABLE: usize = 3;
/// How far each game moves the mean length.
const SMOOTHING: f64 = 0.05;

pub struct Batches {
    pub epoch: u64,
    /// Held back, so that they gather into batches and the size can still follow the games.
    waiting: VecDeque<Order>,
    issued: BTreeMap<u64, Issued>,
    /// The pairs of `issued` that are still owed.
    owed: usize,
    /// Issued, but to be put on the server again.
    lost: Vec<u64>,
    next_number: u64,
    game_seconds: Option<f64>,
    /// The most pairs that fit in a message.
    capacity: usize,
}

struct Issued {
    orders: Vec<Order>,
    is_owed: Vec<bool>,
    /// The workers on which it failed, once for each failure.
    failures: Vec<String>,
}

impl Batches {
    pub fn new(parameters: usize) -> Self {
        const BYTES_PER_VALUE: usize = 26;
        const BYTES_PER_OPENING: usize = 8 << 10;
        let capacity = LARGEST_MESSAGE / (2 * BYTES_PER_VALUE * parameters + BYTES_PER_OPENING);
        Self {
            epoch: 0,
            waiting: VecDeque::new(),
            issued: BTreeMap::new(),
            owed: 0,
            lost: Vec::new(),
            next_number: 0,
            game_seconds: None,
            capacity: capacity.clamp(1, LARGEST_BATCH),
        }
    }

    pub fn add(&mut self, order: Order) {
        self.waiting.push_back(order);
    }

    pub fn cancel(&mut self) {
        self.epoch += 1;
        self.waiting.clear();
        self.issued.clear();
        self.owed = 0;
    }

    /// The next batch to put on the server, if it needs one.
    pub fn next(&mut self, tables: usize) -> Option<Batch> {
        let issued = &self.issued;
        let lost = std::iter::from_fn(|| self.lost.pop()).find(|number| issued.contains_key(number));
        let number = lost.or_else(|| self.issue(tables.max(1)))?;
        Some(Batch { number, epoch: self.epoch, orders: self.issued[&number].orders.clone() })
    }

    fn issue(&mut self, tables: usize) -> Option<u64> {
        if self.waiting.is_empty() || self.issued.len() >= BATCHES_PER_TABLE * tables {
            return None;
        }
        let size = self.size(tables).min(self.waiting.len());
        let orders = self.waiting.drain(..size).collect();
        self.next_number += 1;
        self.owed += size;
        self.issued.insert(self.next_number, Issued { orders, is_owed: vec![true; size], failures: Vec::new() });
        Some(self.next_number)
    }

    /// No batch takes more than a quarter of a table's share of what is in flight. That makes single pairs of a
    /// tune's narrow window, and of the end of every run.
    fn size(&self, tables: usize) -> usize {
        let by_time = self.game_seconds.map_or(1, |game| (BATCH_SECONDS / (2.0 * game)) as usize);
        let by_share = (self.waiting.len() + self.owed) / ((BATCHES_PER_TABLE + 1) * tables);
        by_time.min(by_share).clamp(1, self.capacity)
    }

    /// `None` if the pair has come back before, or is void.
    pub fn owed(&self, batch: u64, order: usize) -> Option<&Order> {
        self.issued.get(&batch).filter(|issued| issued.is_owed.get(order) == Some(&true))?.orders.get(order)
    }

    /// The pair must be owed.
    pub fn settle(&mut self, batch: u64, order: usize) {
        let Some(issued) = self.issued.get_mut(&batch) else { return };
        issued.is_owed[order] = false;
        self.owed -= 1;
        if !issued.is_owed.contains(&true) {
            self.issued.remove(&batch);
        }
    }

    pub fn note_game_length(&mut self, seconds: f64) {
        let mean = self.game_seconds.unwrap_or(seconds);
        self.game_seconds = Some(mean + SMOOTHING * (seconds - mean));
    }

    /// The number of the batch's first pair, if any of the batch is owed.
    pub fn first_pair(&self, batch: u64) -> Option<u64> {
        Some(self.issued.get(&batch)?.orders.first()?.pair.place.pair)
    }

    /// Returns the workers of all the batch's failures so far.
    pub fn note_failure(&mut self, batch: u64, worker: &str) -> &[String] {
        self.issued.get_mut(&batch).map_or(&[], |issued| {
            issued.failures.push(worker.to_owned());
            &issued.failures
        })
    }

    pub fn note_lost(&mut self, batch: u64) {
        self.lost.push(batch);
    }

    pub fn note_all_lost(&mut self) {
        self.lost = self.issued.keys().rev().copied().collect();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::cluster::protocol::encode;
    use crate::plan::contest::{Pair, Place, Settings};
    use crate::plan::parameters::MAX_PARAMETERS;
    use crate::tuner::Values;

    fn holding(pairs: u64, parameters: usize, game_seconds: f64) -> Batches {
        let mut batches = Batches::new(parameters);
        batches.note_game_length(game_seconds);
        for pair in 1..=pairs {
            let values = Values(vec![-1.234_567_890_123_456_7e-100; parameters]);
            let (place, settings) = (Place { pair, first_game: 0 }, Some(Settings::Fixed([values.clone(), values])));
            let pair = Arc::new(Pair { place, stage: 0, players: [0, 1], opening: 0, is_single: false, settings });
            batches.add(Order { pair, legs: vec![0, 1], fen: String::new(), book: Vec::new() });
        }
        batches
    }

    fn sizes_to_the_end(mut batches: Batches, tables: usize) -> Vec<usize> {
        let play = || {
            let batch = batches.next(tables)?;
            (0..batch.orders.len()).for_each(|order| batches.settle(batch.number, order));
            Some(batch.orders.len())
        };
        std::iter::from_fn(play).collect()
    }

    #[test]
    fn short_games_share_a_batch_until_the_end_is_near() {
        let sizes = sizes_to_the_end(holding(200, 0, 0.012), 2);
        assert_eq!((sizes[0], sizes.iter().sum()), (10, 200));
        assert!(sizes.ends_with(&[1; 8]), "{sizes:?}");
    }

    #[test]
    fn long_games_and_narrow_windows_go_pair_by_pair() {
        assert_eq!(sizes_to_the_end(holding(200, 0, 30.0), 2), [1; 200]);
        assert_eq!(sizes_to_the_end(holding(32, 1, 0.001), 8), [1; 32]);
    }

    #[test]
    fn a_batch_with_the_most_parameters_fits_in_a_message() {
        let batch = holding(40, MAX_PARAMETERS, 0.0).next(1).unwrap();
        assert!(batch.orders.len() > 1 && encode(&batch).len() < LARGEST_MESSAGE);
    }

    #[test]
    fn a_pair_is_owed_once_and_not_after_a_cancellation() {
        let mut batches = holding(3, 0, 1.0);
        let [first, second] = [(); 2].map(|()| batches.next(1).unwrap().number);
        batches.settle(first, 0);
        assert!(batches.owed(first, 0).is_none() && batches.owed(second, 1).is_none());
        batches.note_all_lost();
        assert_eq!(batches.next(1).unwrap().number, second);
        batches.note_lost(second);
        batches.cancel();
        assert!(batches.owed(second, 0).is_none() && batches.next(1).is_none());
    }
}
