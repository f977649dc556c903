//! The log-likelihood ratio of the generalized SPRT, as fishtest defines it.
//!
//! Each hypothesis is represented by the distribution of results that satisfies it and makes the counts most likely.
//! This runs after every pair, so it allocates nothing and finds its roots by Newton's method.

use std::array;

use super::scale::{NELO_PER_DEVIATION, elo_of_points, expected_score};
use super::{Counts, Model, Sprt, Wdl};

/// The count given to an empty cell, so that no result is impossible.
const EMPTY_CELL_COUNT: f64 = 0.001;
/// The cap and the tolerance of the normalized fit are fishtest's: on nearly degenerate counts they decide its value.
const MAX_NORMALIZED_ROUNDS: usize = 10;
const NORMALIZED_TOLERANCE: f64 = 1e-9;
const MAX_NEWTON_STEPS: usize = 100;
/// Convergence is quadratic, so a relative step this small leaves an error below rounding.
const NEWTON_TOLERANCE: f64 = 1e-9;

impl Sprt {
    /// The log-likelihood ratio of H1 to H0: always finite, and 0 without samples.
    pub fn llr(&self, counts: Counts) -> f64 {
        match self.model.usable_counts(counts) {
            _ if counts.samples() == 0 => 0.0,
            Counts::Pairs(pairs) => llr_of_cells(self, counts, regularised(pairs)),
            Counts::Games(games) => llr_of_cells(self, counts, regularised([games.losses, games.draws, games.wins])),
        }
    }
}

/// The score per game of a player who is `elo` ahead in BayesElo, at the rate of draws that `games` show.
pub(super) fn bayesian_score(elo: f64, games: Wdl) -> f64 {
    let [losses, draws, wins] = regularised([games.losses, games.draws, games.wins]);
    let draw_elo = elo_of_points((wins + draws) * (losses + draws), losses * wins) / 2.0;
    0.5 + (expected_score(elo - draw_elo) - expected_score(-elo - draw_elo)) / 2.0
}

fn regularised<const CELLS: usize>(counts: [u64; CELLS]) -> [f64; CELLS] {
    counts.map(|count| if count == 0 { EMPTY_CELL_COUNT } else { count as f64 })
}

fn llr_of_cells<const CELLS: usize>(sprt: &Sprt, counts: Counts, cells: [f64; CELLS]) -> f64 {
    let total: f64 = cells.iter().sum();
    let observed = cells.map(|count| count / total);
    let [null, alternative] = [sprt.elo0, sprt.elo1].map(|elo| match sprt.model {
        Model::Normalized => {
            fit_normalized(&observed, f64::from(counts.games_per_sample()).sqrt() * elo / NELO_PER_DEVIATION)
        }
        Model::Logistic => fit_score(&observed, expected_score(elo)),
        Model::Bayesian => fit_score(&observed, bayesian_score(elo, counts.as_games())),
    });
    (0..CELLS).map(|cell| cells[cell] * (alternative[cell] / null[cell]).ln()).sum()
}

/// Each cell's score per game.
fn scores<const CELLS: usize>() -> [f64; CELLS] {
    array::from_fn(|cell| cell as f64 / (CELLS - 1) as f64)
}

/// The likeliest distribution whose mean is `target`.
fn fit_score<const CELLS: usize>(observed: &[f64; CELLS], target: f64) -> [f64; CELLS] {
    tilt(observed, scores().map(|score| score - target)).unwrap_or(*observed)
}

/// The likeliest distribution whose mean lies `lead` standard deviations above one half.
fn fit_normalized<const CELLS: usize>(observed: &[f64; CELLS], lead: f64) -> [f64; CELLS] {
    let scores = scores::<CELLS>();
    let mut fit = [1.0 / CELLS as f64; CELLS];
    for _ in 0..MAX_NORMALIZED_ROUNDS {
        let mean: f64 = (0..CELLS).map(|cell| fit[cell] * scores[cell]).sum();
        let variance: f64 = (0..CELLS).map(|cell| fit[cell] * (scores[cell] - mean).powi(2)).sum();
        let weight = lead / (2.0 * variance.sqrt());
        let constraint = scores.map(|score| score - 0.5 - weight * (variance + (score - mean).powi(2)));
        let Some(next) = tilt(observed, constraint) else { break };
        let settled = (0..CELLS).all(|cell| (next[cell] - fit[cell]).abs() < NORMALIZED_TOLERANCE);
        fit = next;
        if settled {
            break;
        }
    }
    fit
}

/// The likeliest distribution under which `constraint` averages zero, if its values straddle zero.
///
/// With p observed and f the constraint, that is q = p / (1 + x f) at the root x of Σ f q. An empty cell puts the root
/// right beside a pole, so the unknown here is the gap t = 1 + x e, where e is the extreme of f that makes that pole.
/// With r = f / e, the function t Σ p r / (1 - r + r t) is concave, positive at t = 0 and not positive at t = 1:
/// Newton's method descends from 1 to its root and never overshoots.
pub(super) fn tilt<const CELLS: usize>(observed: &[f64; CELLS], constraint: [f64; CELLS]) -> Option<[f64; CELLS]> {
    let lowest = constraint.into_iter().fold(0.0, f64::min);
    let highest = constraint.into_iter().fold(0.0, f64::max);
    if lowest == 0.0 || highest == 0.0 {
        return None;
    }
    let mean: f64 = (0..CELLS).map(|cell| observed[cell] * constraint[cell]).sum();
    let extreme = if mean > 0.0 { lowest } else { highest };
    let ratios = constraint.map(|value| value / extreme);
    // Both branches are the same expression, arranged so that it is a sum of positive terms.
    let divisor =
        |ratio: f64, gap: f64| if ratio < 0.0 { 1.0 - ratio * (1.0 - gap) } else { 1.0 - ratio + ratio * gap };

    let mut gap = 1.0;
    for _ in 0..MAX_NEWTON_STEPS {
        let (mut intercept, mut descent, mut sensitivity) = (0.0, 0.0, 0.0_f64);
        for (share, &ratio) in observed.iter().zip(&ratios) {
            let inverse = 1.0 / divisor(ratio, gap);
            intercept += share * (ratio * inverse * gap).powi(2);
            descent += share * ratio * (ratio - 1.0) * inverse * inverse;
            sensitivity = sensitivity.max((ratio * inverse).abs());
        }
        let next = intercept / descent;
        let descending = 0.0 < next && next < gap;
        if !descending {
            break;
        }
        let largest_change = (gap - next) * sensitivity;
        gap = next;
        if largest_change < NEWTON_TOLERANCE {
            break;
        }
    }
    Some(array::from_fn(|cell| observed[cell] / divisor(ratios[cell], gap)))
}
