//! One patch's results in a screen, from the side of the player that had it.

use std::mem;
use std::ops::AddAssign;

use super::blame::FaultCounts;
use super::repeats::Repeats;
use crate::plan::contest::{Counting, Evidence};
use crate::stats::{Sprt, Tally, Verdict};

/// A verdict waits while the cycles with faults are more than one in so many, since they may yet be thrown away.
const CYCLES_PER_SUSPECT: u64 = 10;

#[derive(Default)]
pub struct PatchTest {
    /// It is undecided if the games only repeat earlier ones. A patch at its cap has none, since the cap can be raised.
    pub verdict: Option<Verdict>,
    /// Whether it failed because faults follow it.
    pub is_blamed: bool,
    /// Whether its games are against the original base, with no other patch on either side.
    pub is_alone: bool,
    pub(super) fault_counts: FaultCounts,
    /// The results of the cycles without a fault, of those with one, and of the cycle under way.
    clean: Results,
    suspect: Results,
    cycle: Results,
    cycle_has_fault: bool,
    first_pair: Option<u64>,
    repeats_in_a_row: u64,
}

#[derive(Clone, Copy, Default)]
struct Results {
    played: Tally,
    repeated: Tally,
    faults: u64,
}

/// One pair, from the patch's side.
pub(super) struct PairResult {
    pub number: u64,
    pub tally: Tally,
    /// The faults of the patch's player, and of the other.
    pub faults: [u64; 2],
    /// The latest earlier pair that had the same games.
    pub same_as: Option<u64>,
}

impl AddAssign for Results {
    fn add_assign(&mut self, other: Self) {
        self.played += other.played;
        self.repeated += other.repeated;
        self.faults += other.faults;
    }
}

impl PatchTest {
    pub fn played(&self) -> Tally {
        self.total().played
    }

    pub fn games(&self) -> u64 {
        self.played().games.total()
    }

    /// The games in which its player faulted.
    pub fn faults(&self) -> u64 {
        self.total().faults
    }

    /// The results without those that only repeat earlier ones.
    pub(super) fn evidence(&self, repeats: &Repeats) -> Tally {
        let Results { mut played, repeated, .. } = self.total();
        if !repeats.players_vary() {
            played -= repeated;
        }
        played
    }

    /// Returns `None` while the test goes on.
    pub(super) fn judge(&self, test: &Sprt, repeats: &Repeats) -> Option<Verdict> {
        let has_many_suspects = self.suspect.played.games.total() * CYCLES_PER_SUSPECT > self.games();
        if self.verdict.is_some() || (has_many_suspects && self.fault_counts.are_few()) {
            return None;
        }
        let evidence = self.evidence(repeats);
        let repeats_in_a_row = if repeats.players_are_deterministic() { self.repeats_in_a_row } else { 0 };
        Evidence { counts: evidence.counts(), has_repeats: evidence != self.played(), repeats_in_a_row }
            .verdict(test, &Counting::Live)
    }

    fn total(&self) -> Results {
        let mut total = self.clean;
        total += self.suspect;
        total += self.cycle;
        total
    }

    pub(super) fn add(&mut self, PairResult { number, tally, faults, same_as }: PairResult) {
        // A game that was played before the patch was open is new to it.
        let first_pair = *self.first_pair.get_or_insert(number);
        let is_repeat = same_as.is_some_and(|earlier| earlier >= first_pair);
        self.repeats_in_a_row = if is_repeat { self.repeats_in_a_row + 1 } else { 0 };
        self.cycle +=
            Results { played: tally, repeated: if is_repeat { tally } else { Tally::default() }, faults: faults[0] };
        self.cycle_has_fault |= faults != [0, 0];
    }

    pub(super) fn end_cycle(&mut self) {
        let kept_with = if mem::take(&mut self.cycle_has_fault) { &mut self.suspect } else { &mut self.clean };
        *kept_with += mem::take(&mut self.cycle);
    }

    /// Whole cycles go, so that the other patches still cancel out in the rest.
    pub(super) fn discard_cycles_with_faults(&mut self) {
        (self.suspect, self.fault_counts) = Default::default();
    }
}
