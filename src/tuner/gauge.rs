//! Turns the values of two noisy evaluations into the bounded score that a pair of games would have given.

use serde::{Deserialize, Serialize};

/// The typical difference is a fading mean over about this many pairs.
const MEMORY: u64 = 50;
/// A lead of this many typical differences counts as two wins.
const DECISIVE_LEAD: f64 = 2.0;

/// A running measure of how much the two values of a pair differ, so that no scale has to be given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Gauge {
    /// Zero until two values have differed.
    typical: f64,
    pairs: u64,
    /// So many of the first pairs were bred for an earlier line, and do not count.
    pub void_pairs: u64,
}

impl Gauge {
    pub fn after(void_pairs: u64) -> Self {
        Self { void_pairs, ..Self::default() }
    }

    pub fn is_unused(&self) -> bool {
        *self == Self::default()
    }

    /// From -1 to 1, for the first of the two. A failure loses outright.
    pub fn score(&mut self, fitness: [Option<f64>; 2]) -> f64 {
        let [Some(first), Some(second)] = fitness else {
            return f64::from(fitness[0].is_some()) - f64::from(fitness[1].is_some());
        };
        let lead = first / 4.0 - second / 4.0;
        if lead == 0.0 {
            return 0.0;
        }
        if self.pairs == 0 {
            self.typical = lead.abs();
        }
        let ratio = lead / self.typical;
        self.pairs += 1;
        // The limit keeps an outlier from making the pairs after it look like ties.
        let memory = self.pairs.min(MEMORY) as f64;
        self.typical = (self.typical * (1.0 + (ratio.abs().min(4.0) - 1.0) / memory)).min(f64::MAX);
        (ratio / DECISIVE_LEAD).clamp(-1.0, 1.0)
    }
}
