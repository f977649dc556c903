//! Deciding what to play. A contest hands out numbered pairs and is told their results in that order.
//!
//! Contests do no I/O and read no clock.

mod pair;
mod tournament;
mod tuning;

pub use pair::{Pair, Place, Settings};
use serde::{Deserialize, Serialize};
pub use tournament::Tournament;
pub use tuning::Tuning;

use crate::chess::Game;
use crate::plan::{Goal, Plan};
use crate::stats::{Counts, Verdict};
use crate::tuner::{Generation, Tuner};

pub enum Contest {
    Tournament(Tournament),
    Tuning(Box<Tuning>),
}

/// A conclusion drawn from a pair. It is stored, so that no later release has to draw it again.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Milestone {
    Verdict(Verdict),
    Generation { generation: Generation, tuner: Box<Tuner> },
}

/// Whether a pair is counted for the first time, or again from the journal.
pub enum Occasion {
    /// With the first two players' results in this stage, this pair included.
    Live(Counts),
    Replay(Option<Milestone>),
}

impl Contest {
    pub fn new(plan: &Plan, window: u64) -> Self {
        match &plan.goal {
            Goal::Tournament(goal) => Self::Tournament(Tournament::new(goal, plan.players(0).len(), plan.fault_limit)),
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

    pub fn issue(&mut self, pair: &Pair) {
        match self {
            Self::Tournament(tournament) => tournament.issue(),
            Self::Tuning(tuning) => tuning.issue(pair),
        }
    }

    pub fn count(&mut self, pair: &Pair, games: &[&Game], occasion: Occasion) -> Option<Milestone> {
        match self {
            Self::Tournament(tournament) => tournament.count(pair, games, occasion),
            Self::Tuning(tuning) => tuning.count(pair, games, occasion),
        }
    }

    /// Pairs in flight that belong to an earlier stage are void.
    pub fn stage(&self) -> usize {
        match self {
            Self::Tournament(tournament) => tournament.stage(),
            Self::Tuning(tuning) => tuning.stage(),
        }
    }

    pub fn is_finished(&self) -> bool {
        match self {
            Self::Tournament(tournament) => tournament.is_finished(),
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

    /// Gives a broken player a new chance, since its user has resumed the run.
    pub fn forgive(&mut self) {
        match self {
            Self::Tournament(tournament) => tournament.forgive(),
            Self::Tuning(tuning) => tuning.forgive(),
        }
    }

    pub fn tuning(&self) -> Option<&Tuning> {
        match self {
            Self::Tuning(tuning) => Some(tuning),
            Self::Tournament(_) => None,
        }
    }
}
