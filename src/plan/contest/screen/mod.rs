//! The screen: a match or a test of many patches in the same games. `docs/testing.md` explains the method.
//!
//! Each pair gives every open patch to one of its two players, by the [`design`], and counts for all of them. In a test
//! the union of the patches that pass then plays the base, in one [`Confirmation`] for each further test of the plan.

mod blame;
mod confirmations;
mod design;
mod patch_test;
mod patches;
mod repeats;

use std::collections::BTreeSet;

pub use confirmations::{Confirmation, Confirmations};
use design::Design;
pub use patch_test::PatchTest;
pub use patches::{Decision, Patches};

use super::stopping::FaultStreaks;
use super::{Contest, Counting, Evidence, Milestone, Pair, PatchSets, Place, TimeCap, TrialResult};
use crate::plan::{Conflict, Plan, ScreenPlan, Stage};
use crate::stats::Verdict;

pub struct Screen {
    plan: ScreenPlan,
    patches: Patches,
    /// The screen's own stage, and then that of each confirmation.
    stages: Vec<Stage>,
    confirmations: Confirmations,
    round: Round,
    /// The games of all stages.
    games: u64,
    /// The merges that have been built, and whether the round needs others.
    merges: BTreeSet<Merge>,
    lacks_merges: bool,
    fault_streaks: FaultStreaks,
    time_cap: TimeCap,
}

/// A program with several branches, which the front end must build.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merge {
    pub branches: Vec<usize>,
    /// Whether it plays a confirmation, and so may become a commit.
    pub is_union: bool,
}

/// The pairs from one change to the next. Those in flight at a change are void, so that no game depends on the window.
#[derive(Default)]
struct Round {
    number: u64,
    /// It has no group unless the screen's own stage is being played.
    design: Design,
    confirmation: Option<Stage>,
    issued: u64,
    counted: u64,
}

impl Screen {
    pub(super) fn new(run: &Plan, plan: &ScreenPlan) -> Self {
        let mut screen = Self {
            plan: plan.clone(),
            patches: Patches::new(run.patches(), plan),
            stages: vec![Stage::SCREEN],
            confirmations: Confirmations::new(&plan.tests, plan.games),
            round: Round::default(),
            games: 0,
            merges: BTreeSet::new(),
            lacks_merges: false,
            fault_streaks: FaultStreaks::new(2, run.fault_limit),
            time_cap: TimeCap::of(plan.time),
        };
        screen.reschedule();
        screen
    }

    pub fn patches(&self) -> &Patches {
        &self.patches
    }

    /// Whether the patch's own games are being played, or were when the run stopped.
    pub fn is_open(&self, patch: usize) -> bool {
        self.patches.needs_games(patch) && self.round.design.patches().any(|open| open == patch)
    }

    /// The games after which the open patches have cancelled out once.
    pub fn games_in_cycle(&self) -> u64 {
        2 * self.round.design.pairs_in_cycle()
    }

    pub fn confirmations(&self) -> &Confirmations {
        &self.confirmations
    }

    /// The confirmation that is being played.
    pub fn confirmation(&self) -> Option<&Confirmation> {
        self.confirmations.in_stage(self.round.confirmation?)
    }

    /// The patches that are to be confirmed together. There are none if the plan has no confirmation.
    pub fn union(&self) -> Vec<usize> {
        if self.plan.tests.len() > 1 { self.patches.union() } else { Vec::new() }
    }

    /// The verdict of one patch, which for a patch that is tested alone is that over all stages.
    pub fn verdict_of(&self, patch: usize) -> Verdict {
        match &self.patches.tests()[patch] {
            PatchTest { verdict: Some(Verdict::H1), is_alone: true, .. } if self.plan.is_staged => {
                self.confirmations.verdict(&[patch])
            }
            test => test.verdict.unwrap_or_default(),
        }
    }

    /// The games that the slowest open patch, or the confirmation, is expected to need yet.
    pub fn forecast(&self) -> Option<u64> {
        let test = self.plan.tests.get(self.stage().number() - 1)?;
        let capped = |counts, left: Option<u64>| test.games_left(counts).into_iter().chain(left).min();
        match self.confirmation() {
            Some(confirmation) => capped(confirmation.counts, self.confirmations.games_left(confirmation)),
            None => self.open_patches().try_fold(0, |most, patch| {
                Some(most.max(capped(self.patches.evidence(patch).counts(), self.patches.games_left(patch))?))
            }),
        }
    }

