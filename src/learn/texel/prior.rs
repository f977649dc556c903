//! What is believed of the weights before any data: a normal prior on how far they move from their start.
//!
//! It holds the weights that the data hardly touches, and fades as the data grows.

use shakmaty::Role;

use super::features::Values;
use crate::engines::chess::eval::{FEATURES, Weights, table};

/// Standard deviations, in centipawns: of a square, and of its difference from a neighbour.
const SQUARE_SPREAD: f32 = 50.0;
const NEIGHBOUR_SPREAD: f32 = 20.0;
/// Standard deviations, as fractions of a term's range: of a weight, and of its difference from the other phase's.
const TERM_SPREAD: f32 = 0.2;
const PHASE_SPREAD: f32 = 0.12;

pub struct Prior {
    origin: Vec<[f32; 2]>,
    /// Indices into the flattened values, each with its precision.
    anchors: Vec<(usize, f32)>,
    links: Vec<(usize, usize, f32)>,
}

impl Prior {
    /// `evidence` is the number of independent positions that the data is worth.
    pub fn new(origin: &Values, occurrences: &[f32], evidence: f32) -> Self {
        let precision = |spread: f32| 1.0 / (spread * spread * evidence);
        let (mut anchors, mut links) = (Vec::new(), Vec::new());
        for feature in 0..FEATURES {
            let width = (Weights::range(feature).end() - Weights::range(feature).start()) as f32;
            let spread = if Weights::is_square(feature) { SQUARE_SPREAD } else { TERM_SPREAD * width };
            anchors.extend([0, 1].map(|phase| (2 * feature + phase, precision(spread))));
            if !Weights::is_square(feature) {
                links.push((2 * feature, 2 * feature + 1, precision(PHASE_SPREAD * width)));
            }
        }
        for (square, feature) in Role::ALL.into_iter().flat_map(|role| table(role).enumerate()) {
            let neighbours = [(square % 8 < 7, feature + 1), (square < 56, feature + 8)];
            for (exists, neighbour) in neighbours {
                if exists && occurrences[feature] > 0.0 && occurrences[neighbour] > 0.0 {
                    links.extend(
                        [0, 1].map(|phase| (2 * feature + phase, 2 * neighbour + phase, precision(NEIGHBOUR_SPREAD))),
                    );
                }
            }
        }
        Self { origin: origin.to_vec(), anchors, links }
    }

    pub fn add_gradient(&self, values: &Values, gradient: &mut Values) {
        let (values, origin, gradient) =
            (values.as_flattened(), self.origin.as_flattened(), gradient.as_flattened_mut());
        let moved = |index: usize| values[index] - origin[index];
        for &(index, precision) in &self.anchors {
            gradient[index] += precision * moved(index);
        }
        for &(first, second, precision) in &self.links {
            let pull = precision * (moved(first) - moved(second));
            gradient[first] += pull;
            gradient[second] -= pull;
        }
    }
}
