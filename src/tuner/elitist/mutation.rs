//! A normal distribution of steps that learns its size and its shape, by the rules of the active (1+1)-CMA-ES.
//!
//! The size follows the rate of success. The shape stretches along the path of successes and shrinks along bad steps.

use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// The size holds still when this share of the offspring beat their parent.
const TARGET_SUCCESS: f64 = 0.2;
/// No coordinate's standard deviation exceeds this, which is a factor of seven in its value.
const MAX_WIDTH: f64 = 2.0;

pub(super) struct MutationDistribution {
    pub size: f64,
    /// A square root of the covariance. A step is `size · shape · z` for a standard normal `z`.
    shape: DMatrix<f64>,
    /// The evolution path: a decaying sum of the successful steps, each divided by its size.
    path: DVector<f64>,
}

impl MutationDistribution {
    /// An uncorrelated distribution with these standard deviations.
    pub fn new(widths: DVector<f64>) -> Self {
        Self { size: 1.0, shape: DMatrix::from_diagonal(&widths), path: DVector::zeros(widths.len()) }
    }

    fn dimensions(&self) -> f64 {
        self.path.len() as f64
    }

    /// The matrix that turns a whitened step, which is standard normal, into a real one.
    pub fn unwhitener(&self) -> DMatrix<f64> {
        &self.shape * self.size
    }

    pub fn draw(&self, rng: &mut impl Rng) -> DVector<f64> {
        &self.shape * DVector::from_fn(self.path.len(), |_, _| self.size * rng.sample::<f64, _>(StandardNormal))
    }

    /// The largest standard deviation of any coordinate.
    pub fn width(&self) -> f64 {
        self.size * self.shape.row_iter().map(|row| row.norm()).fold(0.0, f64::max)
    }

    /// The `lag` offspring in flight were drawn before this change, so it is damped to keep the size from overshooting.
    pub fn resize(&mut self, is_success: bool, lag: f64) {
        let damping = 1.0 + 0.5 * self.dimensions() + 0.1 * lag;
        self.size *= ((f64::from(is_success) - TARGET_SUCCESS) / (1.0 - TARGET_SUCCESS) / damping).exp();
        self.limit_widths();
    }

    /// Learns from a successful step, which is given in units of the size that it was drawn with.
    pub fn learn_from_success(&mut self, step: DVector<f64>) {
        let n = self.dimensions();
        let Some(length) = self.whiten(&step).map(|whitened| whitened.norm()) else { return };
        // Rounding, and the model's predictions, make steps that the distribution would never have drawn.
        let step = step * ((n.sqrt() + 2.0) / length).min(1.0);
        let (decay, rate) = (2.0 / (n + 2.0), 2.0 / (n * n + 6.0));
        let path = &self.path * (1.0 - decay) + step * (decay * (2.0 - decay)).sqrt();
        if let Some(whitened) = self.whiten(&path) {
            self.rank_one_update(&path, &whitened, rate);
        }
        self.path = path;
    }

    /// Learns from a step that was unusually bad.
    pub fn learn_from_failure(&mut self, step: DVector<f64>) {
        let Some(whitened) = self.whiten(&step) else { return };
        // The second limit keeps the variance along the step above half of what it was.
        let rate = (0.4 / (self.dimensions().powf(1.6) + 1.0)).min(0.5 / whitened.norm_squared());
        self.rank_one_update(&step, &whitened, -rate);
    }

    /// Stretches the distribution by `factors` along the columns of `axes`, which are orthonormal among whitened steps.
    pub fn stretch(&mut self, axes: &DMatrix<f64>, factors: &DVector<f64>) {
        self.set_shape(&self.shape * axes * DMatrix::from_diagonal(factors) * axes.transpose());
    }

    fn whiten(&self, step: &DVector<f64>) -> Option<DVector<f64>> {
        self.shape.clone().lu().solve(step).filter(|whitened| whitened.norm_squared().is_normal())
    }

    /// Makes the covariance `(1 - rate) · C + rate · step · stepᵀ`.
    fn rank_one_update(&mut self, step: &DVector<f64>, whitened: &DVector<f64>, rate: f64) {
        let (kept, squared) = (1.0 - rate, whitened.norm_squared());
        let along = ((1.0 + rate / kept * squared).sqrt() - 1.0) / squared;
        self.set_shape((&self.shape + step * whitened.transpose() * along) * kept.sqrt());
    }

    fn set_shape(&mut self, shape: DMatrix<f64>) {
        if shape.norm_squared().is_normal() {
            self.shape = shape;
        }
    }

    /// Limits each coordinate's width separately, so that one without effect cannot hold the others back.
    fn limit_widths(&mut self) {
        let mut shape = self.shape.clone();
        for (mut row, along_path) in shape.row_iter_mut().zip(&mut self.path) {
            let factor = (MAX_WIDTH / (self.size * row.norm())).min(1.0);
            row *= factor;
            *along_path *= factor;
        }
        self.set_shape(shape);
    }
}
