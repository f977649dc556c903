//! Finds the pairs among games that were written as they finished.
//!
//! Two games are a pair if they have the same opening, players and limits, with colours swapped. A reused book
//! leaves a choice, which the `Round` tag settles: fastchess gives both games one round, cutechess-cli not always.

use std::collections::{HashMap, VecDeque};

use super::game::ImportedGame;
use crate::chess::Game;

/// How many games later a partner is still found. A manager plays far fewer than this at once.
const LOOKAHEAD: usize = 20_000;

/// The indices of White and Black, each with the number of its limit.
type Seats = [(usize, usize); 2];
/// The seats and the hash of the opening.
type PairKey = (Seats, Option<u64>);

pub struct PairedGame {
    /// Pairs are counted from 1, and a single game has a number to itself.
    pub pair: u64,
    /// The indices of White and Black.
    pub players: [usize; 2],
    /// The numbers of their limits.
    pub limits: [usize; 2],
    pub game: Game,
    pub role: PairRole,
}

pub enum PairRole {
    Single,
    /// The first game of a pair carries the second.
    First(Game),
    Second,
}

#[derive(Default)]
pub struct Pairing {
    /// The waiting games. Each has the number of its pair once an earlier game has claimed it.
    window: VecDeque<(Seats, ImportedGame, Option<u64>)>,
    /// How many games have left the window.
    passed: usize,
    /// The unclaimed games by their index among all games, oldest first, with their rounds.
    unclaimed: HashMap<PairKey, VecDeque<(usize, Option<u64>)>>,
    pairs: u64,
}

impl Pairing {
    /// Takes the next game, and returns the oldest once the window is full.
    pub fn push(&mut self, players: [usize; 2], limits: [usize; 2], imported: ImportedGame) -> Option<PairedGame> {
        let seats = [0, 1].map(|side| (players[side], limits[side]));
        let serial = self.passed + self.window.len();
        self.unclaimed.entry((seats, imported.opening)).or_default().push_back((serial, imported.round));
        self.window.push_back((seats, imported, None));
        if self.window.len() > LOOKAHEAD { self.pop() } else { None }
    }

    pub fn pop(&mut self) -> Option<PairedGame> {
        let (seats, imported, claimed) = self.window.pop_front()?;
        let (players, limits) = (seats.map(|(player, _)| player), seats.map(|(_, limit)| limit));
        self.passed += 1;
        if let Some(pair) = claimed {
            return Some(PairedGame { pair, players, limits, game: imported.game, role: PairRole::Second });
        }
        self.pairs += 1;
        self.claim((seats, imported.opening), 0);
        let partner = self.claim_partner(seats, &imported).map(|serial| {
            let (_, partner, claimed) = &mut self.window[serial - self.passed];
            *claimed = Some(self.pairs);
            partner.game.clone()
        });
        let role = partner.map_or(PairRole::Single, PairRole::First);
        Some(PairedGame { pair: self.pairs, players, limits, game: imported.game, role })
    }

    fn claim_partner(&mut self, [white, black]: Seats, imported: &ImportedGame) -> Option<usize> {
        let (own, swapped) = (([white, black], imported.opening), ([black, white], imported.opening));
        let in_round = |key, round: Option<u64>| {
            round?;
            self.unclaimed.get(&key)?.iter().position(|&(_, other)| other == round)
        };
        let index = in_round(swapped, imported.round).or_else(|| {
            let &(_, round) = self.unclaimed.get(&swapped)?.front()?;
            (imported.opening.is_some() && in_round(own, round).is_none()).then_some(0)
        })?;
        self.claim(swapped, index)
    }

    fn claim(&mut self, key: PairKey, index: usize) -> Option<usize> {
        let games = self.unclaimed.get_mut(&key)?;
        let (serial, _) = games.remove(index)?;
        if games.is_empty() {
            self.unclaimed.remove(&key);
        }
        Some(serial)
    }
}
