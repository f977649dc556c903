//! The games of `data` as they are stored.
//!
//! Their moves are only in the data file. So that the journal stays far smaller than that file, and never counts a game
//! that the file lacks, one record stands for all the games that were appended to it together.

use serde::{Deserialize, Serialize};

use super::{Extent, Record};
use crate::chess::{Fault, Game, GameResult, Termination, Usage};
use crate::plan::contest::{Place, SelfPlay};

#[derive(Serialize, Deserialize)]
pub struct DataRecord {
    pub first_game: u64,
    pub games: Vec<DataGameRecord>,
    /// The length and the CRC-32 of the data file, with these games.
    pub bytes: u64,
    pub crc: u32,
}

/// A game is stored as a list, since field names would triple the size of the journal.
#[derive(Serialize, Deserialize)]
pub struct DataGameRecord(
    /// The number of its opening.
    u64,
    GameResult,
    Termination,
    /// The positions that it gave.
    u64,
    /// The searches of both sides, in the order of the fields of [`Usage`].
    [u64; 6],
    /// The worker that played it.
    Option<String>,
    /// Its fault, and where the evidence lies.
    Option<(Fault, Extent)>,
);

impl DataGameRecord {
    pub fn new(opening: u64, game: &Game, positions: u64, details: Extent) -> Self {
        let [mut usage, of_black] = game.usage;
        usage += of_black;
        let Usage { moves, scored, depth, micros, nodes, node_micros } = usage;
        let (usage, fault) = ([moves, scored, depth, micros, nodes, node_micros], game.fault.clone());
        Self(opening, game.result, game.termination, positions, usage, game.worker.clone(), fault.zip(Some(details)))
    }

    fn into_records(self, number: u64) -> [Record; 4] {
        let Self(opening, result, termination, positions, usage, worker, fault) = self;
        let ([moves, scored, depth, micros, nodes, node_micros], (fault, details)) = (usage, fault.unzip());
        let usage = [Usage { moves, scored, depth, micros, nodes, node_micros }, Usage::default()];
        let game = Game { result, termination, plies: 0, opening: String::new(), hash: 0, usage, fault, worker };
        [
            Record::Pair(SelfPlay::pair(Place { pair: number, first_game: number }, opening).into()),
            Record::Game { pair: number, leg: 0, game: game.into(), sheet: details.unwrap_or_default() },
            Record::Counted { pair: number, milestone: None },
            Record::Positions(positions),
        ]
    }
}

impl DataRecord {
    /// The records that this one stands for.
    pub fn into_records(self) -> impl Iterator<Item = Record> {
        let numbers = (0..).map(move |index| self.first_game.saturating_add(index));
        self.games.into_iter().zip(numbers).flat_map(|(game, number)| game.into_records(number))
    }
}
