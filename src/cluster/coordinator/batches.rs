//! Groups pairs into batches, and tracks which pairs no worker has reported yet. This module does no I/O.

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::registry::WorkerId;
use crate::cluster::protocol::{Assignment, Batch, MAX_MESSAGE_BYTES};

/// A batch should keep a table busy for this long, which makes the cost of its messages negligible.
const BATCH_SECONDS: f64 = 0.25;
const MAX_BATCH_PAIRS: usize = 64;
/// Each table has one batch in play, one prefetched by its worker, and one on the server.
const BATCHES_PER_TABLE: usize = 3;
/// The weight of the latest game in the moving average of game lengths.
const SMOOTHING: f64 = 0.05;

#[derive(Default)]
pub struct BatchTracker {
    pub epoch: u64,
    /// Pairs wait here until a batch is needed, so that its size can follow the latest game lengths.
    waiting: VecDeque<Assignment>,
    issued: BTreeMap<u64, IssuedBatch>,
    /// The number of pairs in `issued` that have not been reported.
    outstanding: usize,
    /// The numbers of issued batches that must be published again.
    lost: Vec<u64>,
    next_number: u64,
    game_seconds: Option<f64>,
    /// The most pairs that fit in a message.
    capacity: usize,
}

pub struct IssuedBatch {
    /// A batch is never empty.
    pub assignments: Vec<Assignment>,
    is_outstanding: Vec<bool>,
    /// How often a worker has reported that it failed to play the batch.
    pub failures: usize,
    /// The workers that took the batch after its first delivery, and have not handed it back.
    pub holders: HashSet<WorkerId>,
}

impl BatchTracker {
    pub fn new(parameters: usize) -> Self {
        const BYTES_PER_VALUE: usize = 26;
        const BYTES_PER_OPENING: usize = 8 << 10;
        let capacity = MAX_MESSAGE_BYTES / (2 * BYTES_PER_VALUE * parameters + BYTES_PER_OPENING);
        Self { capacity: capacity.clamp(1, MAX_BATCH_PAIRS), ..Self::default() }
    }

    pub fn add(&mut self, assignment: Assignment) {
        self.waiting.push_back(assignment);
    }

    pub fn cancel(&mut self) {
        self.epoch += 1;
        self.waiting.clear();
        self.issued.clear();
        self.outstanding = 0;
    }

    /// The pairs that no worker has reported yet.
    pub fn pairs_in_flight(&self) -> usize {
        self.waiting.len() + self.outstanding
    }

    /// Returns the next batch to publish, or `None` if no pair waits or the queue is full enough.
    pub fn next(&mut self, tables: usize) -> Option<Batch> {
        let issued = &self.issued;
        let lost = std::iter::from_fn(|| self.lost.pop()).find(|number| issued.contains_key(number));
        let number = lost.or_else(|| self.issue(tables.max(1)))?;
        Some(Batch { number, epoch: self.epoch, assignments: self.issued[&number].assignments.clone() })
    }

    fn issue(&mut self, tables: usize) -> Option<u64> {
        if self.waiting.is_empty() || self.issued.len() >= BATCHES_PER_TABLE * tables {
            return None;
        }
        let size = self.size(tables).min(self.waiting.len());
        let assignments = self.waiting.drain(..size).collect();
        self.next_number += 1;
        self.outstanding += size;
        let batch = IssuedBatch { assignments, is_outstanding: vec![true; size], failures: 0, holders: HashSet::new() };
        self.issued.insert(self.next_number, batch);
        Some(self.next_number)
    }

    /// No batch takes more than a quarter of a table's share of what is in flight. So a batch is a single pair
    /// in a tune with a narrow window, and near the end of every run.
    fn size(&self, tables: usize) -> usize {
        let by_time = self.game_seconds.map_or(1, |game| (BATCH_SECONDS / (2.0 * game)) as usize);
        let by_share = self.pairs_in_flight() / ((BATCHES_PER_TABLE + 1) * tables);
        by_time.min(by_share).clamp(1, self.capacity)
    }

    /// Returns `None` if the pair has already been reported, or was cancelled.
    pub fn outstanding(&self, batch: u64, index: usize) -> Option<&Assignment> {
        self.issued.get(&batch).filter(|issued| issued.is_outstanding.get(index) == Some(&true))?.assignments.get(index)
    }

