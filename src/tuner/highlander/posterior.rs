//! Combines the games with the prior, to give each parameter's expected Elo curve. The cells of the grid, and the
//! classes of engine, are summed over.

use super::belief::Belief;
use super::cell_fit::Shape;
use super::estimate::{EloCurve, ParameterEstimate};
use super::grid::{self, COLUMNS, DISTANCES, Grid, LOSSES, ROWS, add, dot};
use super::grid_fit::{self, GridFit};
use super::interval::PossiblePeak;
use super::prior::{EngineClass, NO_EFFECT, Prior};
use super::regression::RegressionSums;

const MIN_CURVATURE: f64 = 0.001;
/// Classes of engine, and rows, that are less likely than this are not worth the time to sum over.
const NEGLIGIBLE_PROBABILITY: f64 = 1e-7;

pub(super) struct Posterior<'a> {
    prior: &'a Prior,
    fits: Vec<GridFit>,
    /// The probability of each class of engine.
    probabilities: Vec<f64>,
}

impl<'a> Posterior<'a> {
    /// `sums` gives the games of the parameter with an index.
    pub fn new(prior: &'a Prior, estimates: &[ParameterEstimate], sums: impl Fn(usize) -> RegressionSums) -> Self {
        let fit = |(index, estimate)| GridFit::new(prior, estimate, sums(index));
        let fits: Vec<GridFit> = estimates.iter().enumerate().map(fit).collect();
        let log_posterior = |(index, class): (usize, &EngineClass)| {
            class.log_prior + fits.iter().map(|fit| fit.by_class[index].ln()).sum::<f64>()
        };
        let logs: Vec<f64> = prior.classes.iter().enumerate().map(log_posterior).collect();
        let highest = logs.iter().copied().fold(f64::MIN, f64::max);
        let total: f64 = logs.iter().map(|log| (log - highest).exp()).sum();
        Self { prior, fits, probabilities: logs.iter().map(|log| (log - highest).exp() / total).collect() }
    }

    /// The probability that the origin was already tuned, if the prior's classes say that.
    pub fn already_tuned(&self) -> Option<f64> {
        let tuned = self.prior.classes.iter().zip(&self.probabilities).filter(|(class, _)| class.is_tuned);
        (!self.prior.is_of_moves).then(|| tuned.map(|(_, probability)| probability).sum())
    }

    pub fn set_curves(&self, estimates: &mut [ParameterEstimate]) {
        for (estimate, fit) in estimates.iter_mut().zip(&self.fits) {
            let (mut has_effect, mut slope, mut squared_slope, mut mean_curvature) = (0.0, 0.0, 0.0, 0.0);
            estimate.peaks.clear();
            for (row, weights) in self.weights(fit).iter().enumerate() {
                let (probability, curvature) = (dot(weights, &fit.likelihoods[row]), grid::curvature(row));
                if probability * curvature.max(1.0) < NEGLIGIBLE_PROBABILITY {
                    continue;
                }
                let shape = mean_shape(estimate, fit, row, weights);
                (has_effect, mean_curvature) = (has_effect + probability, mean_curvature + probability * curvature);
                slope += probability * curvature * shape.slope;
                squared_slope += probability * curvature.powi(2) * (shape.slope.powi(2) + shape.slope_variance);
                let deviation = estimate.scale.length * shape.slope_variance.sqrt() / 2.0;
                estimate.peaks.push(PossiblePeak {
                    probability,
                    mean: estimate.value_at(shape.slope / 2.0),
                    deviation,
                });
            }
            estimate.curve = EloCurve {
                slope,
                curvature: f64::max(mean_curvature, MIN_CURVATURE),
                slope_error: f64::max(squared_slope - slope * slope, 0.0).sqrt(),
                no_effect: f64::max(1.0 - has_effect, 0.0),
            };
        }
    }

    /// What a later search knows of the parameter with this index, and how likely the other parameters make each row.
    pub fn belief(&self, index: usize, estimate: &ParameterEstimate) -> (Belief, [f64; ROWS]) {
        let (fit, weights) = (&self.fits[index], self.weights(&self.fits[index]));
        let of_rows = weights.each_ref().map(|weights| weights.iter().sum::<f64>());
        let belief = Belief {
            centre: estimate.centre,
            shapes: std::array::from_fn(|row| mean_shape(estimate, fit, row, &weights[row])),
            likelihoods: std::array::from_fn(|row| dot(&weights[row], &fit.likelihoods[row]) / of_rows[row]),
            likelihood_of_no_effect: fit.likelihood_of_no_effect,
        };
        let total: f64 = of_rows.iter().sum();
        (belief, of_rows.map(|weight| weight / total))
    }

    /// The prior of each cell, given all the other parameters. Times the likelihood, it is the cell's probability.
    fn weights(&self, fit: &GridFit) -> Grid<f64> {
        let (mut by_distance, mut losses) = (vec![[0.0; ROWS]; self.prior.distances.len()], [0.0; LOSSES]);
        for ((class, &probability), likelihood) in self.prior.classes.iter().zip(&self.probabilities).zip(&fit.by_class)
        {
            if probability >= NEGLIGIBLE_PROBABILITY {
                let (share, curvatures) = ((1.0 - NO_EFFECT) * probability / likelihood, class.curvatures);
                let known_scale = share * (1.0 - fit.unknown_scale);
                add(&mut by_distance[class.distances], known_scale, &self.prior.curvatures[curvatures].weights);
                add(&mut losses, share * fit.unknown_scale / ROWS as f64, &class.losses);
            }
        }
        std::array::from_fn(|row| {
            let mut weights = [0.0; COLUMNS];
            for (class, rows) in self.prior.distances.iter().zip(&by_distance) {
                add(&mut weights, rows[row], &class.weights);
            }
            weights[DISTANCES..].copy_from_slice(&losses);
            weights
        })
    }
}

/// The shape over all cells of a row.
fn mean_shape(estimate: &ParameterEstimate, fit: &GridFit, row: usize, weights: &[f64; COLUMNS]) -> Shape {
    let (cells, likelihoods) = (grid_fit::cells(estimate, row, &fit.sums), &fit.likelihoods[row]);
    let total = dot(weights, likelihoods);
    let shares: [f64; COLUMNS] = std::array::from_fn(|column| weights[column] * likelihoods[column] / total);
    Shape::of_mixture(shares.iter().zip(&cells).map(|(&share, cell)| (share, cell.shape)))
}
