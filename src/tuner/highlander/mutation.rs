//! How widely each parameter is mutated. A small mutation drowns in noise; a large one is misled by a lopsided peak.

use super::brood::Brood;
use super::gene::Gene;
use crate::tuner::Parameter;

/// About the most Elo that an offspring may be weaker than the champion.
const GREATEST_HANDICAP: f64 = 300.0;

pub(super) fn first(parameter: &Parameter) -> f64 {
    let mutation = if parameter.is_blind() { parameter.blind_scale() / 3.0 } else { 0.35 * parameter.size() };
    mutation.max(least(parameter))
}

pub(super) fn least(parameter: &Parameter) -> f64 {
    if parameter.is_whole() { 0.6 } else { (1e-6 * parameter.size()).max(f64::MIN_POSITIVE) }
}

/// Sets the mutations of a line that has played `pairs`. They change gradually from those that `tested` has tried, so
/// that nothing runs away while many games are in flight.
pub(super) fn resize(parameters: &[Parameter], genes: &mut [Gene], tested: &Brood, pairs: u64) {
    let ideals: Vec<f64> =
        parameters.iter().zip(genes.iter()).map(|(parameter, gene)| ideal(parameter, gene, pairs)).collect();
    let handicap: f64 = genes.iter().zip(&ideals).map(|(gene, ideal)| gene.curve.curvature * ideal * ideal).sum();
    let restraint = (GREATEST_HANDICAP / handicap).sqrt().min(1.0);
    for (index, (gene, parameter)) in genes.iter_mut().zip(parameters).enumerate() {
        let (tried, growth) = (tested.mutations[index], if parameter.is_blind() { 2.0 } else { 1.5 });
        let wanted = (ideals[index] * restraint * parameter.size()).clamp(tried / 3.0, tried * growth);
        gene.mutation = wanted.min(greatest(parameter, gene)).max(least(parameter));
    }
}

/// In sizes. Noise costs Elo in proportion to `1 / (pairs · curvature · mutation²)` and skew to `curvature · mutation⁴`,
/// whence the cube root. A parameter that shows no effect is widened until it would show one.
fn ideal(parameter: &Parameter, gene: &Gene, pairs: u64) -> f64 {
    let visibility = (pairs.max(1) as f64).sqrt() * gene.curve.curvature;
    if parameter.is_blind() {
        return (120.0 / visibility).sqrt();
    }
    let wide_enough_to_show = (30.0 / visibility).sqrt();
    let noise_against_skew = (30.0 / visibility).cbrt().min(0.6);
    wide_enough_to_show.max(noise_against_skew)
}

fn greatest(parameter: &Parameter, gene: &Gene) -> f64 {
    let plausible = if parameter.is_blind() {
        (5.0 * parameter.blind_scale()).max(gene.centre.abs() / 2.0)
    } else {
        1e6 * parameter.size()
    };
    (parameter.span() / 3.0).min(plausible).min(gene.ceiling.unwrap_or(f64::MAX))
}
