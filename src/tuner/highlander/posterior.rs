//! From the evidence and the prior to each parameter's expected Elo curve.
//!
//! Within a cell of the grid the slope and the skew are Gaussian and integrate out exactly. The cells, and the kinds of
//! engine, are summed over.

use super::brood::Brood;
use super::evidence::{self, CURVATURE, ELO, Evidence, SKEW, SLOPE};
use super::gene::{Curve, Gene};
use super::prior::{Assumptions, CELLS, Cell, GRID, Prior, Weights};
use crate::tuner::Parameter;

const LEAST_CURVATURE: f64 = 0.001;
/// No cell is ruled out entirely, so that no sum of likelihoods is zero.
const LEAST_LOG_LIKELIHOOD: f64 = -200.0;
/// Kinds of engine that are less likely than this are not worth the time to sum over.
const NEGLIGIBLE_BELIEF: f64 = 1e-7;

/// Refits every gene's curve to the broods, and returns the probability that the anchor was already tuned.
pub(super) fn refit(prior: &Prior, parameters: &[Parameter], genes: &mut [Gene], broods: &[Brood]) -> f64 {
    let fit = |(index, (parameter, gene)): (usize, (&Parameter, &Gene))| {
        let evidence = evidence::gather(broods, index, parameter, gene);
        Fit::new(prior, parameter, &evidence, parameter.offset(gene.anchor, gene.centre))
    };
    let fits: Vec<Fit> = parameters.iter().zip(genes.iter()).enumerate().map(fit).collect();
    let belief = belief_in_kinds(prior, &fits);
    for ((gene, parameter), fit) in genes.iter_mut().zip(parameters).zip(&fits) {
        gene.curve = fit.expected_curve(prior, parameter, &belief);
    }
    prior.kinds.iter().zip(belief).filter(|(kind, _)| kind.is_tuned).map(|(_, belief)| belief).sum()
}

fn belief_in_kinds(prior: &Prior, fits: &[Fit]) -> Vec<f64> {
    let log_likelihood = |kind: usize| fits.iter().map(|fit| fit.by_kind[kind].ln()).sum();
    let logs: Vec<f64> = (0..prior.kinds.len()).map(log_likelihood).collect();
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = logs.iter().map(|log| (log - top).exp()).sum();
    logs.iter().map(|log| (log - top).exp() / total).collect()
}

/// What one cell makes of a parameter's evidence.
#[derive(Clone, Copy)]
struct CellFit {
    /// Relative to a parameter without effect.
    log_likelihood: f64,
    slope: f64,
    slope_variance: f64,
}

impl CellFit {
    /// `anchor` is its offset from the champion, in sizes.
    fn new(Cell { curvature, loss }: Cell, skew_share: f64, sums: &Evidence, anchor: f64) -> Self {
        // What the curvature leaves unexplained, as each of the other terms sees it.
        let residual = |term: usize| sums[term][ELO] - curvature * sums[term][CURVATURE];
        let curvature_fit = curvature * (sums[CURVATURE][ELO] - curvature * sums[CURVATURE][CURVATURE] / 2.0);

        let skew_prior = (skew_share * curvature).powi(2);
        let skew_narrowing = 1.0 + sums[SKEW][SKEW] * skew_prior;
        let skew_variance = skew_prior / skew_narrowing;
        let skew_fit = skew_variance * residual(SKEW).powi(2) / 2.0;

        let precision = (sums[SLOPE][SLOPE] - skew_variance * sums[SLOPE][SKEW].powi(2)).max(0.0);
        let pull = residual(SLOPE) - skew_variance * sums[SLOPE][SKEW] * residual(SKEW);
        let (prior_slope, slope_prior) = (2.0 * curvature * anchor, 4.0 * curvature * loss);
        let surprise = pull - precision * prior_slope;
        let slope_narrowing = 1.0 + precision * slope_prior;
        let slope_variance = slope_prior / slope_narrowing;
        let slope_fit = prior_slope * (pull - precision * prior_slope / 2.0) + slope_variance * surprise.powi(2) / 2.0;

        Self {
            log_likelihood: curvature_fit + skew_fit + slope_fit - (skew_narrowing * slope_narrowing).ln() / 2.0,
            slope: prior_slope + surprise * slope_variance,
            slope_variance,
        }
    }
}

/// What the whole grid makes of a parameter's evidence. The likelihoods share an arbitrary factor.
struct Fit {
    cells: Vec<CellFit>,
    likelihoods: Vec<f64>,
    by_kind: Vec<f64>,
}

impl Fit {
    fn new(prior: &Prior, parameter: &Parameter, evidence: &Evidence, anchor: f64) -> Self {
        let Assumptions { inert, skew, .. } = prior.assumptions;
        let cells: Vec<CellFit> = GRID.iter().map(|&cell| CellFit::new(cell, skew, evidence, anchor)).collect();
        let top = cells.iter().map(|cell| cell.log_likelihood).fold(0.0, f64::max);
        let likelihood = |cell: &CellFit| (1.0 - inert) * (cell.log_likelihood - top).max(LEAST_LOG_LIKELIHOOD).exp();
        let likelihoods: Vec<f64> = cells.iter().map(likelihood).collect();
        let under = |weights: &Weights| {
            weights.iter().zip(&likelihoods).map(|(weight, likelihood)| weight * likelihood).sum::<f64>()
        };
        let by_kind = prior.kinds.iter().map(|kind| inert * (-top).exp() + under(kind.weights(parameter))).collect();
        Self { cells, likelihoods, by_kind }
    }

    fn expected_curve(&self, prior: &Prior, parameter: &Parameter, belief: &[f64]) -> Curve {
        let mut mixture = [0.0; CELLS];
        for ((kind, belief), fit) in prior.kinds.iter().zip(belief).zip(&self.by_kind) {
            if *belief < NEGLIGIBLE_BELIEF {
                continue;
            }
            let share = belief / fit;
            mixture.iter_mut().zip(kind.weights(parameter)).for_each(|(sum, weight)| *sum += share * weight);
        }
        let (mut live, mut slope, mut squared_slope, mut curvature) = (0.0, 0.0, 0.0, 0.0);
        for (index, (fit, cell)) in self.cells.iter().zip(GRID.iter()).enumerate() {
            let probability = mixture[index] * self.likelihoods[index];
            live += probability;
            slope += probability * fit.slope;
            squared_slope += probability * (fit.slope * fit.slope + fit.slope_variance);
            curvature += probability * cell.curvature;
        }
        Curve {
            slope,
            curvature: curvature.max(LEAST_CURVATURE),
            doubt: (squared_slope - slope * slope).max(0.0).sqrt(),
            inert: (1.0 - live).max(0.0),
        }
    }
}
