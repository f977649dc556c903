//! A normal distribution of steps that learns its size and its shape, by the rules of the active (1+1)-CMA-ES:
//! the size follows the rate of success, and the shape stretches along the path of successes and shrinks along bad steps.

use nalgebra::{DMatrix, DMatrixView, DVector};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

/// The size holds still when this share of the offspring beat their parent.
const TARGET_SUCCESS: f64 = 0.2;
/// No coordinate's standard deviation exceeds this, which is a factor of seven in its value.
const WIDEST: f64 = 2.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Mutation {
    pub size: f64,
    /// A square root of the covariance, by columns. A step is `size · shape · z` for a standard normal `z`.
    shape: Vec<f64>,
    /// A fading sum of the successful steps, each divided by its size.
    path: Vec<f64>,
}

impl Mutation {
    /// Uncorrelated, with these standard deviations.
    pub fn new(widths: DVector<f64>) -> Self {
        Self { size: 1.0, shape: DMatrix::from_diagonal(&widths).data.into(), path: vec![0.0; widths.len()] }
    }

    fn shape(&self) -> DMatrixView<'_, f64> {
        DMatrixView::from_slice(&self.shape, self.path.len(), self.path.len())
    }

    fn dimensions(&self) -> f64 {
        self.path.len() as f64
    }

    /// The matrix that turns a white step, which is standard normal, into a real one.
    pub fn spread(&self) -> DMatrix<f64> {
        self.shape() * self.size
    }

    pub fn draw(&self, rng: &mut impl Rng) -> DVector<f64> {
        self.shape() * DVector::from_fn(self.path.len(), |_, _| self.size * rng.sample::<f64, _>(StandardNormal))
    }

    /// The largest standard deviation of any coordinate.
    pub fn width(&self) -> f64 {
        self.size * self.shape().row_iter().map(|row| row.norm()).fold(0.0, f64::max)
    }

    /// The `lag` offspring in flight were bred before this change, so it is damped lest the size overshoot.
    pub fn resize(&mut self, is_success: bool, lag: f64) {
        let damping = 1.0 + 0.5 * self.dimensions() + 0.1 * lag;
        self.size *= ((f64::from(is_success) - TARGET_SUCCESS) / (1.0 - TARGET_SUCCESS) / damping).exp();
        self.rebalance();
    }

    /// Learns from a successful step, which is given in units of the size that it was drawn with.
    pub fn encourage(&mut self, step: DVector<f64>) {
        let n = self.dimensions();
        let Some(length) = self.whiten(&step).map(|white| white.norm()) else { return };
        // Rounding, and the model's guesses, make steps that the distribution would never have drawn.
        let step = step * ((n.sqrt() + 2.0) / length).min(1.0);
        let (fading, rate) = (2.0 / (n + 2.0), 2.0 / (n * n + 6.0));
        let path = DVector::from_column_slice(&self.path) * (1.0 - fading) + step * (fading * (2.0 - fading)).sqrt();
        if let Some(white) = self.whiten(&path) {
            self.blend(&path, &white, rate);
        }
        self.path = path.data.into();
    }

    /// Learns from a step that was unusually bad.
    pub fn discourage(&mut self, step: DVector<f64>) {
        let Some(white) = self.whiten(&step) else { return };
        // The second limit keeps the variance along the step above half of what it was.
        let rate = (0.4 / (self.dimensions().powf(1.6) + 1.0)).min(0.5 / white.norm_squared());
        self.blend(&step, &white, -rate);
    }

    /// Stretches the distribution by `factors` along the columns of `axes`, which are orthonormal among white steps.
    pub fn stretch(&mut self, axes: &DMatrix<f64>, factors: &DVector<f64>) {
        self.adopt(self.shape() * axes * DMatrix::from_diagonal(factors) * axes.transpose());
    }

    fn whiten(&self, step: &DVector<f64>) -> Option<DVector<f64>> {
        self.shape().lu().solve(step).filter(|white| white.norm_squared().is_normal())
    }

    /// Makes the covariance `(1 - rate) · C + rate · step · stepᵀ`.
    fn blend(&mut self, step: &DVector<f64>, white: &DVector<f64>, rate: f64) {
        let (kept, squared) = (1.0 - rate, white.norm_squared());
        let along = ((1.0 + rate / kept * squared).sqrt() - 1.0) / squared;
        self.adopt((self.shape() + step * white.transpose() * along) * kept.sqrt());
    }

    fn adopt(&mut self, shape: DMatrix<f64>) {
        if shape.norm_squared().is_normal() {
            self.shape = shape.data.into();
        }
    }

    /// Reins in each coordinate on its own, so that one without effect cannot hold the others back.
    fn rebalance(&mut self) {
        let mut shape = self.shape().into_owned();
        for (mut row, along_path) in shape.row_iter_mut().zip(&mut self.path) {
            let restraint = (WIDEST / (self.size * row.norm())).min(1.0);
            row *= restraint;
            *along_path *= restraint;
        }
        self.adopt(shape);
    }
}
