//! Tells whether any worker may still play the run, although some have failed. This module does no I/O.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::registry::WorkerId;

/// A worker is not counted on once it has failed this often in a row.
pub const MAX_FAILURES: usize = 3;
/// A silent worker is counted on for this long, since it may be paused, cut off, or backing off.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Candidates {
    /// When each worker that is still counted on was last heard from.
    last_heard: HashMap<WorkerId, Instant>,
    /// Maps a worker's name, and then its instance, to its failures since a pair was accepted under that name.
    failures: HashMap<String, HashMap<u64, usize>>,
}

impl Candidates {
    pub fn record_presence(&mut self, worker: WorkerId, now: Instant) {
        if self.failures_of(&worker) < MAX_FAILURES {
            self.last_heard.insert(worker, now);
        }
    }

    pub fn record_failure(&mut self, worker: &WorkerId) {
        *self.failures.entry(worker.0.clone()).or_default().entry(worker.1).or_default() += 1;
        if self.failures_of(worker) >= MAX_FAILURES {
            self.last_heard.remove(worker);
        }
    }

    pub fn record_success(&mut self, name: &str) {
        self.failures.remove(name);
    }

    /// A worker that leaves after a failure will try again.
    pub fn record_departure(&mut self, worker: &WorkerId) {
        if self.failures_of(worker) == 0 {
            self.last_heard.remove(worker);
        }
    }

    pub fn reset_timeouts(&mut self, now: Instant) {
        self.last_heard.values_mut().for_each(|last_heard| *last_heard = now);
    }

    pub fn remove_timed_out(&mut self, now: Instant) {
        self.last_heard.retain(|_, last_heard| now - *last_heard <= PATIENCE);
    }

    pub fn is_empty(&self) -> bool {
        self.last_heard.is_empty()
    }

    fn failures_of(&self, (name, instance): &WorkerId) -> usize {
        self.failures.get(name).and_then(|failures| failures.get(instance)).copied().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_worker_is_counted_on_for_a_while_and_a_failing_one_is_not() {
        let (mut candidates, start) = (Candidates::default(), Instant::now());
        let [paused, broken] = [1, 2].map(|instance| ("same".to_owned(), instance));
        candidates.record_presence(paused, start);
        (0..MAX_FAILURES).for_each(|_| candidates.record_failure(&broken));
        candidates.record_presence(broken, start + PATIENCE);
        candidates.remove_timed_out(start + PATIENCE);
        assert!(!candidates.is_empty());
        candidates.remove_timed_out(start + 2 * PATIENCE);
        assert!(candidates.is_empty());
    }
}
