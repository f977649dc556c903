//! The patches of a screen: what is known of each, and which are to be open next.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::blame;
use super::design::Design;
use super::patch_test::{PairResult, PatchTest};
use super::repeats::Repeats;
use crate::plan::contest::{Pair, Score, TrialResult};
use crate::plan::{Conflict, ConflictCause, Patch, PatchKind, ScreenPlan};
use crate::stats::{Estimate, Sprt, Tally, Verdict};

/// An open patch of this many nElo adds 1% to the variance of the others' results.
const HARMFUL_NELO: f64 = 25.0;

/// What a cycle has shown. The journal stores these, so no name may change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    Verdict {
        patch: usize,
        verdict: Verdict,
    },
    /// Faults follow this patch.
    Faulty(usize),
    FaultyTogether([usize; 2]),
    /// The faults fit many patches alike, so fewer patches are open until a culprit is found.
    OpenAtMost(usize),
}

pub struct Patches {
    kinds: Vec<PatchKind>,
    tests: Vec<PatchTest>,
    /// The patches that have passed, in that order.
    passed: Vec<usize>,
    /// The key has the lower number first.
    conflicts: BTreeMap<[usize; 2], ConflictCause>,
    together: usize,
    /// This is `together`, unless faults have lowered it.
    open_at_most: usize,
    /// The most games of each patch in a test.
    pub(super) cap: Option<u64>,
    repeats: Repeats,
}

impl Decision {
    pub fn patches(self) -> Vec<usize> {
        match self {
            Self::Verdict { patch, .. } | Self::Faulty(patch) => vec![patch],
            Self::FaultyTogether(patches) => patches.to_vec(),
            Self::OpenAtMost(_) => Vec::new(),
        }
    }
}

impl Patches {
    pub(super) fn new(patches: &[Patch], plan: &ScreenPlan) -> Self {
        let mut tests: Vec<_> = patches.iter().map(|_| PatchTest::default()).collect();
        for (test, patch) in tests.iter_mut().zip(patches) {
            test.verdict = patch.failure.as_ref().map(|_| Verdict::H0);
        }
        let mut all = Self {
            kinds: patches.iter().map(|patch| patch.kind).collect(),
            tests,
            passed: Vec::new(),
            conflicts: BTreeMap::new(),
            together: plan.together,
            open_at_most: plan.together,
            cap: plan.games.filter(|_| !plan.tests.is_empty()),
            repeats: Repeats::default(),
        };
        plan.conflicts.iter().for_each(|&conflict| all.add_conflict(conflict));
        all
    }

    pub fn tests(&self) -> &[PatchTest] {
        &self.tests
    }

    /// The patch's results without those that only repeat earlier ones.
    pub fn evidence(&self, patch: usize) -> Tally {
        self.tests[patch].evidence(&self.repeats)
    }

    pub(super) fn is_branch(&self, patch: usize) -> bool {
        self.kinds[patch] == PatchKind::Branch
    }

    /// The games that the patch may still play, if it has a cap.
    pub(super) fn games_left(&self, patch: usize) -> Option<u64> {
        self.cap.map(|cap| cap.saturating_sub(self.tests[patch].games()))
    }

    pub fn needs_games(&self, patch: usize) -> bool {
        self.tests[patch].verdict.is_none() && self.games_left(patch) != Some(0)
    }

    pub fn conflicts(&self) -> impl Iterator<Item = Conflict> {
        self.conflicts.iter().map(|(&patches, &cause)| Conflict { patches, cause })
    }

    pub(super) fn add_conflict(&mut self, Conflict { patches: [one, other], cause }: Conflict) {
        self.conflicts.insert([one.min(other), one.max(other)], cause);
    }

    fn fits_with(&self, patch: usize, others: &[usize]) -> bool {
        others.iter().all(|&other| !self.conflicts.contains_key(&[patch.min(other), patch.max(other)]))
    }

    pub(super) fn are_compatible(&self, patches: &[usize]) -> bool {
        patches.iter().all(|&patch| self.fits_with(patch, patches))
    }

    /// The patches that have passed in shared games, in ascending order. Of two that conflict, the earlier is taken.
    pub fn union(&self) -> Vec<usize> {
        let mut union = Vec::new();
        for &patch in self.passed.iter().filter(|&&patch| !self.tests[patch].is_alone) {
            union.extend(self.fits_with(patch, &union).then_some(patch));
        }
        union.sort_unstable();
        union
    }

    pub(super) fn passed_alone(&self) -> impl Iterator<Item = usize> {
        self.passed.iter().copied().filter(|&patch| self.tests[patch].is_alone)
    }

    /// Counts a pair for each patch of the design that one of its seats had.
    pub(super) fn add(&mut self, pair: &Pair, design: &Design, results: &[TrialResult]) {
        let &[TrialResult { score: Score::Game(one), .. }, TrialResult { score: Score::Game(two), .. }] = results
        else {
            return;
        };
        let (tally, same_as) = (Tally::of_pair(one, two), self.repeats.add(pair, results));
        let faults_of = |seat| results.iter().filter(|result| result.faulty_seat == Some(seat)).count() as u64;
        let seat_of = |patch| (0..2).find(|&seat| pair.patches_of(seat).is_some_and(|it| it.contains(&patch)));
        for (patch, seat) in design.patches().filter_map(|patch| Some((patch, seat_of(patch)?))) {
            let faults = [faults_of(seat), faults_of(1 - seat)];
            self.tests[patch].fault_counts.add(faults[0] > 0, faults[1] > 0);
            if self.needs_games(patch) {
                let tally = if seat == 0 { tally } else { tally.flipped() };
                self.tests[patch].add(PairResult { number: pair.place.pair, tally, faults, same_as });
            }
        }
    }

