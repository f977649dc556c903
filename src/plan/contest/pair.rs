//! The unit of scheduling: two trials that are counted together, such as one opening played with both colours.

use std::ops::Range;

use crate::chess::{GameResult, Side};
use crate::plan::Stage;
use crate::stats::Outcome;
use crate::tuner::Values;

/// A pair's place in the schedule. Both numbers count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub pair: u64,
    pub first_game: u64,
}

/// A pair's two players sit in seats 0 and 1, and its two trials are legs 0 and 1. In a game, the seat with the leg's
/// number has White. In an evaluation, that seat's values are evaluated.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub place: Place,
    pub stage: Stage,
    /// Each seat's index among the stage's players.
    pub players: [usize; 2],
    /// The number to draw from the book.
    pub opening: u64,
    /// Only the first leg is played, as in self-play, and as the command lines of other managers can ask.
    pub is_single: bool,
    pub settings: Option<Settings>,
    pub patches: Option<PatchSets>,
}

/// The patches that the two seats play with in a screen.
#[derive(Clone, Debug, PartialEq)]
pub struct PatchSets {
    /// A new round begins whenever the design changes, and with each confirmation.
    pub round: u64,
    /// Each seat's patches, in ascending order.
    pub seats: [Vec<usize>; 2],
}

/// The values that the two seats play with in a tune.
#[derive(Clone, Debug, PartialEq)]
pub enum Settings {
    Proposed([Values; 2]),
    /// The tuner did not propose these values, and is not told their result.
    Fixed([Values; 2]),
}

/// Whose values a seat has in the tune of an objective.
#[derive(Clone, Copy)]
pub enum SeatRole {
    Offspring,
    Best,
    Start,
}

/// What a contest is told of one leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrialResult {
    pub score: Score,
    pub faulty_seat: Option<usize>,
    pub hash: Option<GameHash>,
}

/// What shows that a game replays an opening, and whether it then repeats the earlier game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GameHash {
    pub opening: u32,
    pub moves: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score {
    /// How a game ended for seat 0.
    Game(Outcome),
    /// What an evaluation found, unless it failed.
    Value(Option<f64>),
}

impl Pair {
    pub fn legs(&self) -> Range<usize> {
        0..if self.is_single { 1 } else { 2 }
    }

    pub fn game_number(&self, leg: usize) -> u64 {
        self.place.first_game + leg as u64
    }

    pub fn seat(leg: usize, side: Side) -> usize {
        if side == Side::White { leg } else { 1 - leg }
    }

    pub fn player(&self, leg: usize, side: Side) -> usize {
        self.players[Self::seat(leg, side)]
    }

    pub fn values(&self, seat: usize) -> Option<&Values> {
        self.settings.as_ref().map(|(Settings::Proposed(values) | Settings::Fixed(values))| &values[seat])
    }

    pub fn patches_of(&self, seat: usize) -> Option<&[usize]> {
        self.patches.as_ref().map(|patches| patches.seats[seat].as_slice())
    }

    pub fn round(&self) -> Option<u64> {
        self.patches.as_ref().map(|patches| patches.round)
    }

    /// How a leg's game ended for seat 0.
    pub fn outcome(leg: usize, result: GameResult) -> Outcome {
        if leg == 0 { result.for_white() } else { result.for_white().flipped() }
    }

    pub fn is_proposed(&self) -> bool {
        matches!(self.settings, Some(Settings::Proposed(_)))
    }

    pub fn role(&self, seat: usize) -> SeatRole {
        match (self.is_proposed(), self.stage.is_verification(), seat) {
            (true, ..) => SeatRole::Offspring,
            (false, true, 0) => SeatRole::Best,
            (false, ..) => SeatRole::Start,
        }
    }
}
