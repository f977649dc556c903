//! A finished game: its result, why it ended, and what the engines' searches used. Its moves are in a `ScoreSheet`.

use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use crate::stats::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    White,
    Black,
}

impl From<Color> for Side {
    fn from(color: Color) -> Self {
        color.fold_wb(Self::White, Self::Black)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GameResult {
    #[serde(rename = "1-0")]
    WhiteWins,
    #[serde(rename = "0-1")]
    BlackWins,
    #[serde(rename = "1/2-1/2")]
    Draw,
}

impl GameResult {
    pub fn lost_by(loser: Color) -> Self {
        loser.fold_wb(Self::BlackWins, Self::WhiteWins)
    }

    pub fn for_white(self) -> Outcome {
        match self {
            Self::WhiteWins => Outcome::Win,
            Self::BlackWins => Outcome::Loss,
            Self::Draw => Outcome::Draw,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Termination {
    Checkmate,
    Stalemate,
    Repetition,
    FiftyMoves,
    InsufficientMaterial,
    Adjudication,
    Tablebase,
    MaxMoves,
    /// `data` dropped the opening after one search.
    Lopsided,
    TimeForfeit,
    IllegalMove,
    Crash,
    Stall,
}

impl Termination {
    pub fn is_fault(self) -> bool {
        matches!(self, Self::TimeForfeit | Self::IllegalMove | Self::Crash | Self::Stall)
    }
}

/// Results and terminations are displayed by the names that serde stores.
impl fmt::Display for GameResult {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Termination {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    pub result: GameResult,
    pub termination: Termination,
}

impl Ending {
    pub fn draw(termination: Termination) -> Self {
        Self { result: GameResult::Draw, termination }
    }

    pub fn loss(loser: Color, termination: Termination) -> Self {
        Self { result: GameResult::lost_by(loser), termination }
    }
}

/// An engine's failure that ended a game. The game's [`Termination`] says which kind it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub side: Side,
    /// The overrun as `12ms`, the illegal move as sent, how the process ended, or which reply never came.
    pub detail: String,
}

/// The totals of one side's searches, from which its mean depth, time per move and speed are derived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub moves: u64,
    /// The number of moves that came with a score. `depth` is the sum over those moves.
    pub scored: u64,
    pub depth: u64,
    pub micros: u64,
    /// The nodes that searches reported, and the time of those searches alone.
    pub nodes: u64,
    pub node_micros: u64,
}

impl Usage {
    pub fn mean_depth(&self) -> Option<f64> {
        (self.scored > 0).then(|| self.depth as f64 / self.scored as f64)
    }

    pub fn mean_seconds(&self) -> Option<f64> {
        (self.moves > 0).then(|| self.micros as f64 / 1e6 / self.moves as f64)
    }

    pub fn nodes_per_second(&self) -> Option<u64> {
        (self.node_micros > 0).then(|| (self.nodes as f64 * 1e6 / self.node_micros as f64) as u64)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.moves = self.moves.saturating_add(other.moves);
        self.scored = self.scored.saturating_add(other.scored);
        self.depth = self.depth.saturating_add(other.depth);
        self.micros = self.micros.saturating_add(other.micros);
        self.nodes = self.nodes.saturating_add(other.nodes);
        self.node_micros = self.node_micros.saturating_add(other.node_micros);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    pub result: GameResult,
    pub termination: Termination,
    /// The length of the game, including the book's moves.
    pub plies: u32,
    /// The FEN of the position after the book's moves.
    pub opening: String,
    /// A hash of the positions played through, by which repeated games are recognised.
    pub hash: u64,
    /// The totals for White and for Black, in that order.
    pub usage: [Usage; 2],
    pub fault: Option<Fault>,
    /// The cluster's worker that played the game, unless it was played on this machine.
    pub worker: Option<String>,
}

impl Game {
    /// Whether the result follows from the play, and not from a fault or a dropped opening.
    pub fn is_played_out(&self) -> bool {
        self.fault.is_none() && self.termination != Termination::Lopsided
    }

    /// Why the game ended, in the words that fastchess and cutechess-cli use, since scripts look for them.
    pub fn reason(&self) -> String {
        let winner = if self.result == GameResult::WhiteWins { "White" } else { "Black" };
        let (offender, detail) = match &self.fault {
            Some(Fault { side: Side::White, detail }) => ("White", detail.as_str()),
            Some(Fault { side: Side::Black, detail }) => ("Black", detail.as_str()),
            None => (if self.result == GameResult::WhiteWins { "Black" } else { "White" }, ""),
        };
        let is_draw = self.result == GameResult::Draw;
        match self.termination {
            Termination::Checkmate => format!("{winner} mates"),
            Termination::Stalemate => "Draw by stalemate".to_owned(),
            Termination::Repetition => "Draw by 3-fold repetition".to_owned(),
            Termination::FiftyMoves => "Draw by fifty moves rule".to_owned(),
            Termination::InsufficientMaterial => "Draw by insufficient mating material".to_owned(),
            Termination::Adjudication | Termination::MaxMoves if is_draw => "Draw by adjudication".to_owned(),
            Termination::Adjudication | Termination::MaxMoves => format!("{winner} wins by adjudication"),
            Termination::Lopsided => "The opening is lopsided".to_owned(),
            Termination::Tablebase if is_draw => "Draw by adjudication: SyzygyTB".to_owned(),
            Termination::Tablebase => format!("{winner} wins by adjudication: SyzygyTB"),
            Termination::TimeForfeit if is_draw => "Draw by timeout".to_owned(),
            Termination::TimeForfeit => format!("{offender} loses on time ({detail} overrun)"),
            Termination::IllegalMove => format!("{offender} makes an illegal move"),
            Termination::Crash => format!("{offender} disconnects"),
            Termination::Stall => format!("{offender}'s connection stalls"),
        }
    }

    /// What the engine at fault did, as the end of a sentence that starts with its name.
    pub fn describe_fault(&self) -> Option<String> {
        let detail = &self.fault.as_ref()?.detail;
        Some(match self.termination {
            Termination::TimeForfeit => format!("overran its time by {detail}"),
            Termination::IllegalMove if detail.is_empty() => "sent `bestmove` without a move".to_owned(),
            Termination::IllegalMove => format!("played the illegal move `{detail}`"),
            _ => detail.clone(),
        })
    }
}
