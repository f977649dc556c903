//! Combines the regression with the prior, to give each parameter's expected Elo curve.
//!
//! Within a cell of the grid the slope and the skew are Gaussian and integrate out exactly. The cells, and the classes
//! of engine, are summed over.

use super::estimate::{EloCurve, ParameterEstimate};
use super::offspring::OffspringDistribution;
use super::prior::{Assumptions, CELLS, GRID, GridCell, Prior, Weights};
use super::regression::{self, CURVATURE, ELO, RegressionSums, SKEW, SLOPE};
use crate::tuner::scale::Scale;

const MIN_CURVATURE: f64 = 0.001;
/// No cell is ruled out entirely, so that no sum of likelihoods is zero.
const MIN_LOG_LIKELIHOOD: f64 = -200.0;
/// Classes of engine that are less likely than this are not worth the time to sum over.
const NEGLIGIBLE_PROBABILITY: f64 = 1e-7;

/// Refits every parameter's curve to all generations, and returns the probability that the origin was already tuned.
pub(super) fn refit(prior: &Prior, estimates: &mut [ParameterEstimate], generations: &[OffspringDistribution]) -> f64 {
    let fit = |(index, estimate): (usize, &ParameterEstimate)| {
        let sums = regression::sums(generations, index, estimate);
        GridFit::new(prior, estimate.scale, &sums, estimate.offset(estimate.origin))
    };
    let fits: Vec<GridFit> = estimates.iter().enumerate().map(fit).collect();
    let posterior = class_probabilities(prior, &fits);
    for (estimate, fit) in estimates.iter_mut().zip(&fits) {
        estimate.curve = fit.expected_curve(prior, estimate.scale, &posterior);
    }
    prior.classes.iter().zip(posterior).filter(|(class, _)| class.is_tuned).map(|(_, posterior)| posterior).sum()
}

/// The posterior probability of each class of engine.
fn class_probabilities(prior: &Prior, fits: &[GridFit]) -> Vec<f64> {
    let log_likelihood = |class: usize| fits.iter().map(|fit| fit.by_class[class].ln()).sum();
    let logs: Vec<f64> = (0..prior.classes.len()).map(log_likelihood).collect();
    let highest = logs.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = logs.iter().map(|log| (log - highest).exp()).sum();
    logs.iter().map(|log| (log - highest).exp() / total).collect()
}

/// The fit of one parameter under the hypothesis of one cell.
#[derive(Clone, Copy)]
struct CellFit {
    /// The likelihood is relative to that of a parameter without effect.
    log_likelihood: f64,
    slope: f64,
    slope_variance: f64,
}

impl CellFit {
    /// `origin` is the offset of the search's origin from the champion, in scales.
    fn new(GridCell { curvature, loss }: GridCell, skew_share: f64, sums: &RegressionSums, origin: f64) -> Self {
        // This is the Elo that the curvature leaves unexplained, projected on another term.
        let residual = |term: usize| sums[term][ELO] - curvature * sums[term][CURVATURE];
        let curvature_fit = curvature * (sums[CURVATURE][ELO] - curvature * sums[CURVATURE][CURVATURE] / 2.0);

        let skew_prior_variance = (skew_share * curvature).powi(2);
        let skew_shrinkage = 1.0 + sums[SKEW][SKEW] * skew_prior_variance;
        let skew_variance = skew_prior_variance / skew_shrinkage;
        let skew_fit = skew_variance * residual(SKEW).powi(2) / 2.0;

        let precision = (sums[SLOPE][SLOPE] - skew_variance * sums[SLOPE][SKEW].powi(2)).max(0.0);
        let weighted_slope = residual(SLOPE) - skew_variance * sums[SLOPE][SKEW] * residual(SKEW);
        let (prior_slope, prior_variance) = (2.0 * curvature * origin, 4.0 * curvature * loss);
        let innovation = weighted_slope - precision * prior_slope;
        let slope_shrinkage = 1.0 + precision * prior_variance;
        let slope_variance = prior_variance / slope_shrinkage;
        let slope_fit =
            prior_slope * (weighted_slope - precision * prior_slope / 2.0) + slope_variance * innovation.powi(2) / 2.0;

        Self {
            log_likelihood: curvature_fit + skew_fit + slope_fit - (skew_shrinkage * slope_shrinkage).ln() / 2.0,
            slope: prior_slope + innovation * slope_variance,
            slope_variance,
        }
    }
}

/// The fits of one parameter under all cells. The likelihoods share an arbitrary factor.
struct GridFit {
    cells: Vec<CellFit>,
    likelihoods: Vec<f64>,
    by_class: Vec<f64>,
}

impl GridFit {
    fn new(prior: &Prior, scale: Scale, sums: &RegressionSums, origin: f64) -> Self {
        let Assumptions { no_effect, skew, .. } = prior.assumptions;
        let cells: Vec<CellFit> = GRID.iter().map(|&cell| CellFit::new(cell, skew, sums, origin)).collect();
        let highest = cells.iter().map(|cell| cell.log_likelihood).fold(0.0, f64::max);
        let likelihood =
            |cell: &CellFit| (1.0 - no_effect) * (cell.log_likelihood - highest).max(MIN_LOG_LIKELIHOOD).exp();
        let likelihoods: Vec<f64> = cells.iter().map(likelihood).collect();
        let under = |weights: &Weights| {
            weights.iter().zip(&likelihoods).map(|(weight, likelihood)| weight * likelihood).sum::<f64>()
        };
        let by_class =
            prior.classes.iter().map(|class| no_effect * (-highest).exp() + under(class.weights(scale))).collect();
        Self { cells, likelihoods, by_class }
    }

    fn expected_curve(&self, prior: &Prior, scale: Scale, posterior: &[f64]) -> EloCurve {
        let mut mixture = [0.0; CELLS];
        for ((class, posterior), fit) in prior.classes.iter().zip(posterior).zip(&self.by_class) {
            if *posterior < NEGLIGIBLE_PROBABILITY {
                continue;
            }
            let share = posterior / fit;
            mixture.iter_mut().zip(class.weights(scale)).for_each(|(sum, weight)| *sum += share * weight);
        }
        let (mut has_effect, mut slope, mut squared_slope, mut curvature) = (0.0, 0.0, 0.0, 0.0);
        for (index, (fit, cell)) in self.cells.iter().zip(GRID.iter()).enumerate() {
            let probability = mixture[index] * self.likelihoods[index];
            has_effect += probability;
            slope += probability * fit.slope;
            squared_slope += probability * (fit.slope * fit.slope + fit.slope_variance);
            curvature += probability * cell.curvature;
        }
        EloCurve {
            slope,
            curvature: curvature.max(MIN_CURVATURE),
            slope_error: (squared_slope - slope * slope).max(0.0).sqrt(),
            no_effect: (1.0 - has_effect).max(0.0),
        }
    }
}
