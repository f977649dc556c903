//! Deciding what to play. A contest hands out numbered pairs and is told their results in that order.
//!
//! Contests do no I/O, read no clock and know nothing of the game that is played.

mod pair;
pub mod screen;
mod self_play;
mod stopping;
mod tournament;
mod tuning;

use std::any::Any;

pub use pair::{GameHash, Pair, PatchSets, Place, Score, SeatRole, Settings, TrialResult};
use screen::{Decision, Screen};
pub use self_play::SelfPlay;
pub use stopping::{Evidence, REPLAYS_PER_CHANGE, TimeCap};
pub use tournament::Tournament;
pub use tuning::{Extension, Tuning};

use super::{Goal, Plan, Stage};
use crate::stats::Verdict;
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

    /// The stages that have begun.
    fn stages(&self) -> &[Stage];

    fn is_finished(&self) -> bool;

    /// The budget as `--games` or `--positions` states it, if there is one.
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

    /// Whether the contest has moved on since it handed out this pair, which is then not counted.
    fn is_void(&self, pair: &Pair) -> bool {
        pair.stage != self.stage()
    }

    /// The verdict of a test, over all its stages. A match and a tune have none.
    fn outcome(&self) -> Option<Verdict> {
        None
    }

    /// Whether a test has its verdicts or can get no more evidence, so that no higher cap could change it.
    fn is_decided(&self) -> bool {
        false
    }

    /// A tune has none, since its time reaches it as a number of games.
    fn time_cap(&self) -> TimeCap {
        TimeCap::default()
    }

    fn set_time_cap(&mut self, _cap: TimeCap) {}
}

/// What a pair decided. The journal records it, so that no later release has to decide it again.
pub enum Milestone {
    /// A stage of a test has ended. It is undecided if its games only repeat earlier ones.
    Verdict(Verdict),
    Generation(Generation),
    /// What a cycle of a screen has shown of its patches.
    Decisions(Vec<Decision>),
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

pub fn for_plan(plan: &Plan, window: u64) -> Box<dyn Contest> {
    match &plan.goal {
        Goal::Tournament(goal) => Box::new(Tournament::new(plan, goal)),
        Goal::Screen(goal) => Box::new(Screen::new(plan, goal)),
        Goal::Data(goal) => Box::new(SelfPlay::new(plan, goal)),
        Goal::Tune(goal) => Box::new(Tuning::new(plan, goal, window)),
    }
}

impl dyn Contest {
    pub fn tournament(&self) -> Option<&Tournament> {
        <dyn Any>::downcast_ref(self)
    }

    pub fn screen(&self) -> Option<&Screen> {
        <dyn Any>::downcast_ref(self)
    }

    pub fn screen_mut(&mut self) -> Option<&mut Screen> {
        <dyn Any>::downcast_mut(self)
    }

    pub fn self_play(&self) -> Option<&SelfPlay> {
        <dyn Any>::downcast_ref(self)
    }

    pub fn self_play_mut(&mut self) -> Option<&mut SelfPlay> {
        <dyn Any>::downcast_mut(self)
    }

    pub fn tuning(&self) -> Option<&Tuning> {
        <dyn Any>::downcast_ref(self)
    }

    pub fn tuning_mut(&mut self) -> Option<&mut Tuning> {
        <dyn Any>::downcast_mut(self)
    }
}
