//! Where the managers whose command lines are taken treat an engine differently.

use crate::platform::ProgramSearch;

/// The manager whose habits are followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conventions {
    #[default]
    Native,
    Fastchess,
    Cutechess,
}

impl Conventions {
    pub(super) fn program_search(self) -> ProgramSearch {
        match self {
            Self::Native => ProgramSearch::PathGamesFolder,
            Self::Fastchess => ProgramSearch::PathFolder,
            Self::Cutechess => ProgramSearch::FolderPathGames,
        }
    }
}
