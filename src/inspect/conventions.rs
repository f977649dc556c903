//! Where the managers whose command lines are taken treat an engine differently.

use anyhow::Result;

use crate::chess::uci::{Declaration, Setting};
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
    /// The other managers pass fractions on, and OpenBench's tunes of real values rely on that.
    pub fn setting(self, option: &Declaration, value: &str) -> Result<Setting> {
        if self == Self::Native { option.setting(value) } else { option.setting_with_fraction(value) }
    }

    pub(super) fn program_search(self) -> ProgramSearch {
        match self {
            Self::Native => ProgramSearch::PathGamesFolder,
            Self::Fastchess => ProgramSearch::PathFolder,
            Self::Cutechess => ProgramSearch::FolderPathGames,
        }
    }
}
