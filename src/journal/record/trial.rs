//! Games and evaluations as they are stored.

use serde::{Deserialize, Serialize};

use crate::chess::{Fault, Game, GameResult, Usage};
use crate::journal::{ConnectFourGame, Evaluation, GameTermination, TrialOutcome};

/// The termination tells a game of chess from one of Connect Four, which has none of the optional fields.
#[derive(Serialize, Deserialize)]
pub struct GameRecord {
    result: GameResult,
    termination: GameTermination,
    plies: u32,
    opening: String,
    #[serde(rename = "course")]
    hash: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    usage: Option<[UsageRecord; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fault: Option<Fault>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    worker: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct UsageRecord {
    moves: u64,
    scored: u64,
    depth: u64,
    micros: u64,
    /// The first release did not record these two.
    #[serde(default)]
    nodes: u64,
    #[serde(default)]
    node_micros: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EvaluationRecord {
    Succeeded { value: f64, micros: u64 },
    Failed { failure: String, micros: u64 },
}

impl From<Usage> for UsageRecord {
    fn from(Usage { moves, scored, depth, micros, nodes, node_micros }: Usage) -> Self {
        Self { moves, scored, depth, micros, nodes, node_micros }
    }
}

impl From<UsageRecord> for Usage {
    fn from(UsageRecord { moves, scored, depth, micros, nodes, node_micros }: UsageRecord) -> Self {
        Self { moves, scored, depth, micros, nodes, node_micros }
    }
}

impl From<Game> for GameRecord {
    fn from(Game { result, termination, plies, opening, hash, usage, fault, worker }: Game) -> Self {
        let usage = usage.map(UsageRecord::from);
        let termination = GameTermination::Chess(termination);
        Self { result, termination, plies, opening, hash, usage: Some(usage), fault, worker }
    }
}

impl From<ConnectFourGame> for GameRecord {
    fn from(game: ConnectFourGame) -> Self {
        let (termination, ConnectFourGame { result, plies, opening, hash }) = (game.termination(), game);
        Self { result, termination, plies, opening, hash, usage: None, fault: None, worker: None }
    }
}

impl From<GameRecord> for TrialOutcome {
    fn from(GameRecord { result, termination, plies, opening, hash, usage, fault, worker }: GameRecord) -> Self {
        let GameTermination::Chess(termination) = termination else {
            return Self::ConnectFour(ConnectFourGame { result, plies, opening, hash });
        };
        let usage = usage.unwrap_or_default().map(Usage::from);
        Self::Chess(Game { result, termination, plies, opening, hash, usage, fault, worker })
    }
}

impl From<Evaluation> for EvaluationRecord {
    fn from(Evaluation { value, micros }: Evaluation) -> Self {
        match value {
            Ok(value) => Self::Succeeded { value, micros },
            Err(failure) => Self::Failed { failure, micros },
        }
    }
}

impl From<EvaluationRecord> for TrialOutcome {
    fn from(record: EvaluationRecord) -> Self {
        Self::Evaluation(match record {
            EvaluationRecord::Succeeded { value, micros } => Evaluation { value: Ok(value), micros },
            EvaluationRecord::Failed { failure, micros } => Evaluation { value: Err(failure), micros },
        })
    }
}
