//! A second search from a perturbed champion, which replaces the main search only by winning a playoff.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::estimate::ParameterEstimate;
use super::mutation;
use super::prior::PRIOR_AFTER_TUNE;
use super::search::Search;
use crate::tuner::proposal::Purpose;
use crate::tuner::{Proposal, TuneContext};

/// A restart moves only parameters for which that costs this much Elo. Wide mutations already explore the others.
const SENSITIVE_ELO: f64 = 30.0;
const MAX_PARAMETERS_MOVED: usize = 3;

/// A playoff is judged after every round of this many pairs.
const PLAYOFF_ROUND: u64 = 100;
const MAX_PLAYOFF_PAIRS: u64 = 600;
/// The restart's leads, in standard errors, at which a round ends the playoff.
const WINNING_LEAD: f64 = 2.3;
const LOSING_LEAD: f64 = -0.5;

pub(super) struct Restart {
    pub search: Search,
    /// The pairs that the search gets before the playoff.
    search_length: u64,
    /// The pairs issued for the search or, once it has begun, for the playoff.
    pub issued: u64,
    playoff: Option<Playoff>,
}

impl Restart {
    pub fn search_length(tune: &TuneContext) -> u64 {
        (30 * tune.parameters.len() as u64).max(tune.window.saturating_mul(4)).clamp(240, u64::from(u32::MAX))
    }

    pub fn max_pairs(tune: &TuneContext) -> u64 {
        Self::search_length(tune) + MAX_PLAYOFF_PAIRS
    }

    /// Returns `None` if no parameter is sensitive enough to hide another peak.
    pub fn new(tune: &TuneContext, main: &Search) -> Option<Self> {
        let elo_cost = |it: &ParameterEstimate| it.curve.curvature * (restart_distance(it) / it.scale.length).powi(2);
        let sensitive: Vec<usize> =
            (0..main.estimates.len()).filter(|&index| elo_cost(&main.estimates[index]) >= SENSITIVE_ELO).collect();
        if sensitive.is_empty() {
            return None;
        }
        let (mut origin, mut rng) = (main.answer().0, tune.decision_rng());
        let moved = rng.random_range(1..=MAX_PARAMETERS_MOVED);
        for &index in sensitive.sample(&mut rng, moved) {
            let old = &main.estimates[index];
            let minimum = mutation::minimum(&old.parameter, old.scale);
            let distance = (rng.random_range(0.5..1.0) * restart_distance(old)).max(minimum);
            origin[index] = old.parameter.snap(old.answer + if rng.random() { distance } else { -distance }, distance);
        }
        let estimates = main.estimates.iter().zip(origin).map(|(old, origin)| ParameterEstimate {
            // The first offspring must not reach the old peak, which would draw the search back.
            mutation: old.mutation.min(0.2 * restart_distance(old)).max(mutation::minimum(&old.parameter, old.scale)),
            mutation_cap: old.mutation_cap,
            ..ParameterEstimate::new(&old.parameter, old.scale, origin)
        });
        // As after a patch, most parameters are at their optima and a few are far away.
        let search = Search::new(tune, estimates.collect()).with_prior(&PRIOR_AFTER_TUNE);
        Some(Self { search, search_length: Self::search_length(tune), issued: 0, playoff: None })
    }

    pub fn propose(&self, tune: &TuneContext, main: &Search) -> Option<Proposal> {
        match self.playoff {
            None => (self.issued < self.search_length).then(|| self.search.mirrored_pair(tune, Purpose::RestartSearch)),
            Some(_) => (self.issued < MAX_PLAYOFF_PAIRS).then(|| Proposal {
                first: self.search.answer(),
                second: main.answer(),
                purpose: Purpose::Playoff,
            }),
        }
    }

    /// Once the restart is over, returns whether it has won.
    pub fn count(&mut self, tune: &TuneContext, main: &Search, pair: &Proposal, score: f64) -> Option<bool> {
        if pair.purpose == Purpose::Playoff {
            // If this restart has no playoff yet, the pair is a late one from the previous restart's.
            return self.playoff.as_mut()?.count(score);
        }
        let generation_ended = self.search.count(tune, pair, score);
        if self.search.pairs() < self.search_length {
            return None;
        }
        if !generation_ended {
            self.search.end_generation(tune);
        }
        (self.playoff, self.issued) = (Some(Playoff::default()), 0);
        let mut estimates = self.search.estimates.iter().zip(&main.estimates);
        let has_found_same_peak = estimates.all(|(new, old)| (new.answer - old.answer).abs() <= old.mutation);
        has_found_same_peak.then_some(false)
    }
}

/// How far a restart may move a parameter.
fn restart_distance(estimate: &ParameterEstimate) -> f64 {
    if estimate.scale.starts_at_zero {
        estimate.answer.abs().max(2.0 * estimate.mutation)
    } else {
        estimate.scale.length
    }
}

/// A match between the answers of the restart and of the main search. Scores are the restart's.
#[derive(Default)]
struct Playoff {
    pairs: u64,
    score: f64,
    squared_scores: f64,
}

impl Playoff {
    fn count(&mut self, score: f64) -> Option<bool> {
        self.pairs += 1;
        self.score += score;
        self.squared_scores += score * score;
        let lead = self.score / (self.squared_scores + 1.0).sqrt();
        if !self.pairs.is_multiple_of(PLAYOFF_ROUND) {
            None
        } else if lead >= WINNING_LEAD {
            Some(true)
        } else {
            (lead <= LOSING_LEAD || self.pairs >= MAX_PLAYOFF_PAIRS).then_some(false)
        }
    }
}
