//! The stages of a run. Each has its own players, limit and standings.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stage {
    /// The first stage of a run has the index 0.
    pub index: usize,
    pub kind: StageKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StageKind {
    /// Engines play each other, in a match or in one stage of a test.
    Tournament,
    /// The two players of each pair share out a screen's open patches.
    Screen,
    /// Patches that have passed play the base in an ordinary test. The number is that of the test in the plan.
    Confirmation(usize),
    /// A tuner chooses the values that are played.
    Tuning,
    /// A tune's result is measured against its start. The number is that of the limit among the verification's own.
    Verification(usize),
}

impl Stage {
    pub const SCREEN: Self = Self { index: 0, kind: StageKind::Screen };

    pub const fn of_tournament(index: usize) -> Self {
        Self { index, kind: StageKind::Tournament }
    }

    /// The stage's number, from 1, in reports. All confirmations by the same test of the plan have the same.
    pub fn number(self) -> usize {
        1 + if let StageKind::Confirmation(test) = self.kind { test } else { self.index }
    }

    pub fn is_verification(self) -> bool {
        matches!(self.kind, StageKind::Verification(_))
    }

    /// Where the stage's limit stands in [`ChessSetup::limits`](super::ChessSetup::limits).
    pub(super) fn limit_index(self) -> usize {
        match self.kind {
            StageKind::Tournament => self.index,
            StageKind::Confirmation(test) => test,
            StageKind::Screen | StageKind::Tuning => 0,
            StageKind::Verification(limit) => limit.saturating_add(1),
        }
    }
}
