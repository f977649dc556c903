//! The sums over one stage's counted games.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::chess::{Game, Side, Termination, Usage};
use crate::plan::contest::Pair;
use crate::stats::{Crosstable, Tally};

/// The history is thinned to half whenever it reaches this many points.
const HISTORY_POINTS: usize = 400;
/// Repeats are recognised of the first so many games, which bounds the memory that this takes.
const COURSES_KEPT: usize = 900_000;

pub struct Standings {
    pub games: u64,
    pub crosstable: Crosstable,
    pub players: Vec<PlayerStats>,
    pub endings: BTreeMap<Termination, u64>,
    /// Games that repeat an earlier one move for move, between the same players with the same values.
    pub duplicates: u64,
    /// The first player's results at even steps through the stage.
    pub history: Vec<Tally>,
    history_step: u64,
    pairs: u64,
    courses: HashSet<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct PlayerStats {
    pub usage: Usage,
    pub faults: BTreeMap<Termination, u64>,
}

impl Standings {
    pub fn new(players: usize) -> Self {
        Self {
            games: 0,
            crosstable: Crosstable::new(players),
            players: vec![PlayerStats::default(); players],
            endings: BTreeMap::new(),
            duplicates: 0,
            history: Vec::new(),
            history_step: 1,
            pairs: 0,
            courses: HashSet::new(),
        }
    }

    pub fn add_player(&mut self) {
        self.crosstable.add_player();
        self.players.push(PlayerStats::default());
    }

    /// The first player's results against the second.
    pub fn head_to_head(&self) -> Tally {
        self.crosstable.tally(0, 1)
    }

    /// `games` are the pair's legs.
    pub fn add(&mut self, pair: &Pair, games: &[&Game]) {
        let [first, second] = pair.players;
        match *games {
            [one, two] => self.crosstable.add_pair(first, second, Pair::outcome(0, one), Pair::outcome(1, two)),
            _ => games.iter().for_each(|game| self.crosstable.add_game(first, second, Pair::outcome(0, game))),
        }
        games.iter().enumerate().for_each(|(leg, game)| self.add_game(pair, leg, game));
        self.pairs += 1;
        if self.pairs.is_multiple_of(self.history_step) {
            self.history.push(self.crosstable.total(0));
        }
        if self.history.len() == HISTORY_POINTS {
            self.history = self.history.iter().copied().skip(1).step_by(2).collect();
            self.history_step *= 2;
        }
    }

    fn add_game(&mut self, pair: &Pair, leg: usize, game: &Game) {
        self.games += 1;
        *self.endings.entry(game.termination).or_default() += 1;
        let mut identity = DefaultHasher::new();
        game.course.hash(&mut identity);
        for (side, usage) in [Side::White, Side::Black].into_iter().zip(game.usage) {
            let player = pair.player(leg, side);
            self.players[player].usage += usage;
            player.hash(&mut identity);
            let values = pair.values(Pair::seat(leg, side)).into_iter().flat_map(|values| values.iter());
            values.for_each(|value| value.to_bits().hash(&mut identity));
        }
        if let Some(fault) = &game.fault {
            *self.players[pair.player(leg, fault.side)].faults.entry(game.termination).or_default() += 1;
        }
        if self.courses.contains(&identity.finish()) {
            self.duplicates += 1;
        } else if self.courses.len() < COURSES_KEPT {
            self.courses.insert(identity.finish());
        }
    }
}
