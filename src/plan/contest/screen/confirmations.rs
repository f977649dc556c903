//! The ordinary tests that follow a screen's shared games: some patches, all in one player, against the base.

use crate::plan::contest::{Counting, Evidence};
use crate::plan::{Stage, StageKind};
use crate::stats::{Counts, Sprt, Verdict};

pub struct Confirmation {
    pub stage: Stage,
    pub patches: Vec<usize>,
    /// As for a patch, it is undecided if the games only repeat earlier ones, and there is none at the cap.
    pub verdict: Option<Verdict>,
    pub(super) games: u64,
    pub(super) counts: Counts,
}

pub struct Confirmations {
    /// The plan's tests, of which the first is that of the shared games.
    tests: Vec<Sprt>,
    /// They are in the order of their stages.
    begun: Vec<Confirmation>,
    pub(super) cap: Option<u64>,
}

impl Confirmations {
    pub(super) fn new(tests: &[Sprt], cap: Option<u64>) -> Self {
        Self { tests: tests.to_vec(), begun: Vec::new(), cap }
    }

    pub(super) fn all(&self) -> &[Confirmation] {
        &self.begun
    }

    /// Those that these patches have begun together, in order.
    pub fn of(&self, patches: &[usize]) -> impl Iterator<Item = &Confirmation> {
        self.begun.iter().filter(move |confirmation| confirmation.patches == patches)
    }

    pub(super) fn in_stage(&self, stage: Stage) -> Option<&Confirmation> {
        self.begun.get(stage.index.checked_sub(1)?)
    }

    pub(super) fn games_left(&self, confirmation: &Confirmation) -> Option<u64> {
        self.cap.map(|cap| cap.saturating_sub(confirmation.games))
    }

    /// The verdict of these patches over all tests after the first.
    pub(super) fn verdict(&self, patches: &[usize]) -> Verdict {
        let mut verdicts = self.of(patches).map(|confirmation| confirmation.verdict);
        let mut of_each_test = (1..self.tests.len()).map(|_| verdicts.next().flatten().unwrap_or_default());
        of_each_test.find(|&verdict| verdict != Verdict::H1).unwrap_or(Verdict::H1)
    }

    /// Returns the stage in which these patches need games, if any. It begins here if it is new.
    pub(super) fn next_stage(&mut self, patches: &[usize]) -> Option<Stage> {
        let passed = self.of(patches).filter(|confirmation| confirmation.verdict == Some(Verdict::H1)).count();
        if let Some(last) = self.of(patches).nth(passed) {
            return (last.verdict.is_none() && self.games_left(last) != Some(0)).then_some(last.stage);
        }
        self.tests.get(passed + 1)?;
        let stage = Stage { index: self.begun.len() + 1, kind: StageKind::Confirmation(passed + 1) };
        let (patches, counts) = (patches.to_vec(), Counts::Pairs([0; 5]));
        self.begun.push(Confirmation { stage, patches, verdict: None, games: 0, counts });
        Some(stage)
    }

    /// Counts a pair of a stage that has begun, and returns any verdict.
    pub(super) fn count(&mut self, stage: Stage, evidence: Evidence, counting: &Counting) -> Option<Verdict> {
        let confirmation = &mut self.begun[stage.index - 1];
        confirmation.verdict = evidence.verdict(&self.tests[stage.number() - 1], counting);
        (confirmation.games, confirmation.counts) = (confirmation.games + 2, evidence.counts);
        confirmation.verdict
    }
}