    /// Marks a pair as reported. The pair must be outstanding.
    pub fn complete(&mut self, batch: u64, index: usize) {
        let Some(issued) = self.issued.get_mut(&batch) else { return };
        issued.is_outstanding[index] = false;
        self.outstanding -= 1;
        if !issued.is_outstanding.contains(&true) {
            self.issued.remove(&batch);
        }
    }

    pub fn record_game_length(&mut self, seconds: f64) {
        let mean = self.game_seconds.unwrap_or(seconds);
        self.game_seconds = Some(mean + SMOOTHING * (seconds - mean));
    }

    /// Returns `None` if nothing of the batch is outstanding.
    pub fn issued(&mut self, batch: u64) -> Option<&mut IssuedBatch> {
        self.issued.get_mut(&batch)
    }

    pub fn hand_back(&mut self, worker: &WorkerId) {
        for issued in self.issued.values_mut() {
            issued.holders.remove(worker);
        }
    }

    pub fn mark_lost(&mut self, batch: u64) {
        self.lost.push(batch);
    }

    pub fn mark_all_lost(&mut self) {
        self.lost = self.issued.keys().rev().copied().collect();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::cluster::protocol::encode;
    use crate::plan::Stage;
    use crate::plan::contest::{Pair, Place, Settings};
    use crate::plan::parameters::MAX_PARAMETERS;
    use crate::tuner::Values;

    fn tracker_with(pairs: u64, parameters: usize, game_seconds: f64) -> BatchTracker {
        let (mut batches, stage) = (BatchTracker::new(parameters), Stage::of_tournament(0));
        batches.record_game_length(game_seconds);
        for pair in 1..=pairs {
            let values = Values(vec![-1.234_567_890_123_456_7e-100; parameters]);
            let (place, settings) = (Place { pair, first_game: 0 }, Some(Settings::Fixed([values.clone(), values])));
            let pair =
                Arc::new(Pair { place, stage, players: [0, 1], opening: 0, is_single: false, settings, patches: None });
            batches.add(Assignment { pair, legs: vec![0, 1], fen: String::new(), book: Vec::new() });
        }
        batches
    }

    fn batch_sizes(mut batches: BatchTracker, tables: usize) -> Vec<usize> {
        let play = || {
            let batch = batches.next(tables)?;
            (0..batch.assignments.len()).for_each(|index| batches.complete(batch.number, index));
            Some(batch.assignments.len())
        };
        std::iter::from_fn(play).collect()
    }

    #[test]
    fn short_games_share_a_batch_until_the_end_is_near() {
        let sizes = batch_sizes(tracker_with(200, 0, 0.012), 2);
        assert_eq!((sizes[0], sizes.iter().sum()), (10, 200));
        assert!(sizes.ends_with(&[1; 8]), "{sizes:?}");
    }

    #[test]
    fn long_games_and_narrow_windows_go_pair_by_pair() {
        assert_eq!(batch_sizes(tracker_with(200, 0, 30.0), 2), [1; 200]);
        assert_eq!(batch_sizes(tracker_with(32, 1, 0.001), 8), [1; 32]);
    }

    #[test]
    fn a_batch_with_the_most_parameters_fits_in_a_message() {
        let batch = tracker_with(40, MAX_PARAMETERS, 0.0).next(1).unwrap();
        assert!(batch.assignments.len() > 1 && encode(&batch).len() < MAX_MESSAGE_BYTES);
    }

    #[test]
    fn a_pair_is_outstanding_until_completed_or_cancelled() {
        let mut batches = tracker_with(3, 0, 1.0);
        let [first, second] = [(); 2].map(|()| batches.next(1).unwrap().number);
        batches.complete(first, 0);
        assert!(batches.outstanding(first, 0).is_none() && batches.outstanding(second, 1).is_none());
        batches.mark_all_lost();
        assert_eq!(batches.next(1).unwrap().number, second);
        batches.mark_lost(second);
        batches.cancel();
        assert!(batches.outstanding(second, 0).is_none() && batches.next(1).is_none());
    }
}
