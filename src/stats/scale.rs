//! Conversions between scores, Elo and probabilities.

use std::f64::consts::{LN_10, SQRT_2};

/// The half-width of a 95% interval, in standard errors.
pub const Z_95: f64 = 1.959_963_984_540_054;
/// Logistic Elo in one unit of log-odds.
pub const ELO_PER_LOG_ODDS: f64 = 400.0 / LN_10;
/// Normalized Elo of a lead of one standard deviation per game.
pub const NELO_PER_DEVIATION: f64 = 800.0 / LN_10;

/// The expected score of a player who is `elo` ahead.
pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + (-elo / ELO_PER_LOG_ODDS).exp())
}

/// The Elo lead of a player who takes `won` points for every `lost` that the opponent takes.
pub fn elo_of_points(won: f64, lost: f64) -> f64 {
    ELO_PER_LOG_ODDS * (won / lost).ln()
}

/// The standard normal distribution function.
pub fn normal_cdf(deviations: f64) -> f64 {
    statrs::function::erf::erfc(-deviations / SQRT_2) / 2.0
}
