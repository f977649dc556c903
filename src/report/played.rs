//! A finished game together with its place in the run.

use super::GameRow;
use crate::chess::{Game, ScoreSheet, Side};
use crate::plan::Plan;
use crate::plan::contest::Pair;

pub struct PlayedGame<'a> {
    pub plan: &'a Plan,
    pub pair: &'a Pair,
    pub leg: usize,
    pub game: &'a Game,
    pub sheet: &'a ScoreSheet,
}

impl<'a> PlayedGame<'a> {
    pub fn new(plan: &'a Plan, pair: &'a Pair, leg: usize, game: &'a Game, sheet: &'a ScoreSheet) -> Self {
        Self { plan, pair, leg, game, sheet }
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

    pub fn row(&self) -> GameRow<'a> {
        GameRow {
            game: self.number(),
            pair: self.pair.place.pair,
            white: self.name(Side::White),
            black: self.name(Side::Black),
            result: self.game.result,
            termination: self.game.termination,
            plies: self.game.plies,
            opening: &self.game.opening,
            worker: self.game.worker.as_deref().unwrap_or_default(),
            stage: self.pair.stage + 1,
        }
    }
}
