//! The coordinates in which a lineage mutates: `asinh(value / linear_range)`.
//!
//! Beyond the linear range a step changes a value by a factor, so that it can cross orders of magnitude. Within it
//! steps add, so that it can change its sign.

use nalgebra::{DMatrix, DVector};
use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};

use crate::tuner::{Parameter, Values};

/// A whole parameter has at least this scale, so that a first mutation of a tenth can move it.
const MIN_WHOLE_SCALE: f64 = 10.0;
/// This floor keeps the ratio of any value to its linear range finite.
const MIN_SCALE: f64 = 1e-200;

pub(super) struct SearchSpace {
    pub linear_ranges: Vec<f64>,
}

/// The distance over which a parameter is expected to matter near `value`.
pub(super) fn scale(parameter: &Parameter, value: f64) -> f64 {
    let fallback = if parameter.is_bounded() { parameter.span().sqrt() } else { 1.0 };
    let magnitude = [value.abs(), parameter.start.abs()].into_iter().find(|&it| it > 0.0).unwrap_or(fallback);
    magnitude.min(parameter.span()).max(if parameter.is_whole() { MIN_WHOLE_SCALE } else { MIN_SCALE })
}

impl SearchSpace {
    pub fn coordinates(&self, values: &[f64]) -> DVector<f64> {
        let coordinates = values.iter().zip(&self.linear_ranges).map(|(value, range)| (value / range).asinh());
        DVector::from_iterator(values.len(), coordinates)
    }

    /// The step that changes the value of the parameter `index` by about `distance`.
    pub fn step(&self, index: usize, value: f64, distance: f64) -> f64 {
        distance / value.hypot(self.linear_ranges[index])
    }

    /// The values at a point, within their bounds. `dither`, from 0 to 1, decides which way a whole one is rounded.
    pub fn values(&self, parameters: &[Parameter], point: &DVector<f64>, mut dither: impl FnMut() -> f64) -> Values {
        let values = parameters.iter().zip(&self.linear_ranges).zip(point).map(|((parameter, range), coordinate)| {
            let value = range * coordinate.sinh();
            parameter.clamp(if parameter.is_whole() { (value + dither()).floor() } else { value })
        });
        Values(values.collect())
    }

    /// Changes a whitened step from `origin` so that it ends on whole values and within bounds, at the least cost by
    /// the model. That is the same calculation as conditioning a normal distribution whose covariance is the
    /// inverse Hessian. `unwhitener` turns whitened steps into real ones.
    pub fn constrain(
        &self,
        parameters: &[Parameter],
        origin: &DVector<f64>,
        unwhitener: &DMatrix<f64>,
        step: &mut DVector<f64>,
        mut inverse_hessian_root: DMatrix<f64>,
    ) {
        for (index, (parameter, linear_range)) in parameters.iter().zip(&self.linear_ranges).enumerate() {
            let coordinate = origin[index] + unwhitener.row(index).tr_dot(step);
            let value = linear_range * coordinate.sinh();
            let allowed = parameter.clamp(if parameter.is_whole() { value.round() } else { value });
            if allowed != value {
                let row = unwhitener.row(index) * &inverse_hessian_root;
                let response = &inverse_hessian_root * row.transpose() / row.norm_squared();
                *step += &response * ((allowed / linear_range).asinh() - coordinate);
                inverse_hessian_root -= response * row;
            }
        }
    }
}

/// Moves one whole parameter, if there is any, to a neighbouring value.
pub(super) fn step_one_integer(parameters: &[Parameter], values: &mut Values, rng: &mut impl Rng) {
    if let Some(index) = (0..parameters.len()).filter(|&index| parameters[index].is_whole()).choose(rng) {
        values.0[index] = parameters[index].neighbour(values[index], rng.random());
    }
}
