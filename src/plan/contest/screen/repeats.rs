//! Which pairs of a screen only repeat earlier ones.
//!
//! When the book starts again, an opening may meet another row. Its games are the same all the same if the patches that
//! have changed sides do not act in them. So a pair is a repeat if any earlier one had its two games, whoever played
//! them. As in a tournament, equal games count if the players vary, which only a replay by the same two can show.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::plan::contest::{Pair, REPLAYS_PER_CHANGE, TrialResult};

/// Only the first so many pairs are remembered, which bounds the memory that this takes.
const PAIRS_KEPT: usize = 450_000;

#[derive(Default)]
pub struct Repeats {
    /// The number of the latest pair that had each two games.
    pairs_by_games: HashMap<u64, u64>,
    /// The latest two games of each opening and two players.
    games_by_players: HashMap<u64, u64>,
    replays: u64,
    changes: u64,
}

impl Repeats {
    /// Returns the number of the latest earlier pair that had the same games.
    pub fn add(&mut self, pair: &Pair, results: &[TrialResult]) -> Option<u64> {
        let [one, two] = [results.first()?.hash?, results.get(1)?.hash?];
        let games = hash_of((one.opening, one.moves.min(two.moves), one.moves.max(two.moves)));
        let players = hash_of((one.opening, pair.patches_of(0), pair.patches_of(1)));
        if let Some(earlier) = remember(&mut self.games_by_players, players, games) {
            self.replays += 1;
            self.changes += u64::from(earlier != games);
        }
        remember(&mut self.pairs_by_games, games, pair.place.pair)
    }

    /// Until this is seen, equal games are left out of the evidence.
    pub fn players_vary(&self) -> bool {
        self.changes > 0 && self.replays <= REPLAYS_PER_CHANGE * self.changes
    }

    /// Only once this is seen can equal games end a test.
    pub fn players_are_deterministic(&self) -> bool {
        self.replays >= REPLAYS_PER_CHANGE * (self.changes + 1)
    }
}

/// Returns the key's earlier value.
fn remember(map: &mut HashMap<u64, u64>, key: u64, value: u64) -> Option<u64> {
    if map.len() < PAIRS_KEPT || map.contains_key(&key) { map.insert(key, value) } else { None }
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
