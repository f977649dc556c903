//! Training data: a game with a score for each position, and the two forms in which trainers read it.

mod quiet;
pub mod viri;

use std::io::Write;

use anyhow::{Context, Result};
pub use quiet::is_quiet;
use serde::{Deserialize, Serialize};
use shakmaty::{CastlingMode, Chess, Color, Move, Position};

use super::referee::append_fen;
use super::uci::Score;
use super::{GameResult, ScoreSheet};

/// Engines and managers write a mate as a number from this on.
pub const MATE_CENTIPAWNS: i16 = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum DataFormat {
    /// A line for each quiet position: `FEN | score | result`
    Text,
    /// Whole games in viriformat
    Viri,
}

/// A game from the end of its opening on.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredGame {
    pub start: Chess,
    /// Each move, with White's score of the position before it. A mate or a missing score is `±i16::MAX`.
    pub moves: Vec<(Move, i16)>,
    pub result: GameResult,
}

impl ScoredGame {
    pub fn of_sheet(sheet: &ScoreSheet, result: GameResult, mode: CastlingMode) -> Result<Self> {
        let mut position = sheet.start(mode)?;
        for written in &sheet.book {
            position.play_unchecked(written.to_move(&position).context("an opening has an illegal move")?);
        }
        let (start, mut moves) = (position.clone(), Vec::with_capacity(sheet.plies.len()));
        for ply in &sheet.plies {
            let played = ply.played.to_move(&position).context("a game has an illegal move")?;
            moves.push((played, score_for_white(ply.score, position.turn())));
            position.play_unchecked(played);
        }
        Ok(Self { start, moves, result })
    }

    /// The positions that a static evaluation can learn from, with White's scores: those that are quiet, not in check
    /// and not scored as a mate.
    pub fn quiet_positions(&self) -> impl Iterator<Item = (Chess, i16)> {
        let mut position = self.start.clone();
        self.moves.iter().filter_map(move |&(played, score)| {
            let has_score = (1 - MATE_CENTIPAWNS..MATE_CENTIPAWNS).contains(&score);
            let is_kept = has_score && !position.is_check() && is_quiet(&position, played);
            let kept = is_kept.then(|| (position.clone(), score));
            position.play_unchecked(played);
            kept
        })
    }

    /// Appends the game, and returns the number of its quiet positions. Text stops after `wanted` of them. A game that
    /// has none is left out.
    pub fn write(&self, format: DataFormat, wanted: u64, out: &mut Vec<u8>) -> Result<u64> {
        if format == DataFormat::Viri {
            let positions = self.quiet_positions().count() as u64;
            return if positions == 0 { Ok(0) } else { viri::write_game(self, out).map(|()| positions) };
        }
        let (mode, points, mut positions) = (self.start.castles().mode(), self.result.for_white().points(), 0);
        for (number, (position, score)) in (1..=wanted).zip(self.quiet_positions()) {
            append_fen(&position, mode, out);
            writeln!(out, " | {score} | {points:.1}")?;
            positions = number;
        }
        Ok(positions)
    }
}

fn score_for_white(score: Option<Score>, mover: Color) -> i16 {
    let for_mover = match score {
        Some(Score::Centipawns(value)) => value.clamp((-i16::MAX).into(), i16::MAX.into()) as i16,
        Some(Score::Mate(..=0)) => -i16::MAX,
        Some(Score::Mate(1..)) | None => i16::MAX,
    };
    mover.fold_wb(for_mover, -for_mover)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::chess::epd::STANDARD_START;

    #[test]
    fn text_has_only_quiet_scored_positions_and_is_for_white() {
        let plies = [
            ("e7e5", json!({"cp": -20})),
            ("f2f4", json!({"cp": 35})),
            ("d8h4", json!({"cp": 50})),  // A pawn could be won.
            ("g2g3", json!({"cp": 10})),  // White is in check.
            ("h4d8", json!({"cp": -90})), // A pawn could be won.
            ("f4e5", json!({"cp": 99})),  // A capture follows.
            ("a7a6", json!(null)),
            ("a2a3", json!({"mate": 9})),
            ("a6a5", json!({"cp": -31_000})),
            ("a3a4", json!({"cp": 120})),
        ];
        let plies = plies.map(|(played, score)| json!([played, score, 1, 1, 1, 1]));
        let sheet = json!({"fen": STANDARD_START, "book": ["e2e4"], "plies": plies, "started": 0, "millis": 0});
        let (sheet, mut text) = (serde_json::from_value(sheet).unwrap(), Vec::new());
        let game = ScoredGame::of_sheet(&sheet, GameResult::BlackWins, CastlingMode::Standard).unwrap();
        assert_eq!(game.write(DataFormat::Text, 9, &mut text).unwrap(), 3);
        assert_eq!(
            String::from_utf8(text).unwrap(),
            "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1 | 20 | 0.0\n\
             rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2 | 35 | 0.0\n\
             rnbqkbnr/1ppp1ppp/8/p3P3/4P3/P5P1/1PPP3P/RNBQKBNR w KQkq - 0 6 | 120 | 0.0\n"
        );
        assert_eq!(game.write(DataFormat::Text, 2, &mut Vec::new()).unwrap(), 2);
        assert_eq!(game.write(DataFormat::Viri, 2, &mut Vec::new()).unwrap(), 3);
    }
}
