//! What is known of one parameter before a search's first game, apart from the prior that all parameters share.

use super::cell_fit::Shape;
use super::grid::{self, ROWS, dot, log_normal};

/// The standard deviation of the skew, as a share of the curvature.
const SKEW_SHARE: f64 = 0.8;
/// At another limit, the logarithm of a curvature changes with this standard deviation.
const CURVATURE_CHANGE: f64 = 1.0;
/// The probability that a parameter's effect at one limit says nothing of that at another, as when short searches
/// never reach the depth at which it acts.
const UNRELATED: f64 = 0.2;

#[derive(Clone)]
pub(super) struct Belief {
    /// The value, in the parameter's own units, at which the shapes hold.
    pub centre: f64,
    /// The shape if the curvature is that of each row of the grid. Each cell adds its own variance to the slope's.
    pub shapes: [Shape; ROWS],
    /// The likelihoods are those of earlier games, and share an arbitrary factor.
    pub likelihoods: [f64; ROWS],
    pub likelihood_of_no_effect: f64,
}

impl Belief {
    /// The optimum is expected at `centre`, give or take `distance` scales and what the prior adds.
    pub fn without_games(centre: f64, distance: f64) -> Self {
        let shape =
            Shape { slope_variance: (2.0 * distance).powi(2), skew_variance: SKEW_SHARE.powi(2), ..Shape::default() };
        Self { centre, shapes: [shape; ROWS], likelihoods: [1.0; ROWS], likelihood_of_no_effect: 1.0 }
    }

    /// Keeps roughly how much the parameter matters, and forgets where its optimum is. `plausible` weighs the rows.
    pub fn at_another_limit(&self, origin: f64, plausible: &[f64; ROWS]) -> Self {
        let mean = dot(&self.likelihoods, plausible);
        let blurred = |likelihood: f64| (1.0 - UNRELATED) * likelihood + UNRELATED * mean;
        let likelihoods = std::array::from_fn(|row| {
            let nearby: [f64; ROWS] = log_normal(grid::curvature, grid::curvature(row), CURVATURE_CHANGE);
            blurred(dot(&self.likelihoods, &nearby))
        });
        let likelihood_of_no_effect = blurred(self.likelihood_of_no_effect);
        Self { likelihoods, likelihood_of_no_effect, ..Self::without_games(origin, 0.0) }
    }
}
