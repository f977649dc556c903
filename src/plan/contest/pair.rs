//! The unit of scheduling: one opening, played with both colours.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::chess::{Game, Side};
use crate::stats::Outcome;
use crate::tuner::{Proposal, Values};

/// A pair's place in the schedule. Both numbers count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub pair: u64,
    pub first_game: u64,
}

/// Its two players sit in seats 0 and 1. Its games are its legs: in leg 0 seat 0 has White, in leg 1 seat 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub place: Place,
    pub stage: usize,
    /// By seat, as indices into the stage's players.
    pub players: [usize; 2],
    /// The number to draw from the book.
    pub opening: u64,
    /// Only the first leg is played, as the command lines of other managers can ask.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_single: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
}

/// The values that the two seats play with in a tune.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Settings {
    Proposed(Proposal),
    /// The tuner is not told of these.
    Fixed([Values; 2]),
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
        Some(match self.settings.as_ref()? {
            Settings::Proposed(proposal) => [&proposal.first, &proposal.second][seat],
            Settings::Fixed(values) => &values[seat],
        })
    }

    /// The outcome of a leg for seat 0.
    pub fn outcome(leg: usize, game: &Game) -> Outcome {
        if leg == 0 { game.result.for_white() } else { game.result.for_white().flipped() }
    }

    /// The seat that faulted in a leg.
    pub fn culprit(leg: usize, game: &Game) -> Option<usize> {
        game.fault.as_ref().map(|fault| Self::seat(leg, fault.side))
    }
}
