//! A set of positions that is searched to a fixed depth, so that two processes or two sets of values can be compared.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shakmaty::CastlingMode;

use super::{Probe, SearchResult, Timeouts};
use crate::chess::book::Book;
use crate::chess::uci::TunedValues;
use crate::chess::{Limit, Referee, read_position};
use crate::plan::EngineSpec;

const STOP_TIMEOUT: Duration = Duration::from_millis(500);
/// An opening book has no endgames, attacks or uneven material, and many parameters matter only there.
const LATER_PHASES: [&str; 6] = [
    "r1b2rk1/pp3p1p/2n1p1pQ/3pP1N1/q2P4/2PB4/P4PPP/R4RK1 b - - 0 17",
    "8/2r2pk1/1p2p1p1/pP1pP2p/P2P1P2/3B2P1/5K1P/2n2R2 w - - 0 38",
    "3r2k1/1P3pp1/5n1p/8/2Qp4/6P1/q4PBP/4R1K1 w - - 0 33",
    "8/5k2/1p1b2p1/1P1P3p/2p1KP1P/2N3P1/8/8 w - - 0 47",
    "2kr3r/ppq2p2/2n1b2p/3N2p1/2P1p3/1Q2B1P1/PP2BP1P/R4RK1 w - - 0 19",
    "6k1/1R3p2/6p1/P6p/r7/5PP1/3b2KP/5B2 b - - 0 41",
];

/// Alternates openings from the book with later positions, so that any prefix is a fair mix.
pub fn probe_positions(book: &Book, mode: CastlingMode) -> Result<Vec<Referee>> {
    let mut positions = Vec::new();
    for (fen, number) in LATER_PHASES.iter().zip(0..) {
        positions.push(Referee::new(book.draw(number)?.opening.position(), mode));
        positions.push(Referee::new(read_position(fen, mode, "a probe")?, mode));
    }
    Ok(positions)
}

#[derive(Clone, Copy)]
pub struct SearchSuite<'a> {
    pub spec: &'a EngineSpec,
    pub positions: &'a [Referee],
    pub depth: u32,
    pub startup_timeout: Duration,
    /// No further option is tried after this time.
    pub deadline: Instant,
    /// The time for one pass over the positions. Without it, a pass fails at the deadline.
    pub pass_timeout: Option<Duration>,
}

impl SearchSuite<'_> {
    pub fn start_process(&self) -> Result<Probe> {
        Probe::start(self.spec, self.startup_timeout)
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Searches each position in a new game, as the iterator is advanced.
    pub(super) fn run(&self, probe: &mut Probe, values: &TunedValues) -> impl Iterator<Item = Result<SearchResult>> {
        let deadline = self.pass_timeout.map_or(self.deadline, |timeout| Instant::now() + timeout);
        self.positions.iter().map(move |position| {
            probe.new_game_with(&self.spec.settings, values)?;
            let timeouts = Timeouts { search: deadline.saturating_duration_since(Instant::now()), stop: STOP_TIMEOUT };
            let result = probe.search(position, Limit::by_depth(self.depth), timeouts)?;
            ensure!(!result.was_stopped, "the time for probes ran out");
            Ok(result)
        })
    }

    pub(super) fn run_fresh(&self, values: &TunedValues) -> Result<Vec<SearchResult>> {
        self.in_fresh_process(|fresh| self.run(fresh, values).collect())
    }

    /// Whether any search with `values` differs from `expected`. It stops at the first that does.
    pub(super) fn differs(&self, probe: &mut Probe, values: &TunedValues, expected: &[SearchResult]) -> Result<bool> {
        for (result, expected) in self.run(probe, values).zip(expected) {
            if !result?.agrees_with(expected) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn differs_fresh(&self, values: &TunedValues, expected: &[SearchResult]) -> Result<bool> {
        self.in_fresh_process(|fresh| self.differs(fresh, values, expected))
    }

    fn in_fresh_process<T>(&self, work: impl FnOnce(&mut Probe) -> Result<T>) -> Result<T> {
        let mut fresh = self.start_process()?;
        let result = work(&mut fresh);
        fresh.discard();
        result
    }
}
