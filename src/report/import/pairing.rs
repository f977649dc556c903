//! Finding the pairs among games that were written as they finished.
//!
//! Two games are a pair if they have the same opening and the same players with colours swapped. A book that wraps round
//! leaves a choice, which the `Round` tag settles: fastchess gives both games one round, cutechess-cli not always.

use std::collections::{HashMap, VecDeque};

use crate::chess::Game;

/// How many games later a partner is still found. A manager plays far fewer than this at once.
const LOOKAHEAD: usize = 20_000;

pub struct Entry {
    /// White and Black.
    pub players: [usize; 2],
    /// A hash of the `Round` tag, unless that is unknown.
    pub round: Option<u64>,
    /// A hash of the opening. There is none for the start position without book moves, which tells no games apart.
    pub opening: Option<u64>,
    pub game: Game,
}

pub struct Placed {
    /// Counted from 1. A single game has a number to itself.
    pub pair: u64,
    pub entry: Entry,
    pub role: Role,
}

pub enum Role {
    Single,
    /// With its partner.
    First(Game),
    Second,
}

type Key = ([usize; 2], Option<u64>);

#[derive(Default)]
pub struct Pairing {
    /// Each with the number of its pair, once an earlier game has claimed it.
    window: VecDeque<(Entry, Option<u64>)>,
    /// The games that have left the window.
    passed: usize,
    /// The unclaimed games by their place among all games, oldest first, with their rounds.
    unclaimed: HashMap<Key, VecDeque<(usize, Option<u64>)>>,
    pairs: u64,
}

impl Pairing {
    /// Takes the next game, and gives up the oldest once the window is full.
    pub fn push(&mut self, entry: Entry) -> Option<Placed> {
        let place = self.passed + self.window.len();
        self.unclaimed.entry((entry.players, entry.opening)).or_default().push_back((place, entry.round));
        self.window.push_back((entry, None));
        if self.window.len() > LOOKAHEAD { self.pop() } else { None }
    }

    pub fn pop(&mut self) -> Option<Placed> {
        let (entry, claimed) = self.window.pop_front()?;
        self.passed += 1;
        if let Some(pair) = claimed {
            return Some(Placed { pair, entry, role: Role::Second });
        }
        self.pairs += 1;
        self.claim((entry.players, entry.opening), 0);
        let partner = self.claim_partner(&entry).map(|place| {
            let (partner, claimed) = &mut self.window[place - self.passed];
            *claimed = Some(self.pairs);
            partner.game.clone()
        });
        Some(Placed { pair: self.pairs, entry, role: partner.map_or(Role::Single, Role::First) })
    }

    fn claim_partner(&mut self, entry: &Entry) -> Option<usize> {
        let [white, black] = entry.players;
        let (own, swapped) = (([white, black], entry.opening), ([black, white], entry.opening));
        let in_round = |key, round: Option<u64>| {
            round?;
            self.unclaimed.get(&key)?.iter().position(|&(_, other)| other == round)
        };
        let index = in_round(swapped, entry.round).or_else(|| {
            let &(_, round) = self.unclaimed.get(&swapped)?.front()?;
            (entry.opening.is_some() && in_round(own, round).is_none()).then_some(0)
        })?;
        self.claim(swapped, index)
    }

    fn claim(&mut self, key: Key, index: usize) -> Option<usize> {
        let games = self.unclaimed.get_mut(&key)?;
        let (place, _) = games.remove(index)?;
        if games.is_empty() {
            self.unclaimed.remove(&key);
        }
        Some(place)
    }
}
