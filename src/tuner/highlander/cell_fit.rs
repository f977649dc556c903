//! The fit of one parameter's games under the hypothesis of one cell of the grid. The slope and the skew are jointly
//! Gaussian there, and integrate out exactly.

use super::regression::{CURVATURE, ELO, RegressionSums, SKEW, SLOPE};

/// What is known of the slope and the skew, each divided by the curvature. So the slope is twice the peak's offset.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    pub slope: f64,
    pub skew: f64,
    pub slope_variance: f64,
    pub skew_variance: f64,
    pub covariance: f64,
}

#[derive(Clone, Copy)]
pub(super) struct CellFit {
    /// The likelihood is `exp(exponent) / √shrinkage`, relative to that of a parameter without effect.
    pub exponent: f64,
    pub shrinkage: f64,
    pub shape: Shape,
}

impl CellFit {
    pub fn new(curvature: f64, prior: Shape, sums: &RegressionSums) -> Self {
        let precision = |one: usize, other: usize| curvature * curvature * sums[one][other];
        let [of_slope, of_skew, of_both] = [precision(SLOPE, SLOPE), precision(SKEW, SKEW), precision(SLOPE, SKEW)];
        // This is the Elo that the curvature leaves unexplained, projected on another term.
        let evidence = |term: usize| curvature * (sums[term][ELO] - curvature * sums[term][CURVATURE]);
        let slope_surprise = evidence(SLOPE) - of_slope * prior.slope - of_both * prior.skew;
        let skew_surprise = evidence(SKEW) - of_both * prior.slope - of_skew * prior.skew;
        let curvature_fit = curvature * (sums[CURVATURE][ELO] - curvature * sums[CURVATURE][CURVATURE] / 2.0);
        let prior_fit =
            prior.slope * (evidence(SLOPE) + slope_surprise) + prior.skew * (evidence(SKEW) + skew_surprise);

        // The skew is a multiple of the slope, plus a rest that is independent of it. Integrating out first that rest
        // and then the slope stays accurate even where the games cannot tell the two apart.
        let multiple = prior.covariance / prior.slope_variance;
        let rest_variance = (prior.skew_variance - multiple * prior.covariance).max(0.0);
        let rest_shrinkage = 1.0 + of_skew * rest_variance;
        let (rest_variance, overlap) = (rest_variance / rest_shrinkage, of_both + multiple * of_skew);
        let precision = (of_slope + multiple * (of_both + overlap) - rest_variance * overlap * overlap).max(0.0);
        let surprise = slope_surprise + (multiple - rest_variance * overlap) * skew_surprise;
        let slope_shrinkage = 1.0 + precision * prior.slope_variance;
        let slope_variance = prior.slope_variance / slope_shrinkage;

        let (slope_change, multiple) = (slope_variance * surprise, multiple - rest_variance * overlap);
        let shape = Shape {
            slope: prior.slope + slope_change,
            skew: prior.skew + rest_variance * skew_surprise + multiple * slope_change,
            slope_variance,
            skew_variance: rest_variance + multiple * multiple * slope_variance,
            covariance: multiple * slope_variance,
        };
        let exponent =
            curvature_fit + (prior_fit + rest_variance * skew_surprise.powi(2) + slope_change * surprise) / 2.0;
        Self { exponent, shrinkage: rest_shrinkage * slope_shrinkage, shape }
    }
}

impl Shape {
    /// The Gaussian with the mean and the covariance of a mixture, whose weights sum to 1.
    pub fn of_mixture(parts: impl Iterator<Item = (f64, Self)> + Clone) -> Self {
        let mean = |term: &dyn Fn(Self) -> f64| parts.clone().map(|(weight, it)| weight * term(it)).sum();
        let (slope, skew): (f64, f64) = (mean(&|it| it.slope), mean(&|it| it.skew));
        Self {
            slope,
            skew,
            slope_variance: mean(&|it| it.slope_variance + (it.slope - slope).powi(2)),
            skew_variance: mean(&|it| it.skew_variance + (it.skew - skew).powi(2)),
            covariance: mean(&|it| it.covariance + (it.slope - slope) * (it.skew - skew)),
        }
    }
}