    /// The games of the patch or the confirmation that has played most.
    pub fn most_games(&self) -> u64 {
        let of_patches = self.patches.tests().iter().map(PatchTest::games);
        of_patches.chain(self.confirmations.all().iter().map(|confirmation| confirmation.games)).max().unwrap_or(0)
    }

    /// Whether no pair can be handed out until [`Self::wanted_merges`] have been built.
    pub fn lacks_merges(&self) -> bool {
        self.lacks_merges && !self.is_finished()
    }

    /// The merges of this round, and those of all confirmations, which reports describe.
    pub fn wanted_merges(&self) -> BTreeSet<Merge> {
        let merge = |patches: &[usize], is_union| Merge {
            branches: patches.iter().copied().filter(|&patch| self.patches.is_branch(patch)).collect(),
            is_union,
        };
        let players = (0..self.round.design.pairs_in_cycle()).flat_map(|pair| self.round.design.seats(pair));
        let unions = self.confirmations.all().iter().filter(|it| self.patches.are_compatible(&it.patches));
        let merges = players.map(|it| merge(&it, false)).chain(unions.map(|it| merge(&it.patches, true)));
        merges.filter(|merge| merge.branches.len() > 1).collect()
    }

    /// Notes that the wanted merges have been built.
    pub fn accept_merges(&mut self) {
        (self.merges, self.lacks_merges) = (self.wanted_merges(), false);
    }

    pub fn add_conflict(&mut self, conflict: Conflict) {
        self.patches.add_conflict(conflict);
        self.reschedule();
    }

    fn open_patches(&self) -> impl Iterator<Item = usize> {
        self.round.design.patches().filter(|&patch| self.patches.needs_games(patch))
    }

    /// The games that this round can count before it reaches a cap, or the end of a match.
    fn games_before_cap(&self) -> Option<u64> {
        match self.confirmation() {
            _ if self.plan.tests.is_empty() => self.plan.games.map(|games| games.saturating_sub(self.games)),
            Some(confirmation) => self.confirmations.games_left(confirmation),
            None => self.open_patches().filter_map(|patch| self.patches.games_left(patch)).min(),
        }
    }

    /// Begins a new round if what is to be played has changed.
    fn reschedule(&mut self) {
        let (patches, present) = (&self.patches, &self.round.design);
        let design =
            if self.plan.tests.is_empty() { patches.match_design() } else { patches.next_test_design(present) };
        if !self.plan.tests.is_empty() && patches.is_worth_keeping(present, &design) {
            return;
        }
        let confirmation = if design.groups.is_empty() { self.next_confirmation() } else { None };
        if (&design, confirmation) != (&self.round.design, self.round.confirmation) {
            self.patches.end_cycle(&self.round.design);
            self.patches.open(&design);
            self.round = Round { number: self.round.number + 1, design, confirmation, issued: 0, counted: 0 };
            self.lacks_merges = !self.wanted_merges().is_subset(&self.merges);
            self.fault_streaks.clear();
        }
    }

    /// The union goes first. Each patch that has passed alone follows, if the user has given further stages.
    fn next_confirmation(&mut self) -> Option<Stage> {
        let alone = self.patches.passed_alone().filter(|_| self.plan.is_staged).map(|patch| vec![patch]);
        let mut subjects = [self.union()].into_iter().filter(|union| !union.is_empty()).chain(alone);
        let stage = subjects.find_map(|patches| self.confirmations.next_stage(&patches))?;
        self.stages.extend((stage.index == self.stages.len()).then_some(stage));
        Some(stage)
    }

    /// Patches are judged at the end of a cycle, where the design is balanced, and at a cap.
    fn count_shared(&mut self, pair: &Pair, results: &[TrialResult], counting: Counting) -> Option<Milestone> {
        let is_at_cap = self.games_before_cap().is_some_and(|games| games <= 2);
        let Round { design, counted, .. } = &self.round;
        self.patches.add(pair, design, results);
        if !(is_at_cap || counted.is_multiple_of(design.pairs_in_cycle())) {
            return None;
        }
        self.patches.end_cycle(design);
        let decisions = match counting {
            Counting::Live => self.patches.judge(design, self.plan.tests.first()),
            Counting::Replay(Some(Milestone::Decisions(decisions))) => decisions,
            Counting::Replay(_) => Vec::new(),
        };
        decisions.iter().for_each(|&decision| self.patches.apply(decision, design));
        if is_at_cap || !decisions.is_empty() {
            self.reschedule();
        }
        (!decisions.is_empty()).then_some(Milestone::Decisions(decisions))
    }

