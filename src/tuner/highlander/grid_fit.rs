//! The fit of one parameter's games under all cells of the grid, and so under each class of engine.

use super::belief::Belief;
use super::cell_fit::{CellFit, Shape};
use super::estimate::ParameterEstimate;
use super::grid::{self, DISTANCES, Grid, LOSSES, ROWS, VARIANCES, add, dot};
use super::prior::{EngineClass, MISLEADING_START, NO_EFFECT, Prior};
use super::regression::RegressionSums;

/// No cell is ruled out entirely, so that no sum of likelihoods is zero.
const MIN_LOG_LIKELIHOOD: f64 = -200.0;

/// The likelihoods share an arbitrary factor.
pub(super) struct GridFit {
    pub sums: RegressionSums,
    pub likelihoods: Box<Grid<f64>>,
    pub likelihood_of_no_effect: f64,
    /// The probability that the scale is unknown.
    pub unknown_scale: f64,
    pub by_class: Vec<f64>,
}

/// The fits of one row's cells.
pub(super) fn cells(estimate: &ParameterEstimate, row: usize, sums: &RegressionSums) -> [CellFit; grid::COLUMNS] {
    let known = estimate.belief.shapes[row];
    let slope = known.slope + 2.0 * estimate.offset(estimate.belief.centre);
    VARIANCES[row].map(|variance| {
        let prior = Shape { slope, slope_variance: known.slope_variance + 4.0 * variance, ..known };
        CellFit::new(grid::curvature(row), prior, sums)
    })
}

impl GridFit {
    pub fn new(prior: &Prior, estimate: &ParameterEstimate, sums: RegressionSums) -> Self {
        let Belief { likelihoods: earlier, likelihood_of_no_effect, .. } = &estimate.belief;
        let terms: Grid<_> = std::array::from_fn(|row| {
            let earlier = earlier[row].ln();
            cells(estimate, row, &sums).map(|cell| (earlier + cell.exponent, cell.shrinkage))
        });
        let without_effect = likelihood_of_no_effect.ln();
        let highest = terms.iter().flatten().map(|&(exponent, _)| exponent).fold(without_effect, f64::max);
        let scaled = |exponent: f64| (exponent - highest).max(MIN_LOG_LIKELIHOOD).exp();
        let likelihoods = terms.map(|row| row.map(|(exponent, shrinkage)| scaled(exponent) / shrinkage.sqrt()));
        let fit = Self {
            sums,
            likelihoods: Box::new(likelihoods),
            likelihood_of_no_effect: scaled(without_effect),
            unknown_scale: if estimate.scale.starts_at_zero { 1.0 } else { MISLEADING_START },
            by_class: Vec::new(),
        };
        Self { by_class: fit.class_likelihoods(prior), ..fit }
    }

    fn class_likelihoods(&self, prior: &Prior) -> Vec<f64> {
        let under = |weights: &[f64]| self.likelihoods.each_ref().map(|row| dot(row, weights));
        let by_distance: Vec<[f64; ROWS]> = prior.distances.iter().map(|class| under(&class.weights)).collect();
        let mut by_loss = [0.0; LOSSES];
        self.likelihoods.iter().for_each(|row| add(&mut by_loss, 1.0 / ROWS as f64, &row[DISTANCES..]));
        let likelihood = |class: &EngineClass| {
            let known = dot(&by_distance[class.distances], &prior.curvatures[class.curvatures].weights);
            let with_effect = (1.0 - self.unknown_scale) * known + self.unknown_scale * dot(&by_loss, &class.losses);
            NO_EFFECT * self.likelihood_of_no_effect + (1.0 - NO_EFFECT) * with_effect
        };
        prior.classes.iter().map(likelihood).collect()
    }
}
