//! The coordinates in which a line mutates: `asinh(value / knee)`.
//!
//! Beyond the knee a step changes a value by a factor, so that it can travel orders of magnitude. Within the knee
//! steps add, so that it can change its sign.

use nalgebra::{DMatrix, DVector};
use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::tuner::{Parameter, Values};

/// A whole parameter has at least this scale, so that a first mutation of a tenth can move it.
const LEAST_WHOLE_SCALE: f64 = 10.0;
/// Keeps the ratio of any value to its knee finite.
const LEAST_SCALE: f64 = 1e-200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Space {
    knees: Vec<f64>,
}

/// The distance over which a parameter is expected to matter near `value`.
pub(super) fn scale(parameter: &Parameter, value: f64) -> f64 {
    let blind = if parameter.is_bounded() { parameter.span().sqrt() } else { 1.0 };
    let magnitude = [value.abs(), parameter.start.abs()].into_iter().find(|&it| it > 0.0).unwrap_or(blind);
    if parameter.is_whole() {
        magnitude.min(parameter.span()).max(LEAST_WHOLE_SCALE)
    } else {
        magnitude.min(parameter.span()).max(LEAST_SCALE)
    }
}

impl Space {
    pub fn new(knees: Vec<f64>) -> Self {
        Self { knees }
    }

    pub fn locate(&self, values: &[f64]) -> DVector<f64> {
        DVector::from_iterator(values.len(), values.iter().zip(&self.knees).map(|(value, knee)| (value / knee).asinh()))
    }

    /// The step that changes the value of the parameter `index` by about `distance`.
    pub fn step(&self, index: usize, value: f64, distance: f64) -> f64 {
        distance / value.hypot(self.knees[index])
    }

    /// The values at a point, within their bounds. `dither`, from 0 to 1, decides which way a whole one is rounded.
    pub fn values(&self, parameters: &[Parameter], point: &DVector<f64>, mut dither: impl FnMut() -> f64) -> Values {
        let values = parameters.iter().zip(&self.knees).zip(point).map(|((parameter, knee), coordinate)| {
            let value = knee * coordinate.sinh();
            parameter.clamp(if parameter.is_whole() { (value + dither()).floor() } else { value })
        });
        Values(values.collect())
    }

    /// Changes a white step from `origin` so that it ends on whole values and within bounds, at the least loss by the
    /// model. That is the same sum as conditioning a normal distribution, whose covariance has the square root `root`.
    pub fn constrain(
        &self,
        parameters: &[Parameter],
        origin: &DVector<f64>,
        spread: &DMatrix<f64>,
        step: &mut DVector<f64>,
        mut root: DMatrix<f64>,
    ) {
        for (index, (parameter, knee)) in parameters.iter().zip(&self.knees).enumerate() {
            let coordinate = origin[index] + spread.row(index).tr_dot(step);
            let value = knee * coordinate.sinh();
            let allowed = parameter.clamp(if parameter.is_whole() { value.round() } else { value });
            if allowed != value {
                let row = spread.row(index) * &root;
                let response = &root * row.transpose() / row.norm_squared();
                *step += &response * ((allowed / knee).asinh() - coordinate);
                root -= response * row;
            }
        }
    }
}

/// Moves one whole parameter, if there is any, to a neighbouring value.
pub(super) fn hop(parameters: &[Parameter], values: &mut Values, rng: &mut impl Rng) {
    if let Some(index) = (0..parameters.len()).filter(|&index| parameters[index].is_whole()).choose(rng) {
        values.0[index] = parameters[index].neighbour(values[index], rng.random());
    }
}