    pub(super) fn end_cycle(&mut self, design: &Design) {
        design.patches().for_each(|patch| self.tests[patch].end_cycle());
    }

    /// Faults are judged first, since a culprit spoils the evidence of all. A match has no `test`.
    pub(super) fn judge(&self, design: &Design, test: Option<&Sprt>) -> Vec<Decision> {
        let about_faults = design.groups.iter().find_map(|group| {
            let counts: Vec<_> = group.iter().map(|&patch| (patch, self.tests[patch].fault_counts)).collect();
            blame::judge(&counts, design.rows(), self.tests.len())
        });
        let verdicts = design.patches().filter_map(|patch| {
            Some(Decision::Verdict { patch, verdict: self.tests[patch].judge(test?, &self.repeats)? })
        });
        about_faults.map_or_else(|| verdicts.collect(), |decision| vec![decision])
    }

    pub(super) fn apply(&mut self, decision: Decision, design: &Design) {
        match decision {
            Decision::Verdict { patch, verdict } => {
                self.tests[patch].verdict = Some(verdict);
                return self.passed.extend((verdict == Verdict::H1).then_some(patch));
            }
            Decision::Faulty(patch) => {
                (self.tests[patch].verdict, self.tests[patch].is_blamed) = (Some(Verdict::H0), true);
                self.passed.retain(|&passed| passed != patch);
                self.open_at_most = self.together;
            }
            Decision::FaultyTogether(patches) => self.add_conflict(Conflict { patches, cause: ConflictCause::Faults }),
            Decision::OpenAtMost(patches) => self.open_at_most = patches.max(1),
        }
        for patch in design.patches() {
            if self.tests[patch].verdict.is_none() {
                self.tests[patch].discard_cycles_with_faults();
            }
        }
    }

    pub(super) fn open_all_again(&mut self) {
        self.open_at_most = self.together;
    }

    /// The design of a test that follows `present`. It has no group if no patch needs games.
    pub(super) fn next_test_design(&self, present: &Design) -> Design {
        let (union, mut open) = (self.union(), Vec::new());
        // Open patches come before waiting ones.
        let candidates = || present.patches().chain(0..self.tests.len()).filter(|&patch| self.needs_games(patch));
        for patch in candidates().filter(|&patch| !self.must_be_alone(patch, &union)) {
            if open.len() < self.open_at_most && !open.contains(&patch) && self.fits_with(patch, &open) {
                open.push(patch);
            }
        }
        if open.is_empty() {
            return candidates().next().map(Design::of_one).unwrap_or_default();
        }
        Design { common: union, groups: vec![present.columns_for(&open)] }
    }

    /// The design of a match, which puts each patch into the first group that can take it.
    pub(super) fn match_design(&self) -> Design {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for patch in (0..self.tests.len()).filter(|&patch| self.needs_games(patch)) {
            let can_take = |group: &&mut Vec<usize>| {
                let may_share = [patch, group[0]].iter().all(|&it| !self.must_be_alone(it, &[]));
                may_share && group.len() < self.open_at_most && self.fits_with(patch, group)
            };
            match groups.iter_mut().find(can_take) {
                Some(group) => group.push(patch),
                None => groups.push(vec![patch]),
            }
        }
        Design { common: Vec::new(), groups }
    }

    fn must_be_alone(&self, patch: usize, union: &[usize]) -> bool {
        self.together == 1 || self.kinds[patch] == PatchKind::Program || !self.fits_with(patch, union)
    }

    /// A patch that must now be tested alone starts afresh, since nothing will confirm its verdict.
    pub(super) fn open(&mut self, design: &Design) {
        let union = self.union();
        for patch in design.patches() {
            if self.must_be_alone(patch, &union) && !self.tests[patch].is_alone {
                self.tests[patch] = PatchTest::default();
            }
            self.tests[patch].is_alone = self.must_be_alone(patch, &union);
        }
    }

    /// A design with branches costs builds to change. So it stays while its decided patches do no harm in their
    /// columns, and no waiting patch could take their place.
    pub(super) fn is_worth_keeping(&self, present: &Design, next: &Design) -> bool {
        let open: Vec<_> = present.patches().filter(|&patch| self.needs_games(patch)).collect();
        let is_harmless = |patch: usize| {
            let is_small = Estimate::of(self.evidence(patch).counts()).nelo.is_some_and(|it| it.abs() < HARMFUL_NELO);
            open.contains(&patch) || (is_small && !self.tests[patch].is_blamed)
        };
        open.len() > 1
            && present.patches().any(|patch| self.is_branch(patch))
            && next.patches().eq(open.iter().copied())
            && self.are_compatible(&Vec::from_iter(present.patches().chain(present.common.iter().copied())))
            && present.patches().all(is_harmless)
    }
}
