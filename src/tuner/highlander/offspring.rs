//! One generation's offspring, which play in mirrored pairs, and the sums of their results.

use rand::{Rng, RngExt};

use super::estimate::ParameterEstimate;
use crate::tuner::contrast::{self, Contrast};
use crate::tuner::{Proposal, Values};

/// The two values of a contrast lie this many mutations from its middle.
const HALF_WIDTH: f64 = 0.945;
/// The middle of a contrast lies this many mutations above or below the champion.
const LEAN: f64 = 0.22;

/// One contrast is shifted up and one down: their mean measures the slope and their difference the curvature.
/// `dither`, within ±0.5, lets whole values average to a centre that lies between them.
pub(super) fn contrasts(estimate: &ParameterEstimate, dither: f64) -> [Contrast; 2] {
    let parameter = &estimate.parameter;
    let centre = if parameter.is_whole() { estimate.centre + dither } else { estimate.centre };
    let value_at = |mutations: f64| parameter.snap(centre + mutations * estimate.mutation, estimate.mutation);
    [LEAN, -LEAN].map(|lean| {
        let (high, mut low) = (value_at(lean + HALF_WIDTH), value_at(lean - HALF_WIDTH));
        if high == low {
            low = parameter.neighbour(high, lean > 0.0);
        }
        Contrast { high: high.max(low), low: high.min(low), pairs: 0, score: 0.0 }
    })
}

/// The values from which one generation's offspring are drawn. Each list has an entry for every parameter.
pub(super) struct OffspringDistribution {
    /// The champion's values, not rounded.
    pub centres: Vec<f64>,
    pub mutations: Vec<f64>,
    pub contrasts: Vec<[Contrast; 2]>,
    pub pairs: u64,
    pub squared_scores: f64,
    /// A tie check found these offspring broken, so their games are ignored.
    pub is_discarded: bool,
}

impl OffspringDistribution {
    pub fn new(estimates: &[ParameterEstimate], rng: &mut impl Rng) -> Self {
        Self {
            centres: estimates.iter().map(|estimate| estimate.centre).collect(),
            mutations: estimates.iter().map(|estimate| estimate.mutation).collect(),
            contrasts: estimates.iter().map(|estimate| contrasts(estimate, rng.random_range(-0.5..0.5))).collect(),
            pairs: 0,
            squared_scores: 0.0,
            is_discarded: false,
        }
    }

    /// Draws two offspring that differ in every parameter. For each parameter, one random bit picks the contrast and
    /// another the offspring that gets the high value.
    pub fn mirrored_pair(&self, rng: &mut impl Rng) -> (Values, Values) {
        let (first, second) = (self.contrasts.iter())
            .map(|contrasts| {
                let bits = rng.next_u32() as usize;
                let Contrast { high, low, .. } = contrasts[bits & 1];
                let values = [high, low];
                (values[(bits >> 1) & 1], values[(!bits >> 1) & 1])
            })
            .unzip();
        (Values(first), Values(second))
    }

    pub fn count(&mut self, pair: &Proposal, score: f64) {
        for ((contrasts, &first), &second) in self.contrasts.iter_mut().zip(pair.first.iter()).zip(pair.second.iter()) {
            let is_second = (first.max(second) != contrasts[0].high) | (first.min(second) != contrasts[0].low);
            let contrast = &mut contrasts[usize::from(is_second)];
            contrast.pairs += 1;
            contrast.score += score * (first - second).signum();
        }
        self.pairs += 1;
        self.squared_scores += score * score;
    }

    pub fn mean_squared_score(&self) -> f64 {
        self.squared_scores / self.pairs.max(1) as f64
    }

    /// A parameter's two contrasts, each with the variance of a pair's score.
    pub fn results(&self, index: usize) -> impl Iterator<Item = (&Contrast, f64)> {
        self.contrasts[index].iter().map(|contrast| (contrast, contrast::variance(self.squared_scores, self.pairs)))
    }

    /// Each parameter's centre and mutation.
    pub fn extents(&self) -> impl Iterator<Item = (f64, f64)> {
        self.centres.iter().copied().zip(self.mutations.iter().copied())
    }
}
