//! Turns the values of two noisy evaluations into the bounded score that a pair of games would have given.

/// The typical difference is a moving average over about this many pairs.
const AVERAGED_PAIRS: u64 = 50;
/// A lead of this many typical differences counts as two wins.
const DECISIVE_LEAD: f64 = 2.0;

/// Tracks how much the two values of a pair typically differ, so that the user need not give a scale.
#[derive(Default)]
pub(super) struct ScoreNormalizer {
    typical_difference: f64,
    /// The pairs so far whose values differed.
    pairs: u64,
}

impl ScoreNormalizer {
    /// The score of the first of the two evaluations, from -1 to 1. A failed evaluation loses outright.
    pub fn score(&mut self, fitness: [Option<f64>; 2]) -> f64 {
        let [Some(first), Some(second)] = fitness else {
            return f64::from(fitness[0].is_some()) - f64::from(fitness[1].is_some());
        };
        // Dividing first keeps the difference finite.
        let lead = first / 4.0 - second / 4.0;
        if lead == 0.0 {
            return 0.0;
        }
        if self.pairs == 0 {
            self.typical_difference = lead.abs();
        }
        let ratio = lead / self.typical_difference;
        self.pairs += 1;
        // The limit keeps an outlier from making the pairs after it look like ties.
        let growth = 1.0 + (ratio.abs().min(4.0) - 1.0) / self.pairs.min(AVERAGED_PAIRS) as f64;
        self.typical_difference = (self.typical_difference * growth).min(f64::MAX);
        (ratio / DECISIVE_LEAD).clamp(-1.0, 1.0)
    }
}
