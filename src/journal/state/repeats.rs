//! Which replays of an opening are no evidence.
//!
//! A pair that plays an opening again is a **repeat** if its games equal those of the opening's previous pair. Players
//! that vary repeat a pair now and then by chance, and it counts. Deterministic players always do, and then it does not.
//! A stray fault changes a game of theirs too, so the two are told apart by how often a replay differs.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::plan::contest::REPLAYS_PER_CHANGE;
use crate::stats::Tally;

/// Even players that vary may always play one opening alike. It takes this many replays to show that.
const REPLAYS_TO_JUDGE_OPENING: u64 = 8;
/// Only the first so many openings are remembered, which bounds the memory that this takes.
const OPENINGS_KEPT: usize = 450_000;

#[derive(Default)]
pub struct Repeats {
    /// The hash of the latest pair on each opening.
    latest: HashMap<Opening, u64>,
    openings: HashMap<Opening, Replays>,
    /// The replays between two players, and the repeats on those of their openings that hardly ever vary.
    pairings: HashMap<[usize; 2], (Replays, Tally)>,
    /// How many of the latest pairs in a row were no evidence.
    pub in_a_row: u64,
}

/// An opening's hash, and the players in the order of their seats.
type Opening = (u32, [u16; 2]);

#[derive(Default)]
struct Replays {
    count: u64,
    changes: u64,
    /// The results of the repeats, for the player with the lower number.
    repeats: Tally,
}

impl Replays {
    fn add(&mut self, repeat: Option<Tally>) {
        self.count += 1;
        self.changes += u64::from(repeat.is_none());
        self.repeats += repeat.unwrap_or_default();
    }

    fn hardly_vary(&self, least_replays: u64) -> bool {
        self.count >= least_replays + REPLAYS_PER_CHANGE * self.changes
    }

    fn repeats_of_fixed_opening(&self) -> Tally {
        if self.hardly_vary(REPLAYS_TO_JUDGE_OPENING) { self.repeats } else { Tally::default() }
    }
}

impl Repeats {
    /// `hash` identifies the pair's games, and `results` are those of the first seat.
    pub fn add(&mut self, [first, second]: [usize; 2], opening: u32, hash: u64, results: Tally) {
        let (opening, has_room) = ((opening, [first as u16, second as u16]), self.latest.len() < OPENINGS_KEPT);
        let earlier_in_a_row = std::mem::take(&mut self.in_a_row);
        let previous = match self.latest.entry(opening) {
            Entry::Occupied(mut latest) => latest.insert(hash),
            Entry::Vacant(latest) => {
                if has_room {
                    latest.insert(hash);
                }
                return;
            }
        };
        let (pairing, results) =
            if first < second { ([first, second], results) } else { ([second, first], results.flipped()) };
        let repeat = (previous == hash).then_some(results);
        let (of_opening, (of_pairing, fixed)) =
            (self.openings.entry(opening).or_default(), self.pairings.entry(pairing).or_default());
        *fixed -= of_opening.repeats_of_fixed_opening();
        of_opening.add(repeat);
        *fixed += of_opening.repeats_of_fixed_opening();
        of_pairing.add(repeat);
        if repeat.is_some() && (of_pairing.hardly_vary(1) || of_opening.hardly_vary(REPLAYS_TO_JUDGE_OPENING)) {
            self.in_a_row = earlier_in_a_row + 1;
        }
    }

    pub fn games(&self) -> u64 {
        self.pairings.keys().map(|&[player, opponent]| self.between(player, opponent).games.total()).sum()
    }

    /// The results of `player` against `opponent` that are no evidence.
    pub fn between(&self, player: usize, opponent: usize) -> Tally {
        let Some((replays, fixed)) = self.pairings.get(&[player.min(opponent), player.max(opponent)]) else {
            return Tally::default();
        };
        let repeats = if replays.hardly_vary(1) { replays.repeats } else { *fixed };
        if player < opponent { repeats } else { repeats.flipped() }
    }
}
