//! Where lineages begin, and how many run side by side.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::lineage::{Individual, Lineage};
use super::space::scale;
use crate::tuner::{Parameter, TuneContext, Values};

/// The first mutation's width, as a share of each value.
const INITIAL_WIDTH: f64 = 0.1;
/// The first lineage's linear range, as a share of each scale.
const INITIAL_LINEAR_RANGE: f64 = 0.3;
/// The first mutation's width in a lineage that refines the champion.
const REFINING_WIDTH: f64 = 1e-3;
/// A valley that is bent where steps add is often straight where they multiply, and the other way round, so restarts
/// vary the linear range.
const LINEAR_RANGES: [f64; 3] = [1e-4, 0.1, 3.0];

pub(super) fn first(tune: &TuneContext, start: Individual) -> Lineage {
    Lineage::new(0, &tune.parameters, start, INITIAL_LINEAR_RANGE, INITIAL_WIDTH)
}

pub(super) fn refining(tune: &TuneContext, number: u32, champion: Individual) -> Lineage {
    Lineage::new(number, &tune.parameters, champion, 1.0, REFINING_WIDTH)
}

/// A lineage from the neighbourhood of the champion or of the start. Its first parent is not evaluated, so
/// any offspring that does not fail replaces it.
pub(super) fn perturbed(tune: &TuneContext, number: u32, champion: &Individual) -> Lineage {
    let mut rng = tune.decision_rng();
    let origin = if rng.random_bool(0.5) { champion.values.clone() } else { Values::start(&tune.parameters) };
    let perturbation = if rng.random_bool(0.5) {
        Perturbation::Shift(10f64.powf(rng.random_range(-0.4..0.9)))
    } else {
        Perturbation::Factor(10f64.powf(rng.random_range(-0.8..0.3)))
    };
    let moved = tune.parameters.iter().zip(origin.iter()).map(|(it, &value)| perturbation.apply(it, value, &mut rng));
    let parent = Individual::new(Values(moved.collect()), None);
    Lineage::new(number, &tune.parameters, parent, *LINEAR_RANGES.choose(&mut rng).unwrap_or(&1.0), INITIAL_WIDTH)
}

#[derive(Clone, Copy)]
enum Perturbation {
    /// Each value moves by about this many scales. If that is more than 1, a bounded one moves anywhere in its range.
    Shift(f64),
    /// Each value is multiplied by a factor whose logarithm has this standard deviation.
    Factor(f64),
}

impl Perturbation {
    fn apply(self, parameter: &Parameter, value: f64, rng: &mut impl Rng) -> f64 {
        let draw: f64 = rng.sample(StandardNormal);
        let value = match self {
            Self::Shift(scales) if scales > 1.0 && parameter.is_bounded() => {
                rng.random_range(parameter.min..=parameter.max)
            }
            Self::Factor(logarithm) if value != 0.0 => value * (logarithm * draw).exp(),
            Self::Shift(scales) | Self::Factor(scales) => value + scales * draw * scale(parameter, value),
        };
        parameter.clamp(if parameter.is_whole() { value.round() } else { value })
    }
}

/// A wide window needs several lineages to fill it. A long run gets one more, so that a slow one cannot use up the
/// whole budget.
pub(super) fn lineages_wanted(tune: &TuneContext) -> usize {
    let terms = (tune.parameters.len() as u64 + 2).pow(2);
    let to_fill_window = (tune.window / terms).max(1);
    (to_fill_window.min(16) + u64::from(tune.counted > 20 * terms)) as usize
}
