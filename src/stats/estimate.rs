//! Elo, normalized Elo and the likelihood of superiority, from raw counts.

use serde::{Deserialize, Serialize};

use super::figures::{elo_text, interval_text};
use super::scale::{ELO_PER_LOG_ODDS, NELO_PER_DEVIATION, Z_95, elo_of_points, normal_cdf};
use super::{Bound, Counts, percent_text};

/// How much stronger the first player is. Errors are half-widths of 95% intervals.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Estimate {
    pub elo: Option<f64>,
    pub elo_error: Option<f64>,
    pub nelo: Option<f64>,
    pub nelo_error: Option<f64>,
    /// The likelihood of superiority, from 0 to 1.
    pub los: Option<f64>,
    /// Text shows this in place of `elo` when one side won every game.
    #[serde(skip)]
    pub bound: Option<Bound>,
}

impl Estimate {
    pub fn of(counts: Counts) -> Self {
        let Some(Moments { games, score, conceded, deviation }) = Moments::of(counts) else {
            return Self::default();
        };
        if score == 0.0 || conceded == 0.0 {
            let bound = if conceded == 0.0 {
                Bound::Above(elo_of_points(games - 0.5, 0.5))
            } else {
                Bound::Below(elo_of_points(0.5, games - 0.5))
            };
            return Self { bound: Some(bound), ..Self::default() };
        }
        let elo = Some(elo_of_points(score, conceded));
        let Some(deviation) = deviation else {
            return Self { elo, ..Self::default() };
        };
        let lead = (score - conceded) / 2.0;
        let standard_error = deviation / games.sqrt();
        let margin = Z_95 * standard_error;
        // Half of Elo(score + margin) - Elo(score - margin), in a form that survives a tiny margin.
        let elo_error = ELO_PER_LOG_ODDS * ((margin / score).atanh() + (margin / conceded).atanh());
        Self {
            elo,
            elo_error: (margin < score.min(conceded)).then_some(elo_error),
            nelo: Some(NELO_PER_DEVIATION * lead / deviation),
            nelo_error: Some(Z_95 * NELO_PER_DEVIATION / games.sqrt()),
            los: Some(normal_cdf(lead / standard_error)),
            bound: None,
        }
    }

    pub fn elo_text(&self) -> String {
        elo_text(self.elo, self.elo_error, self.bound)
    }

    pub fn nelo_text(&self) -> String {
        interval_text(self.nelo, self.nelo_error)
    }

    pub fn los_text(&self) -> String {
        percent_text(self.los)
    }
}

/// The mean and spread of the score per game.
pub(super) struct Moments {
    pub games: f64,
    pub score: f64,
    /// One minus `score`, summed on its own so that a nearly perfect score does not round to a perfect one.
    pub conceded: f64,
    /// The standard deviation, scaled to one game; `None` if every sample was the same.
    pub deviation: Option<f64>,
}

impl Moments {
    pub fn of(counts: Counts) -> Option<Self> {
        let samples: f64 = counts.cells().map(|(_, count)| count as f64).sum();
        if samples == 0.0 {
            return None;
        }
        let mean = |of: &dyn Fn(f64) -> f64| {
            counts.cells().map(|(value, count)| count as f64 * of(value)).sum::<f64>() / samples
        };
        let score = mean(&|value| value);
        let variance = mean(&|value| (value - score).powi(2));
        let games_per_sample = f64::from(counts.games_per_sample());
        Some(Self {
            games: games_per_sample * samples,
            score,
            conceded: mean(&|value| 1.0 - value),
            deviation: (counts.occupied_cells() > 1).then(|| (games_per_sample * variance).sqrt()),
        })
    }
}
