//! The sums over one stage's counted games.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::chess::{Game, Side, Termination, Usage};
use crate::journal::{GameTermination, TrialOutcome};
use crate::plan::contest::Pair;
use crate::stats::{Crosstable, Tally};

/// The history is thinned to half whenever it reaches this many points.
const HISTORY_POINTS: usize = 400;
/// Only repeats of the first so many games are recognised, which bounds the memory that this takes.
const GAME_HASHES_KEPT: usize = 900_000;

pub struct Standings {
    pub games: u64,
    pub crosstable: Crosstable,
    pub players: Vec<PlayerStats>,
    pub endings: BTreeMap<GameTermination, u64>,
    /// Games that repeat an earlier one move for move, between the same players with the same values.
    pub duplicates: u64,
    /// The first player's results at even steps through the stage.
    pub history: Vec<Tally>,
    history_step: u64,
    pairs: u64,
    game_hashes: HashSet<u64>,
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
            game_hashes: HashSet::new(),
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

    /// Adds a pair's games, in the order of their legs.
    pub fn add(&mut self, pair: &Pair, games: &[&TrialOutcome]) {
        let [first, second] = pair.players;
        match [0, 1].map(|leg| Some(Pair::outcome(leg, games.get(leg)?.game_result()?))) {
            [Some(one), Some(two)] => self.crosstable.add_pair(first, second, one, two),
            [Some(only), None] => self.crosstable.add_game(first, second, only),
            [None, _] => {}
        }
        self.games += games.len() as u64;
        for (leg, game) in games.iter().enumerate() {
            match game {
                TrialOutcome::Chess(game) => {
                    self.add_ending(pair, leg, GameTermination::Chess(game.termination), game.hash);
                    self.add_searches(pair, leg, game);
                }
                TrialOutcome::ConnectFour(game) => self.add_ending(pair, leg, game.termination(), game.hash),
                TrialOutcome::Evaluation(_) | TrialOutcome::SavedResult(_) => {}
            }
        }
        self.pairs += 1;
        if self.pairs.is_multiple_of(self.history_step) {
            self.history.push(self.crosstable.total(0));
        }
        if self.history.len() == HISTORY_POINTS {
            self.history = self.history.iter().copied().skip(1).step_by(2).collect();
            self.history_step *= 2;
        }
    }

    fn add_searches(&mut self, pair: &Pair, leg: usize, game: &Game) {
        for (side, usage) in [Side::White, Side::Black].into_iter().zip(game.usage) {
            self.players[pair.player(leg, side)].usage += usage;
        }
        if let Some(fault) = &game.fault {
            *self.players[pair.player(leg, fault.side)].faults.entry(game.termination).or_default() += 1;
        }
    }

    fn add_ending(&mut self, pair: &Pair, leg: usize, termination: GameTermination, game_hash: u64) {
        *self.endings.entry(termination).or_default() += 1;
        let mut identity = DefaultHasher::new();
        game_hash.hash(&mut identity);
        for seat in [Side::White, Side::Black].map(|side| Pair::seat(leg, side)) {
            pair.players[seat].hash(&mut identity);
            let values = pair.values(seat).into_iter().flat_map(|values| values.iter());
            values.for_each(|value| value.to_bits().hash(&mut identity));
        }
        if self.game_hashes.contains(&identity.finish()) {
            self.duplicates += 1;
        } else if self.game_hashes.len() < GAME_HASHES_KEPT {
            self.game_hashes.insert(identity.finish());
        }
    }
}
