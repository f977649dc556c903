//! The prior of a parameter's Elo curve: a weight for each cell of a grid, for each class of engine.
//!
//! The class is inferred from all parameters together. So the values of a tuned engine move only on strong evidence,
//! and those of an untuned one move readily.

use std::sync::LazyLock;

use crate::tuner::scale::Scale;

const CURVATURES: usize = 28;
const LOSSES: usize = 10;
pub(super) const CELLS: usize = CURVATURES * LOSSES;

/// An engine whose parameters typically start this many scales from their optima, or fewer, is already tuned.
const TUNED_DISTANCE: f64 = 0.06;

pub(super) static PRIOR: LazyLock<Prior> = LazyLock::new(|| {
    Prior::new(Assumptions {
        typical_curvatures: &[1.0, 3.0, 8.0, 25.0, 70.0, 200.0, 600.0],
        typical_distances: &[0.02, 0.034, 0.056, 0.095, 0.16, 0.27, 0.45, 0.75],
        distance_spread: 0.3,
        badly_set: 0.03,
        misleading_start: 0.02,
        no_effect: 0.2,
        skew: 0.95,
    })
});

pub(super) struct Assumptions {
    /// There is a class of engine for each typical curvature with each typical distance, all equally likely.
    pub typical_curvatures: &'static [f64],
    pub typical_distances: &'static [f64],
    /// The standard deviation of the logarithm of the distance, within one engine.
    pub distance_spread: f64,
    /// The probability that a parameter is far from its optimum, whatever the others are.
    pub badly_set: f64,
    /// The probability that a start misleads about the scale.
    pub misleading_start: f64,
    /// The probability that a parameter has no effect at all.
    pub no_effect: f64,
    /// The standard deviation of the skew, as a share of the curvature.
    pub skew: f64,
}

pub(super) struct Prior {
    pub assumptions: Assumptions,
    pub classes: Vec<EngineClass>,
}

impl Prior {
    pub fn new(assumptions: Assumptions) -> Self {
        let mut classes = Vec::new();
        for &curvature in assumptions.typical_curvatures {
            for &distance in assumptions.typical_distances {
                classes.push(EngineClass::new(curvature, distance, &assumptions));
            }
        }
        Self { assumptions, classes }
    }
}

/// A cell of the grid is one hypothesis about a parameter.
#[derive(Clone, Copy)]
pub(super) struct GridCell {
    /// The Elo lost one scale away from the optimum.
    pub curvature: f64,
    /// The Elo that the origin is expected to lose.
    pub loss: f64,
}

impl GridCell {
    /// The expected distance from the origin to the optimum, in scales.
    fn distance(self) -> f64 {
        (self.loss / self.curvature).sqrt()
    }
}

pub(super) static GRID: LazyLock<[GridCell; CELLS]> = LazyLock::new(|| {
    std::array::from_fn(|cell| GridCell {
        curvature: 2f64.powi((cell / LOSSES) as i32 - 4),
        loss: 4f64.powi((cell % LOSSES) as i32 - 4),
    })
});

pub(super) type Weights = [f64; CELLS];

/// Engines whose parameters have some typical curvature, and start some typical distance from their optima.
pub(super) struct EngineClass {
    pub is_tuned: bool,
    known_scale: Weights,
    /// The weights for a parameter that starts at zero.
    unknown_scale: Weights,
}

impl EngineClass {
    fn new(curvature: f64, distance: f64, assumptions: &Assumptions) -> Self {
        let &Assumptions { distance_spread, badly_set, misleading_start, .. } = assumptions;
        let usual_curvature = |cell: GridCell| log_normal(cell.curvature, curvature, 1.5);
        let usual = normalised(|cell| usual_curvature(cell) * log_normal(cell.distance(), distance, distance_spread));
        let far_off = normalised(|cell| usual_curvature(cell) * log_normal(cell.distance(), 0.4, 1.0));
        let unknown_scale = normalised(|cell| log_normal(cell.loss, curvature * distance * distance, 2.0));
        let known_scale = std::array::from_fn(|cell| {
            (1.0 - badly_set - misleading_start) * usual[cell]
                + badly_set * far_off[cell]
                + misleading_start * unknown_scale[cell]
        });
        Self { is_tuned: distance <= TUNED_DISTANCE, known_scale, unknown_scale }
    }

    pub fn weights(&self, scale: Scale) -> &Weights {
        if scale.starts_at_zero { &self.unknown_scale } else { &self.known_scale }
    }
}

/// A Gaussian density of the logarithm of `value`, not normalised.
fn log_normal(value: f64, centre: f64, width: f64) -> f64 {
    (-((value / centre).ln() / width).powi(2) / 2.0).exp()
}

fn normalised(weight: impl Fn(GridCell) -> f64) -> Weights {
    let weights = GRID.map(weight);
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}
