//! The tuning methods that a user can choose, and the trait that each implements.

use serde::{Deserialize, Serialize};

use super::classic::{Classic, ClassicSettings};
use super::elitist::{Elitist, ElitistSettings};
use super::highlander::Highlander;
use super::spsa::{Spsa, SpsaSettings};
use super::{EarlierTune, Findings, Proposal, TuneContext};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Highlander {
        restarts: bool,
    },
    Classic(ClassicSettings),
    Spsa(SpsaSettings),
    /// The method for deterministic objectives. It learns only from [`super::Tuner::count_fitness`].
    Elitist(ElitistSettings),
}

impl Default for Method {
    fn default() -> Self {
        Self::Highlander { restarts: true }
    }
}

impl Method {
    /// Only the default method estimates what each change gains, and can learn from the games of other tunes.
    pub fn has_model(&self) -> bool {
        matches!(self, Self::Highlander { .. })
    }

    pub(super) fn strategy(&self, tune: &TuneContext) -> Box<dyn Strategy> {
        match self {
            Self::Highlander { restarts } => Box::new(Highlander::new(tune, *restarts)),
            Self::Classic(settings) => Box::new(Classic::new(tune, settings.clone())),
            Self::Spsa(settings) => Box::new(Spsa::new(tune, settings.clone())),
            Self::Elitist(settings) => Box::new(Elitist::new(tune, settings)),
        }
    }
}

/// The state and the rules of one method. `tune.counted` already includes the pair that is being counted.
pub(super) trait Strategy: Send + Sync {
    /// This is called before the first pair, if the tune follows others.
    fn learn_from(&mut self, _tune: &TuneContext, _earlier: &[EarlierTune]) {}

    /// This is called only while budget is left, and may return `None` only while pairs are in flight or once the
    /// method has converged.
    fn propose(&self, tune: &TuneContext) -> Option<Proposal>;

    fn issue(&mut self, _proposal: &Proposal) {}

    /// Counts a pair of games, and returns whether a generation has ended.
    fn count(&mut self, tune: &mut TuneContext, proposal: &Proposal, score: f64) -> bool;

    /// Counts a pair of evaluations, by default as if it were a pair of games.
    fn count_fitness(&mut self, tune: &mut TuneContext, proposal: &Proposal, fitness: [Option<f64>; 2]) -> bool {
        let score = tune.normalizer.score(fitness);
        self.count(tune, proposal, score)
    }

    /// This is called when a generation of evaluations has ended and its findings have been taken.
    fn after_fitness_generation(&mut self, _tune: &mut TuneContext) {}

    /// Whether the method has no pair in flight and no use for the rest of the budget.
    fn has_converged(&self) -> bool {
        false
    }

    fn findings(&self, tune: &TuneContext) -> Findings;
}
