//! The classic method's mutation: a few parameters change, each in proportion to its value.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::tuner::scale::Scale;
use crate::tuner::{Parameter, TuneContext, Values};

/// Draws `count` different offspring. If the parameters have few values there may be fewer, but at least one.
pub(super) fn distinct_mutants(tune: &TuneContext, parent: &Values, size: f64, count: usize) -> Vec<Values> {
    let (mut mutants, mut rng) = (Vec::with_capacity(count), tune.decision_rng());
    for _ in 0..4 * count {
        let child = mutant(&tune.parameters, parent, size, &mut rng);
        if mutants.len() < count && !mutants.contains(&child) {
            mutants.push(child);
        }
    }
    mutants
}

/// Changes one parameter, and on average one more, each by about `size` times its value. The result always differs
/// from the parent.
pub(super) fn mutant(parameters: &[Parameter], parent: &Values, size: f64, rng: &mut impl Rng) -> Values {
    let always_mutated = rng.random_range(0..parameters.len().max(1));
    let inherit = |(index, (parameter, &value)): (usize, (&Parameter, &f64))| {
        let mutates = index == always_mutated || rng.random_range(0..parameters.len()) == 0;
        if mutates { mutate(parameter, value, size, rng) } else { value }
    };
    Values(parameters.iter().zip(parent.iter()).enumerate().map(inherit).collect())
}

fn mutate(parameter: &Parameter, value: f64, size: f64, rng: &mut impl Rng) -> f64 {
    // The floor lets zero move; the cap keeps a narrow range far from zero from always hitting its bounds.
    let deviation = size * value.abs().max(Scale::of(parameter).length / 10.0).min(parameter.span());
    let step = deviation * rng.sample::<f64, _>(StandardNormal);
    // At a bound, a step outwards is mirrored; one that rounding erases becomes the smallest possible.
    let mut candidates = [step, -step].into_iter().map(|step| parameter.snap(value + step, deviation));
    candidates.find(|&candidate| candidate != value).unwrap_or_else(|| parameter.neighbour(value, step > 0.0))
}
