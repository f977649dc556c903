//! The sums over one stage's counted games.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::repeats::Repeats;
use crate::chess::{Game, Side, Termination, Usage};
use crate::journal::{GameTermination, TrialOutcome};
use crate::plan::StageKind;
use crate::plan::contest::{Evidence, Pair};
use crate::stats::{Crosstable, Pairs, Tally};

/// The history is thinned to half whenever it reaches this many points.
const HISTORY_POINTS: usize = 400;
/// Only repeats of the first so many games are recognised, which bounds the memory that this takes.
const GAME_HASHES_KEPT: usize = 900_000;

pub struct Standings {
    pub games: u64,
    /// It has all games. Estimates and tests must use [`Self::evidence`].
    pub crosstable: Crosstable,
    pub players: Vec<PlayerStats>,
    pub endings: BTreeMap<GameTermination, u64>,
    /// Games that repeat an earlier one move for move, between the same two players with the same values or patches.
    pub duplicates: u64,
    /// The first player's evidence at even steps through the stage.
    pub history: Vec<Tally>,
    history_step: u64,
    pairs: u64,
    game_hashes: HashSet<u64>,
    repeats: Repeats,
}

#[derive(Clone, Debug, Default)]
pub struct PlayerStats {
    pub usage: Usage,
    pub faults: BTreeMap<Termination, u64>,
}

impl PlayerStats {
    pub fn add(&mut self, other: &Self) {
        self.usage += other.usage;
        other.faults.iter().for_each(|(&kind, count)| *self.faults.entry(kind).or_default() += count);
    }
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
            repeats: Repeats::default(),
        }
    }

    pub fn add_player(&mut self) {
        self.crosstable.add_player();
        self.players.push(PlayerStats::default());
    }

    /// The results of `player` against `opponent`, without the replays that only repeat earlier games.
    pub fn evidence(&self, player: usize, opponent: usize) -> Tally {
        let (mut tally, mut repeats) =
            (self.crosstable.tally(player, opponent), self.repeats.between(player, opponent));
        // An import drops the pairs of players whose games it rates one by one.
        if tally.pairs.total() == 0 {
            repeats.pairs = Pairs::default();
        }
        tally -= repeats;
        tally
    }

    pub fn all_evidence(&self) -> Cow<'_, Crosstable> {
        if self.repeated_games() == 0 {
            return Cow::Borrowed(&self.crosstable);
        }
        let mut table = Crosstable::new(self.players.len());
        for player in 0..self.players.len() {
            (0..player).for_each(|opponent| table.add(player, opponent, self.evidence(player, opponent)));
        }
        Cow::Owned(table)
    }

    /// How many games the evidence leaves out.
    pub fn repeated_games(&self) -> u64 {
        self.repeats.games()
    }

    pub fn head_to_head(&self) -> Evidence {
        let has_repeats = self.repeats.between(0, 1).games.total() > 0;
        Evidence { counts: self.evidence(0, 1).counts(), has_repeats, repeats_in_a_row: self.repeats.in_a_row }
    }

    /// Adds a pair's games, in the order of their legs.
    pub fn add(&mut self, pair: &Pair, games: &[&TrialOutcome]) {
        let results = match [0, 1].map(|leg| Some(Pair::outcome(leg, games.get(leg)?.game_result()?))) {
            [Some(one), Some(two)] => Tally::of_pair(one, two),
            [Some(only), None] | [None, Some(only)] => Tally::of_game(only),
            [None, None] => Tally::default(),
        };
        self.crosstable.add(pair.players[0], pair.players[1], results);
        // The players of these stages change with every pair.
        if !matches!(pair.stage.kind, StageKind::Tuning | StageKind::Screen) {
            self.add_possible_repeat(pair, games, results);
        }
        self.games += games.len() as u64;
        for (leg, game) in games.iter().enumerate() {
            match game {
                TrialOutcome::Chess(game) => {
                    self.add_ending(pair, leg, GameTermination::Chess(game.termination), game.hash);
                    self.add_searches(pair, leg, game);
                }
                TrialOutcome::ConnectFour(game) => self.add_ending(pair, leg, game.termination(), game.hash),
                TrialOutcome::Evaluation(_) | TrialOutcome::SavedResult(..) => {}
            }
        }
        self.pairs += 1;
        if self.pairs.is_multiple_of(self.history_step) {
            let mut total = Tally::default();
            (1..self.players.len()).for_each(|opponent| total += self.evidence(0, opponent));
            self.history.push(total);
        }
        if self.history.len() == HISTORY_POINTS {
            self.history = self.history.iter().copied().skip(1).step_by(2).collect();
            self.history_step *= 2;
        }
    }

    /// Only the games that were played to their end have a result. No opening is played twice, so none is remembered.
    pub fn add_self_play(&mut self, pair: &Pair, games: &[&TrialOutcome]) {
        for game in games.iter().filter_map(|outcome| outcome.chess()) {
            self.games += 1;
            *self.endings.entry(GameTermination::Chess(game.termination)).or_default() += 1;
            self.add_searches(pair, 0, game);
            if game.is_played_out() {
                self.crosstable.add(0, 1, Tally::of_game(game.result.for_white()));
            }
        }
    }

    pub fn lopsided_openings(&self) -> u64 {
        self.endings.get(&GameTermination::Chess(Termination::Lopsided)).copied().unwrap_or_default()
    }

    fn add_possible_repeat(&mut self, pair: &Pair, games: &[&TrialOutcome], results: Tally) -> Option<()> {
        let mut identity = DefaultHasher::new();
        for game in games {
            (game.game_hash()?.moves, game.game_result()? as u8).hash(&mut identity);
        }
        self.repeats.add(pair.players, games.first()?.game_hash()?.opening, identity.finish(), results);
        Some(())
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
        // The colours are left out, so that the second game of a pair counts if equal players make it a twin.
        (game_hash, pair.players.iter().min(), pair.players.iter().max()).hash(&mut identity);
        for seat in [Side::White, Side::Black].map(|side| Pair::seat(leg, side)) {
            let values = pair.values(seat).into_iter().flat_map(|values| values.iter());
            values.for_each(|value| value.to_bits().hash(&mut identity));
            pair.patches_of(seat).filter(|_| pair.stage.kind == StageKind::Screen).hash(&mut identity);
        }
        if self.game_hashes.contains(&identity.finish()) {
            self.duplicates += 1;
        } else if self.game_hashes.len() < GAME_HASHES_KEPT {
            self.game_hashes.insert(identity.finish());
        }
    }
}
