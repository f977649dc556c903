//! What is believed of a parameter before any game: a weight for each cell of a grid, for each kind of engine.
//!
//! The parameters tell the tuner together which kind it has met. That is what keeps a tuned engine still and lets a
//! rough one move boldly.

use std::sync::LazyLock;

use crate::tuner::Parameter;

/// The probability that a parameter has no effect at all.
pub(super) const INERT: f64 = 0.1;

pub(super) const CURVATURES: usize = 28;
pub(super) const LOSSES: usize = 10;
pub(super) const CELLS: usize = CURVATURES * LOSSES;

const TYPICAL_CURVATURES: [f64; 5] = [6.0, 20.0, 60.0, 200.0, 600.0];
const TYPICAL_DISTANCES: [f64; 5] = [0.02, 0.05, 0.12, 0.3, 0.75];
const TUNED_DISTANCE: f64 = 0.05;

/// One hypothesis about a parameter.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The Elo lost one size away from the optimum.
    pub curvature: f64,
    /// The Elo that the anchor is expected to lose.
    pub loss: f64,
}

impl Cell {
    /// The expected distance from the anchor to the optimum, in sizes.
    fn distance(self) -> f64 {
        (self.loss / self.curvature).sqrt()
    }
}

/// Runs of `LOSSES` cells share a curvature.
pub(super) static GRID: LazyLock<[Cell; CELLS]> = LazyLock::new(|| {
    std::array::from_fn(|cell| Cell {
        curvature: 2f64.powi((cell / LOSSES) as i32 - 4),
        loss: 4f64.powi((cell % LOSSES) as i32 - 4),
    })
});

pub(super) static KINDS: LazyLock<Vec<EngineKind>> = LazyLock::new(|| {
    let with_curvature = |curvature| TYPICAL_DISTANCES.map(|distance| EngineKind::new(curvature, distance));
    TYPICAL_CURVATURES.into_iter().flat_map(with_curvature).collect()
});

pub(super) type Weights = [f64; CELLS];

/// Engines whose parameters have some typical curvature, and start some typical distance from their optima.
pub(super) struct EngineKind {
    pub is_tuned: bool,
    known_scale: Weights,
    blind: Weights,
}

impl EngineKind {
    fn new(curvature: f64, distance: f64) -> Self {
        let usual_curvature = |cell: Cell| bell(cell.curvature, curvature, 1.5);
        let usual = normalised(|cell| usual_curvature(cell) * bell(cell.distance(), distance, 0.5));
        let badly_set = normalised(|cell| usual_curvature(cell) * bell(cell.distance(), 0.4, 1.0));
        // A start can mislead about the scale, so every parameter is a little blind.
        let blind = normalised(|cell| bell(cell.loss, curvature * distance * distance, 2.0));
        let known_scale = std::array::from_fn(|cell| 0.89 * usual[cell] + 0.08 * badly_set[cell] + 0.03 * blind[cell]);
        Self { is_tuned: distance <= TUNED_DISTANCE, known_scale, blind }
    }

    pub fn weights(&self, parameter: &Parameter) -> &Weights {
        if parameter.is_blind() { &self.blind } else { &self.known_scale }
    }
}

/// A bell curve over the logarithm of `value`.
fn bell(value: f64, centre: f64, width: f64) -> f64 {
    (-((value / centre).ln() / width).powi(2) / 2.0).exp()
}

fn normalised(weight: impl Fn(Cell) -> f64) -> Weights {
    let weights = GRID.map(weight);
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}
