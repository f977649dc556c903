//! Where lines begin, and how many run side by side.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::line::{Individual, Line};
use super::space::scale;
use crate::tuner::run::Run;
use crate::tuner::{Parameter, Values};

/// The first mutation, as a share of each value.
const FIRST_WIDTH: f64 = 0.1;
/// The first line's knee, as a share of each scale.
const FIRST_KNEE: f64 = 0.3;
const POLISHING_WIDTH: f64 = 1e-3;
/// A valley that is bent where steps add is often straight where they multiply, and the other way round, so restarts
/// vary the knee.
const KNEES: [f64; 3] = [1e-4, 0.1, 3.0];

pub(super) fn first(run: &Run, start: Individual) -> Line {
    Line::new(0, &run.parameters, start, FIRST_KNEE, FIRST_WIDTH)
}

pub(super) fn polish(run: &Run, number: u32, champion: Individual) -> Line {
    Line::new(number, &run.parameters, champion, 1.0, POLISHING_WIDTH)
}

/// A line from the neighbourhood of the champion or of the start. Its first offspring replace its founder.
pub(super) fn perturbed(run: &Run, number: u32, champion: &Individual) -> Line {
    let mut rng = run.decision_rng();
    let origin = if rng.random_bool(0.5) { champion.values.clone() } else { Values::start(&run.parameters) };
    let leap = if rng.random_bool(0.5) {
        Leap::Shift(10f64.powf(rng.random_range(-0.4..0.9)))
    } else {
        Leap::Factor(10f64.powf(rng.random_range(-0.8..0.3)))
    };
    let moved = run.parameters.iter().zip(origin.iter()).map(|(it, &value)| leap.apply(it, value, &mut rng));
    let founder = Individual::new(Values(moved.collect()), None);
    Line::new(number, &run.parameters, founder, *KNEES.choose(&mut rng).unwrap_or(&1.0), FIRST_WIDTH)
}

#[derive(Clone, Copy)]
enum Leap {
    /// By about so many times each value's scale, or to anywhere in its range if that is wider than a scale.
    Shift(f64),
    /// By a factor whose logarithm is about this.
    Factor(f64),
}

impl Leap {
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

/// One line cannot use a wide window well, and one that has crawled for long should not have the budget to itself.
pub(super) fn room(run: &Run) -> usize {
    let terms = (run.parameters.len() as u64 + 2).pow(2);
    let crowded = (run.window / terms).max(1);
    (crowded.min(16) + u64::from(run.counted > 20 * terms)) as usize
}
