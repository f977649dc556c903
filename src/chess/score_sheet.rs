//! A game's moves with the engines' scores and times. Exports such as PGN need them, but statistics do not.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess};

use super::game::Usage;
use super::referee::read_position;
use super::uci::{Evidence, Score};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ScoreSheet {
    /// The position before the book's moves.
    pub fen: String,
    pub book: Vec<UciMove>,
    pub plies: Vec<Ply>,
    /// The indices of the plies that came from an engine's own book after a search had been made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub later_book_plies: Vec<usize>,
    /// When the game began, in milliseconds since 1970.
    pub started: i64,
    /// How long the game took.
    pub millis: u64,
    /// What the engine at fault was sent and answered, if there was a fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The engine's raw output for each ply, if the plan asks for it. It is never written to disk.
    #[serde(skip)]
    pub output: Vec<Vec<u8>>,
}

impl ScoreSheet {
    pub fn start(&self, mode: CastlingMode) -> Result<Chess> {
        read_position(&self.fen, mode, "a score sheet")
    }
}

/// One move by an engine, with the figures of its search. A count that the engine did not report is zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredPly", into = "StoredPly")]
pub struct Ply {
    pub played: UciMove,
    pub score: Option<Score>,
    pub depth: u64,
    pub seldepth: u64,
    pub nodes: u64,
    pub elapsed: Duration,
}

/// A ply is stored as a list, since field names would triple the size of the file.
#[derive(Serialize, Deserialize)]
struct StoredPly(UciMove, Option<Score>, u64, u64, u64, u64);

impl From<Ply> for StoredPly {
    fn from(ply: Ply) -> Self {
        Self(ply.played, ply.score, ply.depth, ply.seldepth, ply.nodes, ply.elapsed.as_micros() as u64)
    }
}

impl From<StoredPly> for Ply {
    fn from(StoredPly(played, score, depth, seldepth, nodes, micros): StoredPly) -> Self {
        Self { played, score, depth, seldepth, nodes, elapsed: Duration::from_micros(micros) }
    }
}

impl Ply {
    pub fn usage(&self) -> Usage {
        let (depth, nodes, micros) = (self.depth, self.nodes, self.elapsed.as_micros() as u64);
        let node_micros = if nodes > 0 { micros } else { 0 };
        Usage { moves: 1, scored: self.score.is_some().into(), depth, micros, nodes, node_micros }
    }
}
