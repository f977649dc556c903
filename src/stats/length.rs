//! The expected length of a sequential test, with its LLR treated as Brownian motion between the two limits.

use super::estimate::Moments;
use super::likelihood::bayesian_score;
use super::scale::{NELO_PER_DEVIATION, expected_score};
use super::{Counts, Model, Sprt, Verdict, Wdl};

/// With fewer samples the estimate of strength is too noisy to forecast from.
const MIN_FORECAST_SAMPLES: u64 = 100;
/// The results that are assumed before any game. The normalized model's length does not depend on them.
const HALF_DRAWN: Counts = Counts::Games(Wdl { wins: 1, draws: 2, losses: 1 });

impl Sprt {
    /// The forecast before any game is played, as text.
    pub fn expected_length_text(&self) -> String {
        let [at_elo0, midway, at_elo1] = [-1.0, 0.0, 1.0].map(|drift| two_digits(self.expected_games(drift)));
        let at_bounds =
            if at_elo0 == at_elo1 { "the truth is at a bound" } else { &format!("H0 is true, {at_elo1} if H1 is") };
        let assumption = if self.model == Model::Normalized { "" } else { " (with half the games drawn)" };
        format!("about {at_elo0} games if {at_bounds}, {midway} if it is midway{assumption}")
    }

    /// The mean number of games, to two digits, if the true strength lies at the bound that is decided sooner.
    pub fn shortest_expected_games(&self) -> u64 {
        two_digits(self.expected_games(-1.0).min(self.expected_games(1.0)))
    }

    /// The mean number of games, to two digits, if the true strength lies midway between the bounds.
    pub fn longest_expected_games(&self) -> u64 {
        two_digits(self.expected_games(0.0))
    }

    /// The mean number of games of a whole test. `drift` says where the true strength lies: -1 at H0, 1 at H1.
    pub(super) fn expected_games(&self, drift: f64) -> f64 {
        let spread = self.random_walk(HALF_DRAWN).map_or(0.0, |walk| walk.spread);
        RandomWalk { spread, drift }.mean_exit_time(self.lower(), self.upper())
    }

    /// The mean number of games still to play, to two digits, if the strength is what `counts` suggest.
    /// `None` until there are 100 samples, and while they are all alike.
    pub fn games_left(&self, counts: Counts) -> Option<u64> {
        let llr = self.llr(counts);
        if self.verdict(llr) != Verdict::Undecided {
            return Some(0);
        }
        if counts.samples() < MIN_FORECAST_SAMPLES {
            return None;
        }
        let games = self.random_walk(counts)?.mean_exit_time(self.lower() - llr, self.upper() - llr);
        games.is_finite().then(|| two_digits(games))
    }

    fn random_walk(&self, counts: Counts) -> Option<RandomWalk> {
        let Moments { score, deviation, .. } = Moments::of(self.model.usable_counts(counts))?;
        let deviation = deviation?;
        let [score0, score1] = [self.elo0, self.elo1].map(|elo| match self.model {
            Model::Normalized => 0.5 + deviation * elo / NELO_PER_DEVIATION,
            Model::Logistic => expected_score(elo),
            Model::Bayesian => bayesian_score(elo, counts.as_games()),
        });
        let gap = score1 - score0;
        Some(RandomWalk { spread: gap / deviation, drift: (2.0 * score - score0 - score1) / gap })
    }
}

/// The LLR as a random walk.
struct RandomWalk {
    /// The standard deviation of the LLR over one game.
    spread: f64,
    /// Where the true strength lies: -1 at H0, 1 at H1.
    drift: f64,
}

impl RandomWalk {
    /// The mean number of games to get from zero to `lower` or to `upper`.
    fn mean_exit_time(&self, lower: f64, upper: f64) -> f64 {
        let variance = self.spread.powi(2);
        let drift = self.drift.abs();
        if drift * (upper - lower) < 1e-6 {
            return -lower * upper / variance;
        }
        // Mirroring a falling walk keeps both exponents negative.
        let (behind, ahead) = if self.drift > 0.0 { (lower, upper) } else { (-upper, -lower) };
        let chance_ahead = (drift * behind).exp_m1() / (drift * (behind - ahead)).exp_m1();
        2.0 * (ahead * chance_ahead + behind * (1.0 - chance_ahead)) / (drift * variance)
    }
}

/// Rounds to two significant digits, and to at least one game.
fn two_digits(games: f64) -> u64 {
    let games = games.max(1.0).min(u64::MAX as f64);
    let unit = 10_f64.powf((games.log10().floor() - 1.0).max(0.0));
    ((games / unit).round() * unit) as u64
}
