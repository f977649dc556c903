//! The test that a challenger must pass to become the champion: an SPRT with wide bounds and a cap on its length.

use crate::stats::{Counts, Model, Sprt, Verdict};
use crate::tuner::Values;

const ERROR_RATE: f64 = 0.2;
/// This divided by the square root of the cap is about the least Elo gain that the test can detect within the cap.
const RESOLUTION: f64 = 400.0;
const MAX_BOUND: f64 = 100.0;

pub(super) struct Gate {
    pub challenger: Values,
    /// The most pairs to play. A challenger that is still undecided then has failed.
    pub cap: u64,
    pentanomial: [u64; 5],
}

impl Gate {
    pub fn new(challenger: Values, cap: u64) -> Self {
        Self { challenger, cap: cap.max(1), pentanomial: [0; 5] }
    }

    /// Counts the challenger's score in a pair; once the test is over, returns whether it passed.
    pub fn count(&mut self, score: f64) -> Option<bool> {
        self.pentanomial[(2.0 * score + 2.0).round() as usize] += 1;
        let elo1 = (RESOLUTION / (self.cap as f64).sqrt()).min(MAX_BOUND);
        let sprt = Sprt { elo0: 0.0, elo1, alpha: ERROR_RATE, beta: ERROR_RATE, model: Model::Logistic };
        let counts = Counts::Pairs(self.pentanomial);
        match sprt.status(counts).verdict {
            Verdict::H1 => Some(true),
            Verdict::H0 => Some(false),
            Verdict::Undecided => (counts.samples() >= self.cap).then_some(false),
        }
    }
}
