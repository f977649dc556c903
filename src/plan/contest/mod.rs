//! Deciding what to play. A contest hands out numbered pairs and is told their results in that order.
//!
//! Contests do no I/O, read no clock and know nothing of the game that is played.

mod pair;
mod tournament;
mod tuning;

use std::any::Any;

pub use pair::{Pair, Place, Score, SeatRole, Settings, TrialResult};
pub use tournament::Tournament;
pub use tuning::{Extension, Tuning};

use super::{Goal, Plan, Stage};
use crate::stats::{Counts, Verdict};
use crate::tuner::Findings;

pub trait Contest: Any {
    /// The pair to play next, unless results must come in first or there is none left.
    fn next(&self, place: Place) -> Option<Pair>;

    /// Notes that the pair was handed out.
    fn issue(&mut self, pair: &Pair);

    /// Counts the oldest pair in flight, which has a result for each leg.
    fn count(
        &mut self,
        pair: &Pair,
        results: &[TrialResult],
        evidence: Evidence,
        counting: Counting,
    ) -> Option<Milestone>;

    /// The stages that have begun. Pairs in flight that do not belong to the last one are void.
    fn stages(&self) -> &[Stage];

    fn is_finished(&self) -> bool;

    /// The budget as `--games` states it, if there is one.
    fn budget(&self) -> Option<u64>;

    fn raise_budget(&mut self, games: u64);

    /// The games still to be counted, if that is known.
    fn games_left(&self) -> Option<u64>;

    /// The player whose faults make it pointless to go on.
    fn broken_player(&self) -> Option<usize>;

    /// The run was started or resumed. A broken player gets a new chance, since its user may have repaired it.
    fn begin_session(&mut self);

    /// The stage that is being played.
    fn stage(&self) -> Stage {
        *self.stages().last().expect("a contest begins with a stage")
    }
}

/// What a pair decided. The journal records it, so that no later release has to decide it again.
pub enum Milestone {
    /// A stage of a test has ended. It is undecided if its games only repeat earlier ones.
    Verdict(Verdict),
    Generation(Generation),
}

/// What a tuner had found when one of its generations ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Generation {
    /// How many of the tuner's pairs had been counted.
    pub pairs: u64,
    pub findings: Findings,
}

/// Whether a pair is counted for the first time, or again from the journal.
pub enum Counting {
    Live,
    Replay(Option<Milestone>),
}

/// What the present stage has shown of its first player against its second, with the pair that is being counted.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// The results without those that only repeat earlier ones.
    pub counts: Counts,
    pub has_repeats: bool,
    /// How many of the latest pairs in a row were such repeats.
    pub repeats_in_a_row: u64,
}

pub fn for_plan(plan: &Plan, window: u64) -> Box<dyn Contest> {
    match &plan.goal {
        Goal::Tournament(goal) => Box::new(Tournament::new(plan, goal)),
        Goal::Tune(goal) => Box::new(Tuning::new(plan, goal, window)),
    }
}

impl dyn Contest {
    pub fn tournament(&self) -> Option<&Tournament> {
        <dyn Any>::downcast_ref(self)
    }

    pub fn tournament_mut(&mut self) -> Option<&mut Tournament> {
        <dyn Any>::downcast_mut(self)
    }

    pub fn tuning(&self) -> Option<&Tuning> {
        <dyn Any>::downcast_ref(self)
    }

    pub fn tuning_mut(&mut self) -> Option<&mut Tuning> {
        <dyn Any>::downcast_mut(self)
    }
}
