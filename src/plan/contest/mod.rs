//! Deciding what to play. A contest hands out numbered pairs and is told their results in that order.
//!
//! Contests do no I/O, read no clock and know nothing of the game that is played.

mod pair;
#[cfg(test)]
pub(crate) mod tests;
mod tournament;
mod tuning;

pub use pair::{Pair, Place, Score, Settings, TrialResult};
pub use tournament::Tournament;
pub use tuning::Tuning;

use super::{Goal, Plan, Stage};
use crate::stats::{Counts, Verdict};
use crate::tuner::{Findings, Generation};

pub enum Contest {
    Tournament(Tournament),
    Tuning(Box<Tuning>),
}

/// What a pair decided. The journal records it, so that no later release has to decide it again.
#[derive(Clone, Debug, PartialEq)]
pub enum Milestone {
    Verdict(Verdict),
    Generation(Generation, Findings),
}

/// Whether a pair is counted for the first time, or again from the journal.
pub enum Counting {
    /// The counts are the first player's results against the second in this stage, this pair included.
    Live(Counts),
    Replay(Option<Milestone>),
}

impl Contest {
    pub fn new(plan: &Plan, window: u64) -> Self {
        match &plan.goal {
            Goal::Tournament(goal) => {
                let players = plan.players(Stage::of_tournament(0)).len();
                Self::Tournament(Tournament::new(goal, players, plan.fault_limit))
            }
            Goal::Tune(goal) => Self::Tuning(Box::new(Tuning::new(plan, goal, window))),
        }
    }

    /// The pair to play next, unless results must come in first or there is none left.
    pub fn next(&self, place: Place) -> Option<Pair> {
        match self {
            Self::Tournament(tournament) => tournament.next(place),
            Self::Tuning(tuning) => tuning.next(place),
        }
    }

    /// Notes that the pair was handed out.
    pub fn issue(&mut self, pair: &Pair) {
        match self {
            Self::Tournament(tournament) => tournament.issue(),
            Self::Tuning(tuning) => tuning.issue(pair),
        }
    }

    /// Counts the oldest pair in flight, which has a result for each leg.
    pub fn count(&mut self, pair: &Pair, results: &[TrialResult], counting: Counting) -> Option<Milestone> {
        match self {
            Self::Tournament(tournament) => tournament.count(pair, results, counting),
            Self::Tuning(tuning) => tuning.count(pair, results, counting),
        }
    }

    /// The stage that is being played. Pairs in flight that belong to an earlier one are void.
    pub fn stage(&self) -> Stage {
        match self {
            Self::Tournament(tournament) => tournament.stage(),
            Self::Tuning(tuning) => tuning.stage(),
        }
    }

    /// The stage with this index, which must have begun.
    pub fn stage_at(&self, index: usize) -> Stage {
        self.tuning().map_or(Stage::of_tournament(index), |tuning| tuning.stage_at(index))
    }

    pub fn is_finished(&self) -> bool {
        match self {
            Self::Tournament(tournament) => tournament.games_left() == Some(0),
            Self::Tuning(tuning) => tuning.is_finished(),
        }
    }

    /// The budget as `--games` states it, if there is one.
    pub fn budget(&self) -> Option<u64> {
        match self {
            Self::Tournament(tournament) => tournament.budget(),
            Self::Tuning(tuning) => Some(tuning.budget()),
        }
    }

    pub fn raise_budget(&mut self, games: u64) {
        match self {
            Self::Tournament(tournament) => tournament.raise_budget(games),
            Self::Tuning(tuning) => tuning.raise_budget(games),
        }
    }

    /// The games still to be counted, if that is known.
    pub fn games_left(&self) -> Option<u64> {
        match self {
            Self::Tournament(tournament) => tournament.games_left(),
            Self::Tuning(tuning) => Some(tuning.games_left()),
        }
    }

    /// The player whose faults make it pointless to go on.
    pub fn broken_player(&self) -> Option<usize> {
        match self {
            Self::Tournament(tournament) => tournament.broken_player(),
            Self::Tuning(tuning) => tuning.start_is_broken().then_some(1),
        }
    }

    /// The run was started or resumed. A broken player gets a new chance, since its user may have repaired it.
    pub fn begin_session(&mut self) {
        match self {
            Self::Tournament(tournament) => tournament.forget_faults(),
            Self::Tuning(tuning) => tuning.begin_session(),
        }
    }

    pub fn tournament(&self) -> Option<&Tournament> {
        if let Self::Tournament(tournament) = self { Some(tournament) } else { None }
    }

    pub fn tuning(&self) -> Option<&Tuning> {
        if let Self::Tuning(tuning) = self { Some(tuning) } else { None }
    }

    pub fn tuning_mut(&mut self) -> Option<&mut Tuning> {
        if let Self::Tuning(tuning) = self { Some(tuning) } else { None }
    }
}
