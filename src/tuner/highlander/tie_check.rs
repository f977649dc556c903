//! Finds out why a generation's mirrored pairs nearly always tie, by playing the champion against a few offspring.
//!
//! The offspring are either equally strong or all broken, as when they lose on time. The model would read both as a
//! flat Elo curve and mutate more widely, and in the second case it would never recover.

use super::offspring::OffspringDistribution;

pub(super) const PAIRS: u64 = 12;
/// Mirrored pairs whose mean squared score is below this tie suspiciously often.
const SUSPECT_VARIANCE: f64 = 0.15;
/// Offspring against which the champion's mean score reaches this are broken.
const BROKEN_SCORE: f64 = 0.6;

pub(super) struct TieCheck {
    /// The index of the generation whose offspring are checked.
    pub generation: usize,
    pub issued: u64,
    counted: u64,
    score: f64,
}

impl TieCheck {
    /// `last_passed` is the last generation to pass a check. An engine that just draws a lot is not checked again until
    /// its pairs tie far more often than that generation's did.
    pub fn if_suspect(generations: &[OffspringDistribution], index: usize, last_passed: Option<usize>) -> Option<Self> {
        let offspring = &generations[index];
        let limit = last_passed.map_or(SUSPECT_VARIANCE, |passed| generations[passed].mean_squared_score() / 2.0);
        let suspect = !offspring.is_discarded && offspring.pairs >= PAIRS && offspring.mean_squared_score() <= limit;
        suspect.then_some(Self { generation: index, issued: 0, counted: 0, score: 0.0 })
    }

    /// Counts the champion's score in one pair. Once the check is over, returns whether the offspring are broken.
    pub fn count(&mut self, score: f64) -> Option<bool> {
        self.counted += 1;
        self.score += score;
        (self.counted >= PAIRS).then_some(self.score >= BROKEN_SCORE * PAIRS as f64)
    }
}
