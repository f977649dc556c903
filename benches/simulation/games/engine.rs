//! A simulated engine: parameters that a tuner sees, a hidden function from their values to Elo, and games.

use std::f64::consts::LN_10;
use std::ops::RangeInclusive;

use highlander::internal::Parameter;
use rand::{Rng, RngExt};

use super::peak::Peak;

/// The Elo that an answer is charged if it crashes the engine.
const CRASH_LOSS: f64 = 1000.0;

#[derive(Clone, Debug)]
pub struct SimulatedEngine {
    pub parameters: Vec<Parameter>,
    pub peak: Peak,
    /// A second, lower peak and the Elo by which it is lower.
    pub(super) lower_peak: Option<(Peak, f64)>,
    /// The share of draws between equal players from a level opening.
    pub(super) draw_rate: f64,
    /// The Elo that an opening gives to White.
    pub(super) opening_bias: Option<RangeInclusive<f64>>,
    /// Parameters, by index, that crash the engine outside a range.
    pub safe_ranges: Vec<(usize, RangeInclusive<f64>)>,
}

impl SimulatedEngine {
    /// The Elo by which `values` are weaker than the best possible.
    pub fn loss(&self, values: &[f64]) -> f64 {
        if self.crashes(values) {
            return CRASH_LOSS;
        }
        let loss = self.peak.loss(values);
        self.lower_peak.as_ref().map_or(loss, |(peak, lower_by)| loss.min(lower_by + peak.loss(values)))
    }

    fn crashes(&self, values: &[f64]) -> bool {
        self.safe_ranges.iter().any(|(index, safe)| !safe.contains(&values[*index]))
    }

    /// Returns `(wins - losses) / 2` of `first` in two games from one opening.
    pub fn play_pair(&self, first: &[f64], second: &[f64], rng: &mut impl Rng) -> f64 {
        let (first_crashes, second_crashes) = (self.crashes(first), self.crashes(second));
        if first_crashes || second_crashes {
            // If both crash, each loses the game in which it moves first.
            return f64::from(second_crashes) - f64::from(first_crashes);
        }
        let lead = self.loss(second) - self.loss(first);
        let bias = self.opening_bias.clone().map_or(0.0, |bias| rng.random_range(bias));
        (self.play_game(lead + bias, rng) + self.play_game(lead - bias, rng)) / 2.0
    }

    /// Returns 1, 0 or -1 for the player who is `lead` Elo ahead.
    fn play_game(&self, lead: f64, rng: &mut impl Rng) -> f64 {
        let expected = 1.0 / (1.0 + (-lead * LN_10 / 400.0).exp());
        let evenness = 4.0 * expected * (1.0 - expected);
        let draws = self.draw_rate * evenness * evenness.sqrt();
        let roll: f64 = rng.random();
        f64::from(roll < expected - draws / 2.0) - f64::from(roll > expected + draws / 2.0)
    }
}
