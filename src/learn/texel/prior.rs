//! A normal prior on how far the weights move from their start.
//!
//! It keeps the weights of rare features near their start, and fades as the data grows.

use shakmaty::Role;

use super::features::FloatWeights;
use crate::engines::chess::eval::{FEATURES, Weights, table};

/// The standard deviations of a square's weight and of its difference from a neighbour's, in centipawns.
const SQUARE_SD: f32 = 50.0;
const NEIGHBOUR_SD: f32 = 20.0;
/// The standard deviations of a term's weight and of the difference between its phases, as fractions of its range.
const TERM_SD: f32 = 0.2;
const PHASE_SD: f32 = 0.12;

pub struct Prior {
    start_values: Vec<[f32; 2]>,
    /// Each prior holds its indices into the flattened values, and its precision.
    weight_priors: Vec<(usize, f32)>,
    difference_priors: Vec<(usize, usize, f32)>,
}

impl Prior {
    /// `effective_samples` is the number of independent positions that the data is worth.
    pub fn new(start_values: &FloatWeights, occurrences: &[f32], effective_samples: f32) -> Self {
        let precision = |deviation: f32| 1.0 / (deviation * deviation * effective_samples);
        let (mut weight_priors, mut difference_priors) = (Vec::new(), Vec::new());
        for feature in 0..FEATURES {
            let width = (Weights::range(feature).end() - Weights::range(feature).start()) as f32;
            let deviation = if Weights::is_square(feature) { SQUARE_SD } else { TERM_SD * width };
            weight_priors.extend([0, 1].map(|phase| (2 * feature + phase, precision(deviation))));
            if !Weights::is_square(feature) {
                difference_priors.push((2 * feature, 2 * feature + 1, precision(PHASE_SD * width)));
            }
        }
        for (square, feature) in Role::ALL.into_iter().flat_map(|role| table(role).enumerate()) {
            for (exists, neighbour) in [(square % 8 < 7, feature + 1), (square < 56, feature + 8)] {
                if exists && occurrences[feature] > 0.0 && occurrences[neighbour] > 0.0 {
                    let prior = |phase: usize| (2 * feature + phase, 2 * neighbour + phase, precision(NEIGHBOUR_SD));
                    difference_priors.extend([0, 1].map(prior));
                }
            }
        }
        Self { start_values: start_values.to_vec(), weight_priors, difference_priors }
    }

    pub fn add_gradient(&self, values: &FloatWeights, gradient: &mut FloatWeights) {
        let (values, start_values, gradient) =
            (values.as_flattened(), self.start_values.as_flattened(), gradient.as_flattened_mut());
        let moved = |index: usize| values[index] - start_values[index];
        for &(index, precision) in &self.weight_priors {
            gradient[index] += precision * moved(index);
        }
        for &(first, second, precision) in &self.difference_priors {
            let pull = precision * (moved(first) - moved(second));
            gradient[first] += pull;
            gradient[second] -= pull;
        }
    }
}
