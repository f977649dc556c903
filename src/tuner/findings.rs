//! What a tuner tells its user. Every Elo figure here is a model's estimate: only a match measures a gain.

use super::{Parameter, Values};

/// The minimal values hold this share of the gain that the model expects.
const MINIMAL_SHARE: f64 = 0.9;

/// The answer so far and what is known about it. A figure that the method cannot estimate is `None`.
#[derive(Clone, Debug, PartialEq)]
pub struct Findings {
    pub best: Values,
    pub generations: u64,
    pub restarts: u32,
    /// The Elo that further tuning is expected to gain near this peak.
    pub remaining_elo: Option<f64>,
    /// The probability that the start was already well tuned.
    pub already_tuned: Option<f64>,
    pub parameters: Vec<ParameterFindings>,
}

/// What is known about one parameter. Distances are in the parameter's own units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParameterFindings {
    /// The standard deviation of the best value. It is `None` while the games leave that value undetermined.
    pub uncertainty: Option<f64>,
    /// The Elo expected from this parameter's change.
    pub gain: Option<f64>,
    /// Where the estimated Elo curve is highest, which may lie outside the range.
    pub peak: Option<f64>,
    /// The distance from the peak that costs 1 Elo.
    pub sensitivity: Option<f64>,
    /// The best value is the minimum or the maximum of a range that has values between them.
    pub at_bound: bool,
    /// The games have shown no effect of this parameter.
    pub no_effect: Option<bool>,
}

impl Findings {
    /// The findings of a method that estimates nothing but the best values.
    pub(super) fn of(best: Values, parameters: &[Parameter]) -> Self {
        let found = |(parameter, &value): (&Parameter, &f64)| {
            let has_two_values = parameter.is_whole() && parameter.span() < 2.0;
            let at_bound = !has_two_values && (value <= parameter.min || value >= parameter.max);
            ParameterFindings { at_bound, ..ParameterFindings::default() }
        };
        let parameters = parameters.iter().zip(best.iter()).map(found).collect();
        Self { best, generations: 0, restarts: 0, remaining_elo: None, already_tuned: None, parameters }
    }

    /// The fewest changes from the start that hold most of the estimated gain. A change of which nothing is estimated
    /// stays.
    pub fn minimal(&self, parameters: &[Parameter]) -> Values {
        let gain = |index: usize| {
            let found = &self.parameters[index];
            Some((index, (found.elo_at(self.best[index])? - found.elo_at(parameters[index].start)?).max(0.0)))
        };
        let mut gains: Vec<_> = (0..parameters.len()).filter_map(gain).collect();
        gains.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        let mut spare = (1.0 - MINIMAL_SHARE) * gains.iter().map(|(_, gain)| gain).sum::<f64>();
        let mut minimal = self.best.clone();
        for (index, gain) in gains {
            spare -= gain;
            if spare >= 0.0 {
                minimal.0[index] = parameters[index].start;
            }
        }
        minimal
    }

    /// Makes the minimal values the answer. What was found about a value that goes back to its start no longer holds.
    pub fn with_minimal_values(mut self, parameters: &[Parameter]) -> Self {
        let minimal = self.minimal(parameters);
        for ((found, best), minimal) in self.parameters.iter_mut().zip(self.best.iter()).zip(minimal.iter()) {
            if best != minimal {
                (found.uncertainty, found.gain, found.at_bound) = (None, Some(0.0), false);
            }
        }
        Self { best: minimal, ..self }
    }
}

impl ParameterFindings {
    /// The estimated Elo curve: the strength at `value`, relative to the peak.
    pub fn elo_at(&self, value: f64) -> Option<f64> {
        Some(-((value - self.peak?) / self.sensitivity?).powi(2))
    }
}
