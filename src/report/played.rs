//! A finished trial together with its place in the run, and what it adds to the run's files.

use anyhow::Result;

use super::{GameRow, NamedFile, faults, objective, pgn, write_game_row};
use crate::chess::{Game, ScoreSheet, Side};
use crate::journal::{Details, GameTermination, TrialOutcome};
use crate::plan::Plan;
use crate::plan::contest::Pair;

#[derive(Clone, Copy)]
pub struct PlayedTrial<'a> {
    pub plan: &'a Plan,
    pub pair: &'a Pair,
    pub leg: usize,
    pub outcome: &'a TrialOutcome,
    pub details: &'a Details,
}

/// A trial that is a game of chess.
pub struct PlayedGame<'a> {
    pub trial: PlayedTrial<'a>,
    pub game: &'a Game,
    pub sheet: &'a ScoreSheet,
}

impl<'a> PlayedTrial<'a> {
    pub fn chess(self) -> Option<PlayedGame<'a>> {
        let (TrialOutcome::Chess(game), Details::Moves(sheet)) = (self.outcome, self.details) else { return None };
        Some(PlayedGame { trial: self, game, sheet })
    }

    pub fn number(&self) -> u64 {
        self.pair.game_number(self.leg)
    }

    pub fn player(&self, side: Side) -> usize {
        self.pair.player(self.leg, side)
    }

    pub fn name(&self, side: Side) -> &'a str {
        self.plan.players(self.pair.stage)[self.player(side)]
    }

    /// Writes nothing unless the trial is a game of chess.
    pub fn write_pgn(self, out: &mut Vec<u8>) -> Result<()> {
        self.chess().map_or(Ok(()), |game| pgn::write_pgn(&game, out))
    }

    pub fn write_csv_row(self, out: &mut Vec<u8>) -> Result<()> {
        let (result, termination, plies, opening, worker) = match self.outcome {
            TrialOutcome::Chess(it) => {
                (it.result, GameTermination::Chess(it.termination), it.plies, &it.opening, it.worker.as_deref())
            }
            TrialOutcome::ConnectFour(it) => (it.result, it.termination(), it.plies, &it.opening, None),
            TrialOutcome::Evaluation(evaluation) => return objective::write_evaluation_row(self, evaluation, out),
            TrialOutcome::SavedResult(_) => return Ok(()),
        };
        let (game, pair, stage) = (self.number(), self.pair.place.pair, self.pair.stage.index + 1);
        let (white, black, worker) = (self.name(Side::White), self.name(Side::Black), worker.unwrap_or_default());
        write_game_row(&GameRow { game, pair, white, black, result, termination, plies, opening, worker, stage }, out)
    }

    /// The evidence of the trial's fault, if it had one.
    pub fn fault_files(self) -> Vec<NamedFile> {
        match self.details {
            Details::Moves(_) => self.chess().map(|game| faults::of_game(&game)).unwrap_or_default(),
            Details::Failure(evidence) => faults::of_evaluation(self, evidence).into_iter().collect(),
            Details::None => Vec::new(),
        }
    }
}
