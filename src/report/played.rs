//! A finished trial together with its place in the run, from which its PGN, CSV row and fault files are written.

use std::borrow::Cow;

use crate::chess::{Game, ScoreSheet, Side};
use crate::journal::{Details, TrialOutcome};
use crate::plan::contest::Pair;
use crate::plan::{ChessSetup, Plan};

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

    /// The number by which the setup knows the engine of a side.
    pub fn engine_index(&self, setup: &ChessSetup, side: Side) -> usize {
        setup.engine_index(self.pair, Pair::seat(self.leg, side))
    }

    pub fn name(&self, side: Side) -> Cow<'a, str> {
        self.plan.seat_name(self.pair, Pair::seat(self.leg, side))
    }
}
