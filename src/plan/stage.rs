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
    /// A tuner chooses the values that are played.
    Tuning,
    /// A tune's result is measured against its start.
    Verification,
}

impl Stage {
    pub const fn of_tournament(index: usize) -> Self {
        Self { index, kind: StageKind::Tournament }
    }

    pub fn is_verification(self) -> bool {
        self.kind == StageKind::Verification
    }

    /// Where the stage's limit stands in [`ChessSetup::limits`](super::ChessSetup::limits).
    pub(super) fn limit_index(self) -> usize {
        match self.kind {
            StageKind::Tournament => self.index,
            StageKind::Tuning => 0,
            StageKind::Verification => 1,
        }
    }
}
