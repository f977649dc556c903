//! The results of the pairs that compared two values of one parameter.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    pub high: f64,
    pub low: f64,
    pub pairs: u64,
    /// The sum of the scores of the players that had the high value.
    pub score: f64,
}

/// The variance of a pair's score, shrunk towards the usual 0.3 while there are few pairs.
pub(super) fn variance(squared_scores: f64, pairs: u64) -> f64 {
    (squared_scores + 2.4) / (pairs as f64 + 8.0)
}
