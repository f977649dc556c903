//! What came of one trial: a game, or an evaluation of an objective.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::chess::{Game, GameResult, Termination};
use crate::plan::contest::{GameHash, Pair, Score, TrialResult};

#[derive(Clone, Debug, PartialEq)]
pub enum TrialOutcome {
    Chess(Game),
    ConnectFour(ConnectFourGame),
    Evaluation(Evaluation),
    /// A game of which no more was kept, as in the drop-in's `config.json`.
    SavedResult(GameResult, Option<GameHash>),
}

/// Red moves first, and is reported as White.
#[derive(Clone, Debug, PartialEq)]
pub struct ConnectFourGame {
    pub result: GameResult,
    pub plies: u32,
    /// The columns of the opening moves, as digits.
    pub opening: String,
    /// A hash of the positions played through, by which repeated games are recognised.
    pub hash: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// The finite number that the command printed or, if it failed, the end of a sentence that says how.
    pub value: Result<f64, String>,
    pub micros: u64,
}

/// Why a game of either kind ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GameTermination {
    FourInARow,
    FullBoard,
    #[serde(untagged)]
    Chess(Termination),
}

impl fmt::Display for GameTermination {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl ConnectFourGame {
    pub fn termination(&self) -> GameTermination {
        if self.result == GameResult::Draw { GameTermination::FullBoard } else { GameTermination::FourInARow }
    }
}

impl TrialOutcome {
    pub fn chess(&self) -> Option<&Game> {
        if let Self::Chess(game) = self { Some(game) } else { None }
    }

    pub fn game_result(&self) -> Option<GameResult> {
        match self {
            Self::Chess(Game { result, .. })
            | Self::ConnectFour(ConnectFourGame { result, .. })
            | Self::SavedResult(result, _) => Some(*result),
            Self::Evaluation(_) => None,
        }
    }

    pub fn game_hash(&self) -> Option<GameHash> {
        match self {
            Self::Chess(Game { opening, hash, .. }) | Self::ConnectFour(ConnectFourGame { opening, hash, .. }) => {
                Some(GameHash { opening: crc32fast::hash(opening.as_bytes()), moves: (hash ^ (hash >> 32)) as u32 })
            }
            Self::SavedResult(_, hash) => *hash,
            Self::Evaluation(_) => None,
        }
    }

    /// What a contest is told if this is the outcome of `leg`.
    pub fn result(&self, leg: usize) -> TrialResult {
        let hash = self.game_hash();
        let game = |it, faulty_seat| TrialResult { score: Score::Game(Pair::outcome(leg, it)), faulty_seat, hash };
        match self {
            Self::Chess(it) => game(it.result, it.fault.as_ref().map(|fault| Pair::seat(leg, fault.side))),
            Self::ConnectFour(ConnectFourGame { result, .. }) | Self::SavedResult(result, _) => game(*result, None),
            Self::Evaluation(Evaluation { value, .. }) => TrialResult {
                score: Score::Value(value.as_ref().ok().copied()),
                faulty_seat: value.is_err().then_some(leg),
                hash,
            },
        }
    }

    /// What went wrong, as the end of a sentence about the engine or the command at fault.
    pub fn describe_fault(&self) -> Option<String> {
        match self {
            Self::Chess(game) => game.describe_fault(),
            Self::Evaluation(evaluation) => evaluation.value.clone().err(),
            Self::ConnectFour(_) | Self::SavedResult(..) => None,
        }
    }
}
