//! A finished trial together with its place in the run, from which its PGN, CSV row and fault files are written.

use crate::chess::{Game, ScoreSheet, Side};
use crate::journal::{Details, TrialOutcome};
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
}
