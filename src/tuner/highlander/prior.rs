//! What is believed of a parameter before any game: a weight for each cell of a grid, for each kind of engine.
//!
//! The parameters tell the tuner together which kind it has met. That is what keeps a tuned engine still and lets a
//! rough one move boldly.

use std::sync::LazyLock;

use crate::tuner::Parameter;

const CURVATURES: usize = 28;
const LOSSES: usize = 10;
pub(super) const CELLS: usize = CURVATURES * LOSSES;

/// An engine whose parameters typically start this many sizes from their optima, or fewer, is already tuned.
const TUNED_DISTANCE: f64 = 0.06;

pub(super) static PRIOR: LazyLock<Prior> = LazyLock::new(|| {
    Prior::new(Assumptions {
        typical_curvatures: &[1.0, 3.0, 8.0, 25.0, 70.0, 200.0, 600.0],
        typical_distances: &[0.02, 0.034, 0.056, 0.095, 0.16, 0.27, 0.45, 0.75],
        distance_spread: 0.3,
        badly_set: 0.03,
        misleading: 0.02,
        inert: 0.2,
        skew: 0.95,
    })
});

pub(super) struct Assumptions {
    /// There is a kind of engine for each typical curvature with each typical distance, all equally likely.
    pub typical_curvatures: &'static [f64],
    pub typical_distances: &'static [f64],
    /// The standard deviation of the logarithm of the distance, within one engine.
    pub distance_spread: f64,
    /// The probability that a parameter is far from its optimum, whatever the others are.
    pub badly_set: f64,
    /// The probability that a start misleads about the scale.
    pub misleading: f64,
    /// The probability that a parameter has no effect at all.
    pub inert: f64,
    /// The standard deviation of the skew, as a share of the curvature.
    pub skew: f64,
}

pub(super) struct Prior {
    pub assumptions: Assumptions,
    pub kinds: Vec<EngineKind>,
}

impl Prior {
    pub fn new(assumptions: Assumptions) -> Self {
        let mut kinds = Vec::new();
        for &curvature in assumptions.typical_curvatures {
            for &distance in assumptions.typical_distances {
                kinds.push(EngineKind::new(curvature, distance, &assumptions));
            }
        }
        Self { assumptions, kinds }
    }
}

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

pub(super) static GRID: LazyLock<[Cell; CELLS]> = LazyLock::new(|| {
    std::array::from_fn(|cell| Cell {
        curvature: 2f64.powi((cell / LOSSES) as i32 - 4),
        loss: 4f64.powi((cell % LOSSES) as i32 - 4),
    })
});

pub(super) type Weights = [f64; CELLS];

/// Engines whose parameters have some typical curvature, and start some typical distance from their optima.
pub(super) struct EngineKind {
    pub is_tuned: bool,
    known_scale: Weights,
    blind: Weights,
}

impl EngineKind {
    fn new(curvature: f64, distance: f64, assumptions: &Assumptions) -> Self {
        let &Assumptions { distance_spread, badly_set, misleading, .. } = assumptions;
        let usual_curvature = |cell: Cell| bell(cell.curvature, curvature, 1.5);
        let usual = normalised(|cell| usual_curvature(cell) * bell(cell.distance(), distance, distance_spread));
        let far_off = normalised(|cell| usual_curvature(cell) * bell(cell.distance(), 0.4, 1.0));
        let blind = normalised(|cell| bell(cell.loss, curvature * distance * distance, 2.0));
        let known_scale = std::array::from_fn(|cell| {
            (1.0 - badly_set - misleading) * usual[cell] + badly_set * far_off[cell] + misleading * blind[cell]
        });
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
