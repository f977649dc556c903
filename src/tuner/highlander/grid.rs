//! The grid of hypotheses about one parameter. A row is a curvature, and a column says how far away the optimum is.

use std::sync::LazyLock;

pub(super) const ROWS: usize = 28;
/// The first columns are distances in scales, for a parameter whose scale is known.
pub(super) const DISTANCES: usize = 16;
/// The other columns are losses of Elo, which say as much without a scale.
pub(super) const LOSSES: usize = 10;
pub(super) const COLUMNS: usize = DISTANCES + LOSSES;

pub(super) type Grid<T> = [[T; COLUMNS]; ROWS];

/// The Elo that is lost one scale away from the optimum.
pub(super) fn curvature(row: usize) -> f64 {
    f64::from(1 << row) / 16.0
}

/// The standard deviation of the optimum, in scales.
pub(super) fn distance(index: usize) -> f64 {
    2f64.powf((index as f64 - 13.0) / 2.0)
}

/// The Elo that the parameter is expected to lose.
pub(super) fn loss(index: usize) -> f64 {
    4f64.powi(index as i32 - 4)
}

/// The variance of the optimum in each cell, in squared scales.
pub(super) static VARIANCES: LazyLock<Grid<f64>> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        std::array::from_fn(|column| match column.checked_sub(DISTANCES) {
            None => distance(column).powi(2),
            Some(index) => loss(index) / curvature(row),
        })
    })
});

/// Weights that sum to 1, by a Gaussian density of the logarithm of each index's value.
pub(super) fn log_normal<const N: usize>(value: fn(usize) -> f64, centre: f64, spread: f64) -> [f64; N] {
    let weights = std::array::from_fn(|index| (-((value(index) / centre).ln() / spread).powi(2) / 2.0).exp());
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

pub(super) fn add(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}
