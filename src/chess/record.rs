//! How a game ended, without its moves. This is all that statistics and tuners need.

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
    TimeForfeit,
    IllegalMove,
    Crash,
    Stall,
}

/// Implements `Display` with the names that serde writes.
macro_rules! display_as_stored {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_stored!(GameResult, Termination);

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

/// Who ended the game by misbehaving. The termination says how.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub side: Side,
    /// The overrun as `12ms`, the illegal move as sent, the fate of the process, or what it failed to answer.
    pub detail: String,
}

/// Sums over one side's searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub moves: u64,
    /// The moves that came with a score, over which `depth` is summed.
    pub scored: u64,
    pub depth: u64,
    pub micros: u64,
}

impl Usage {
    pub fn mean_depth(&self) -> Option<f64> {
        (self.scored > 0).then(|| self.depth as f64 / self.scored as f64)
    }

    pub fn mean_seconds(&self) -> Option<f64> {
        (self.moves > 0).then(|| self.micros as f64 / 1e6 / self.moves as f64)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.moves = self.moves.saturating_add(other.moves);
        self.scored = self.scored.saturating_add(other.scored);
        self.depth = self.depth.saturating_add(other.depth);
        self.micros = self.micros.saturating_add(other.micros);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    pub result: GameResult,
    pub termination: Termination,
    /// The book's moves are included.
    pub plies: u32,
    /// The position in which the engines took over.
    pub opening: String,
    /// A hash of the positions played through, by which repeated games are recognised.
    pub hash: u64,
    /// White's searches come first, then Black's.
    pub usage: [Usage; 2],
    pub fault: Option<Fault>,
    /// The cluster's worker that played the game, unless it was played on this machine.
    pub worker: Option<String>,
}

impl Game {
    /// Why the game ended, in the words that fastchess and cutechess-cli use, since scripts look for them.
    pub fn reason(&self) -> String {
        let winner = if self.result == GameResult::WhiteWins { "White" } else { "Black" };
        let (culprit, detail) = match &self.fault {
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
            Termination::Tablebase if is_draw => "Draw by adjudication: SyzygyTB".to_owned(),
            Termination::Tablebase => format!("{winner} wins by adjudication: SyzygyTB"),
            Termination::TimeForfeit if is_draw => "Draw by timeout".to_owned(),
            Termination::TimeForfeit => format!("{culprit} loses on time ({detail} overrun)"),
            Termination::IllegalMove => format!("{culprit} makes an illegal move"),
            Termination::Crash => format!("{culprit} disconnects"),
            Termination::Stall => format!("{culprit}'s connection stalls"),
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
