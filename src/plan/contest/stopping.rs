//! What ends a sequential test: its evidence, its faults or its time.

use super::{Counting, Milestone, Pair, TrialResult};
use crate::chess::Seconds;
use crate::stats::{Counts, Sprt, Verdict};

/// After this many pairs in a row that only repeat earlier ones, a test has all the evidence that it can get.
const REPEATS_THAT_END_A_TEST: u64 = 100;
/// Players vary if at least one replay of an opening in this many differs. Their equal games are then no repeats.
pub const REPLAYS_PER_CHANGE: u64 = 20;

/// What the present stage has shown of its first player against its second, with the pair that is being counted.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// The results without those that only repeat earlier ones.
    pub counts: Counts,
    pub has_repeats: bool,
    /// How many of the latest pairs in a row were such repeats.
    pub repeats_in_a_row: u64,
}

impl Evidence {
    /// Returns `None` while the test goes on.
    pub(super) fn verdict(self, test: &Sprt, counting: &Counting) -> Option<Verdict> {
        match *counting {
            Counting::Live => {
                let verdict = test.status(self.counts).verdict;
                (verdict != Verdict::Undecided || self.repeats_in_a_row >= REPEATS_THAT_END_A_TEST).then_some(verdict)
            }
            // The first release took repeats for evidence, so its verdict stands only if it holds without them.
            Counting::Replay(Some(Milestone::Verdict(verdict))) => {
                let holds = !self.has_repeats || test.status(self.counts).verdict == verdict;
                Some(if holds { verdict } else { Verdict::Undecided })
            }
            Counting::Replay(_) => None,
        }
    }
}

/// A test's cap of time, which the runner compares with its clock.
#[derive(Clone, Copy, Default)]
pub struct TimeCap {
    pub time: Option<Seconds>,
    /// The pairs in flight stay so, and are played if the test is given more time.
    pub is_reached: bool,
}

impl TimeCap {
    pub fn of(time: Option<Seconds>) -> Self {
        Self { time, is_reached: false }
    }
}

/// The games in a row in which each player has faulted.
pub(super) struct FaultStreaks {
    games: Vec<u32>,
    limit: Option<u32>,
}

impl FaultStreaks {
    pub fn new(players: usize, limit: Option<u32>) -> Self {
        Self { games: vec![0; players], limit }
    }

    pub fn add(&mut self, pair: &Pair, results: &[TrialResult]) {
        for result in results {
            match result.faulty_seat {
                // The other player has not shown that it can finish a game, so its count stands.
                Some(seat) => self.games[pair.players[seat]] += 1,
                None => pair.players.iter().for_each(|&player| self.games[player] = 0),
            }
        }
    }

    pub fn broken_players(&self) -> impl Iterator<Item = usize> {
        (0..self.games.len()).filter(|&player| self.limit.is_some_and(|limit| self.games[player] >= limit))
    }

    pub fn clear(&mut self) {
        self.games.fill(0);
    }
}
