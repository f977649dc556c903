//! What a tune has shown. The terminal, the page and the summary all follow this one judgement.

use serde::{Deserialize, Serialize};

use super::TuneSummary;
use crate::journal::state::RunState;
use crate::stats::Lead;

/// With fewer trials than these, a tuner's values and findings are mostly chance.
const MIN_TRIALS: u64 = 100;
const MIN_TRIALS_PER_PARAMETER: u64 = 10;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TuneVerdict {
    /// The run is playing or has stopped. A verification that is under way proves nothing yet.
    #[default]
    Unfinished,
    Gain,
    Loss,
    TooFew,
    Unchanged,
    Unproven,
    Unverified,
}

/// How many games or evaluations the tuner has had, where that is fewer than it needs.
#[derive(Clone, Copy)]
pub struct Shortfall {
    /// Those that are frozen do not count.
    pub parameters: u64,
    pub trials: u64,
    pub needed: u64,
}

impl TuneSummary {
    /// Sets the verdict and the shortfall from the other fields.
    pub(super) fn judged(self, state: &RunState) -> Self {
        let shortfall = self.find_shortfall(state);
        let verdict = match self.measured_verdict() {
            _ if !state.contest.is_finished() => TuneVerdict::Unfinished,
            proven @ (TuneVerdict::Gain | TuneVerdict::Loss) if self.best != self.start => proven,
            _ if shortfall.is_some() => TuneVerdict::TooFew,
            _ if self.best == self.start => TuneVerdict::Unchanged,
            open => open,
        };
        Self { verdict, shortfall: shortfall.filter(|_| verdict != TuneVerdict::Gain), ..self }
    }

    fn measured_verdict(&self) -> TuneVerdict {
        let lead = match &self.objective {
            Some(objective) => objective.lead(),
            None => self.verified().map(|(_, result)| Lead::of(result.counts)),
        };
        match lead {
            Some(Lead::Ahead) => TuneVerdict::Gain,
            Some(Lead::Behind) => TuneVerdict::Loss,
            Some(Lead::WithinError | Lead::Unknown) => TuneVerdict::Unproven,
            None => TuneVerdict::Unverified,
        }
    }

    fn find_shortfall(&self, state: &RunState) -> Option<Shortfall> {
        let trials = match &self.objective {
            // Without noise, even one evaluation is exact.
            Some(objective) if !objective.noisy => return None,
            Some(objective) => objective.evaluations.saturating_sub(2 * objective.fresh_evaluations),
            None => state.played_stages().filter(|(stage, _)| !stage.is_verification()).map(|(_, it)| it.games).sum(),
        };
        // The games of earlier tunes at the same limit count as this one's.
        let earlier = state.plan.tune()?.earlier.iter().rev().take_while(|games| games.is_at_next_limit);
        let trials = earlier.fold(trials, |sum, games| sum.saturating_add(games.pairs.saturating_mul(2)));
        let parameters = self.parameters.iter().filter(|it| !it.frozen).count() as u64;
        let needed = MIN_TRIALS.max(MIN_TRIALS_PER_PARAMETER * parameters);
        (trials < needed).then_some(Shortfall { parameters, trials, needed })
    }
}
