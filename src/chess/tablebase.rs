//! Adjudication by Syzygy tables.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};
use shakmaty_syzygy::{Tablebase, Wdl};

use super::game::{Ending, GameResult, Termination};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TablebaseRule {
    pub folders: Vec<PathBuf>,
    pub most_pieces: Option<usize>,
    /// Whether a win that the fifty-move rule would prevent still counts as a win.
    pub ignores_fifty_moves: bool,
    pub verdicts: TablebaseVerdicts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TablebaseVerdicts {
    #[default]
    All,
    Wins,
    Draws,
}

pub struct Tablebases {
    tables: Tablebase<Chess>,
    rule: TablebaseRule,
    /// The number of table files, all of which may be open at once.
    pub files: usize,
}

impl Tablebases {
    pub fn open(rule: &TablebaseRule) -> Result<Self> {
        let (mut tables, mut files) = (Tablebase::new(), 0);
        for folder in &rule.folders {
            let name = folder.display();
            let found = tables.add_directory(folder).with_context(|| format!("cannot read Syzygy tables in {name}"))?;
            ensure!(found > 0, "there are no Syzygy tables in {name}; name the folder that holds the .rtbw files");
            files += found;
        }
        Ok(Self { tables, rule: rule.clone(), files })
    }

    /// WDL tables are exact only just after a capture or a pawn move. Where a table is missing, the game goes on.
    pub fn judge(&self, position: &Chess) -> Option<Ending> {
        let most_pieces = self.tables.max_pieces().min(self.rule.most_pieces.unwrap_or(usize::MAX));
        if position.halfmoves() > 0 || position.board().occupied().count() > most_pieces {
            return None;
        }
        let result = match (self.tables.probe_wdl_after_zeroing(position).ok()?, self.rule.ignores_fifty_moves) {
            (Wdl::Win, _) | (Wdl::CursedWin, true) => GameResult::lost_by(!position.turn()),
            (Wdl::Loss, _) | (Wdl::BlessedLoss, true) => GameResult::lost_by(position.turn()),
            _ => GameResult::Draw,
        };
        let is_wanted = match self.rule.verdicts {
            TablebaseVerdicts::All => true,
            TablebaseVerdicts::Wins => result != GameResult::Draw,
            TablebaseVerdicts::Draws => result == GameResult::Draw,
        };
        is_wanted.then_some(Ending { result, termination: Termination::Tablebase })
    }
}
