//! All the games of a search, reduced to a weighted regression for each parameter.
//!
//! With `z` the distance from the champion in scales, a parameter is worth `slope·z - curvature·z² + skew·skewed(z)`
//! Elo. The skew is a nuisance parameter: a wide contrast across a skewed peak shows a slope that is not there, and
//! the term absorbs it.

use std::f64::consts::LN_10;

use super::estimate::ParameterEstimate;
use crate::tuner::contrast::Contrast;

/// The Elo that a pair's score of 1 stands for, between nearly equal players.
const ELO_PER_SCORE: f64 = 800.0 / LN_10;
/// The parabola is trusted to about this many mutations from the champion.
const TRUSTED_MUTATIONS: f64 = 4.0;

pub(super) const SLOPE: usize = 0;
pub(super) const CURVATURE: usize = 1;
pub(super) const SKEW: usize = 2;
pub(super) const ELO: usize = 3;

/// Weighted sums, over all contrasts, of the products of the three terms and the Elo observed.
pub(super) type RegressionSums = [[f64; 4]; 4];

/// Each contrast comes with the variance of a pair's score.
pub(super) fn sums<'a>(
    contrasts: impl Iterator<Item = (&'a Contrast, f64)>,
    estimate: &ParameterEstimate,
) -> RegressionSums {
    let trusted = TRUSTED_MUTATIONS * (estimate.mutation / estimate.scale.length);
    let remoteness = |z: f64| z * z / (z * z + trusted * trusted);
    let skewed = |z: f64| z * z.abs() * remoteness(z).sqrt();
    let model_error = |z: f64| (estimate.curve.curvature * (z * remoteness(z)).powi(2)).powi(2);

    let mut sums = RegressionSums::default();
    for (contrast, variance) in contrasts.filter(|(contrast, _)| contrast.pairs > 0) {
        // Between very unequal offspring the score saturates, so that it stands for more Elo.
        let elo_per_score = ELO_PER_SCORE / ((1.0 - variance) / 0.65).min(1.0);
        let [high, low] = [contrast.high, contrast.low].map(|value| estimate.offset(value));
        let pairs = contrast.pairs as f64;
        let elo = elo_per_score * contrast.score / pairs;
        let terms = [high - low, low * low - high * high, skewed(high) - skewed(low), elo];
        let weight = 1.0 / (variance * elo_per_score.powi(2) / pairs + model_error(high) + model_error(low));
        for (row, left) in sums.iter_mut().zip(terms) {
            for (sum, right) in row.iter_mut().zip(terms) {
                *sum += weight * left * right;
            }
        }
    }
    sums
}
