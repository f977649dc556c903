//! The statistics against independently computed values, and against counts chosen to break them.

mod estimates;
mod properties;
mod ratings;
mod sequential;

use super::{Counts, Model, Sprt, Wdl};

fn sprt(elo0: f64, elo1: f64, model: Model) -> Sprt {
    Sprt::new(elo0, elo1, 0.05, 0.05, model).unwrap()
}

fn games(wins: u64, draws: u64, losses: u64) -> Counts {
    Counts::Games(Wdl { wins, draws, losses })
}

#[track_caller]
fn assert_near(actual: impl Into<Option<f64>>, expected: f64, tolerance: f64) {
    let actual = actual.into().expect("the figure is defined");
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
