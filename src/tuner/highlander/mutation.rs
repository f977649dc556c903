//! How widely each parameter is mutated. A small mutation is lost in noise, and a large one is misled by a skewed peak.

use super::estimate::ParameterEstimate;
use super::offspring::OffspringDistribution;
use crate::tuner::Parameter;
use crate::tuner::scale::{self, Scale};

/// An offspring may be about this much Elo weaker than the champion, at most.
const MAX_ELO_LOSS: f64 = 300.0;
/// These two are in scales. Only a parameter that shows no effect is mutated more widely than the second says.
const FIRST_MUTATION: f64 = 0.35;
const WIDE_MUTATION: f64 = 0.55;
/// The weight of noise against skew.
const NOISE_COST: f64 = 33.0;
/// A mutation shows its effect once that is this many Elo, divided by the root of the pairs.
const VISIBLE_ELO: f64 = 33.0;

pub(super) fn initial(parameter: &Parameter, scale: Scale) -> f64 {
    let mutation =
        if scale.starts_at_zero { scale::guess_from_range(parameter) / 3.0 } else { FIRST_MUTATION * scale.length };
    mutation.max(minimum(parameter, scale))
}

pub(super) fn minimum(parameter: &Parameter, scale: Scale) -> f64 {
    if parameter.is_whole() { 0.6 } else { (1e-6 * scale.length).max(f64::MIN_POSITIVE) }
}

/// Sets the mutations of a search that has played `pairs`. They change gradually from those of `tested`, so that they
/// cannot grow or shrink unchecked while many games are in flight.
pub(super) fn resize(estimates: &mut [ParameterEstimate], tested: &OffspringDistribution, pairs: u64) {
    let ideals: Vec<f64> = estimates.iter().map(|estimate| ideal(estimate, pairs)).collect();
    let elo_loss: f64 = estimates.iter().zip(&ideals).map(|(it, ideal)| it.curve.curvature * ideal * ideal).sum();
    let shrinkage = (MAX_ELO_LOSS / elo_loss).sqrt().min(1.0);
    for (index, estimate) in estimates.iter_mut().enumerate() {
        let (tried, growth) = (tested.mutations[index], if estimate.scale.starts_at_zero { 2.0 } else { 1.5 });
        let wanted = (ideals[index] * shrinkage * estimate.scale.length).clamp(tried / 3.0, tried * growth);
        estimate.mutation = bounded(estimate, wanted);
    }
}

pub(super) fn bounded(estimate: &ParameterEstimate, mutation: f64) -> f64 {
    mutation.min(maximum(estimate)).max(minimum(&estimate.parameter, estimate.scale))
}

/// The best mutation, in scales. Noise costs Elo in proportion to `1 / (pairs · curvature · mutation²)` and skew to
/// `curvature · mutation⁴`, which gives the cube root. A parameter that shows no effect is widened until it would.
fn ideal(estimate: &ParameterEstimate, pairs: u64) -> f64 {
    let signal = (pairs.max(1) as f64).sqrt() * estimate.curve.curvature;
    if estimate.scale.starts_at_zero {
        return (120.0 / signal).sqrt();
    }
    let wide_enough_to_show = (VISIBLE_ELO / signal).sqrt();
    let noise_against_skew = (NOISE_COST / signal).cbrt().min(WIDE_MUTATION);
    wide_enough_to_show.max(noise_against_skew)
}

fn maximum(estimate: &ParameterEstimate) -> f64 {
    let plausible = if estimate.scale.starts_at_zero {
        (5.0 * scale::guess_from_range(&estimate.parameter)).max(estimate.centre.abs() / 2.0)
    } else {
        1e6 * estimate.scale.length
    };
    (estimate.parameter.span() / 3.0).min(plausible).min(estimate.mutation_cap.unwrap_or(f64::MAX))
}
