//! The games of `data` on their way to the data file and to the journal.

use std::collections::HashMap;
use std::mem;

use anyhow::{Context, Result};

use super::exported::Prefix;
use crate::chess::ScoreSheet;
use crate::chess::data::ScoredGame;
use crate::journal::record::{DataGameRecord, DataRecord};
use crate::journal::state::{Counted, RunState};
use crate::plan::DataPlan;
use crate::text;

pub struct DataGames {
    plan: DataPlan,
    /// The moves of the games that wait to be counted, by the number of their pair.
    uncounted: HashMap<u64, ScoreSheet>,
    /// The games that were counted since the last record, and what they add to the file before it is packed.
    counted: Vec<DataGameRecord>,
    content: Vec<u8>,
    last_game: u64,
    /// The file as of the last record.
    written: Prefix,
}

impl DataGames {
    pub fn new(plan: DataPlan, written: Prefix) -> Self {
        Self { plan, uncounted: HashMap::new(), counted: Vec::new(), content: Vec::new(), last_game: 0, written }
    }

    pub fn keep_until_counted(&mut self, pair: u64, sheet: ScoreSheet) {
        self.uncounted.insert(pair, sheet);
    }

    /// Returns the positions that the game adds. One that was not played out has no true result, and adds none.
    pub fn add(&mut self, state: &RunState, Counted { pair, trials, .. }: &Counted) -> Result<u64> {
        let parts = || Some((state.plan.chess()?, state.contest.self_play()?, trials.first()?.outcome.chess()?));
        let (setup, contest, game) = parts().context("only self-play in chess gives data, so this is a bug")?;
        let sheet = self.uncounted.remove(&pair.place.pair);
        let positions = match sheet.filter(|_| game.is_played_out()) {
            Some(sheet) => {
                let scored = ScoredGame::of_sheet(&sheet, game.result, setup.castling_mode())?;
                scored.write(self.plan.format, contest.positions_left(), &mut self.content)?
            }
            None => 0,
        };
        self.counted.push(DataGameRecord::new(pair.opening, game, positions, trials[0].details));
        self.last_game = pair.place.first_game;
        Ok(positions)
    }

    pub fn pending_bytes(&self) -> usize {
        self.content.len()
    }

    /// Returns the bytes to append to the file, and the record that must follow them, if any games were counted.
    pub fn take(&mut self) -> Result<Option<(Vec<u8>, DataRecord)>> {
        if self.counted.is_empty() {
            return Ok(None);
        }
        let (games, packed) =
            (mem::take(&mut self.counted), text::pack(&self.plan.file, mem::take(&mut self.content))?);
        self.written = self.written.followed_by(&packed);
        let (first_game, Prefix { bytes, crc }) = (self.last_game + 1 - games.len() as u64, self.written);
        Ok(Some((packed, DataRecord { first_game, games, bytes, crc })))
    }
}