    fn count_confirmation(&mut self, stage: Stage, evidence: Evidence, counting: Counting) -> Option<Milestone> {
        let verdict = self.confirmations.count(stage, evidence, &counting);
        if verdict.is_some() || self.games_before_cap() == Some(0) {
            self.reschedule();
        }
        verdict.map(Milestone::Verdict)
    }
}

impl Contest for Screen {
    fn next(&self, place: Place) -> Option<Pair> {
        let Round { number, ref design, issued, counted, .. } = self.round;
        let has_room = self.games_before_cap().is_none_or(|games| 2 * (issued - counted) < games);
        if self.is_finished() || self.lacks_merges || !has_room {
            return None;
        }
        let seats = self.confirmation().map_or_else(|| design.seats(issued), |it| [it.patches.clone(), Vec::new()]);
        Some(Pair {
            place,
            stage: self.stage(),
            players: [0, 1],
            // Pairs are numbered through all stages, so a confirmation goes on in the book and its evidence is fresh.
            opening: place.pair - 1,
            is_single: false,
            settings: None,
            patches: Some(PatchSets { round: number, seats }),
        })
    }

    fn issue(&mut self, _: &Pair) {
        self.round.issued += 1;
    }

    fn count(
        &mut self,
        pair: &Pair,
        results: &[TrialResult],
        evidence: Evidence,
        counting: Counting,
    ) -> Option<Milestone> {
        self.round.counted += 1;
        self.fault_streaks.add(pair, results);
        let milestone = match self.round.confirmation {
            Some(stage) => self.count_confirmation(stage, evidence, counting),
            None => self.count_shared(pair, results, counting),
        };
        self.games += 2;
        milestone
    }

    fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// A higher cap can take the run back to an earlier stage.
    fn stage(&self) -> Stage {
        self.round.confirmation.unwrap_or(Stage::SCREEN)
    }

    fn is_void(&self, pair: &Pair) -> bool {
        pair.round() != Some(self.round.number)
    }

    fn is_finished(&self) -> bool {
        self.games_left() == Some(0)
    }

    fn budget(&self) -> Option<u64> {
        self.plan.games
    }

    fn raise_budget(&mut self, games: u64) {
        (self.plan.games, self.time_cap) = (Some(games), TimeCap::default());
        self.confirmations.cap = Some(games);
        self.patches.cap = (!self.plan.tests.is_empty()).then_some(games);
        self.reschedule();
    }

    fn games_left(&self) -> Option<u64> {
        let has_no_work = self.round.design.groups.is_empty() && self.round.confirmation.is_none();
        if has_no_work || self.time_cap.is_reached {
            return Some(0);
        }
        self.games_before_cap().filter(|_| self.plan.tests.is_empty())
    }

    /// In the screen's own stage, a patch's faults are its own failure. Only where each patch plays alone does one
    /// seat have none of them, and its faults are then the base's.
    fn broken_player(&self) -> Option<usize> {
        let is_confirming = self.round.confirmation.is_some();
        self.fault_streaks.broken_players().find(|&seat| is_confirming || (seat == 1 && self.round.design.rows() == 1))
    }

    fn begin_session(&mut self) {
        if self.broken_player().is_some() {
            self.patches.open_all_again();
            self.reschedule();
        }
        self.fault_streaks.clear();
    }

    fn outcome(&self) -> Option<Verdict> {
        let (union, verdicts) = (self.union(), (0..self.patches.tests().len()).map(|patch| self.verdict_of(patch)));
        let best = [Verdict::H1, Verdict::Undecided].into_iter().find(|&best| verdicts.clone().any(|it| it == best));
        let outcome = if union.is_empty() { best.unwrap_or(Verdict::H0) } else { self.confirmations.verdict(&union) };
        (!self.plan.tests.is_empty()).then_some(outcome)
    }

    fn is_decided(&self) -> bool {
        let verdicts = self.patches.tests().iter().map(|test| test.verdict);
        let union = self.union();
        let is_current = |it: &&Confirmation| it.patches == union || self.patches.tests()[it.patches[0]].is_alone;
        let of_confirmations = self.confirmations.all().iter().filter(is_current).map(|it| it.verdict);
        !self.plan.tests.is_empty() && verdicts.chain(of_confirmations).all(|verdict| verdict.is_some())
    }

    fn time_cap(&self) -> TimeCap {
        self.time_cap
    }

    fn set_time_cap(&mut self, cap: TimeCap) {
        self.time_cap = cap;
    }
}
