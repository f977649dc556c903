//! A set of positions that is searched to a fixed depth, so that two processes or two sets of values can be compared.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shakmaty::CastlingMode;

use super::{Probe, ProcessLog, SearchResult, Timeouts};
use crate::chess::book::Book;
use crate::chess::uci::TunedValues;
use crate::chess::{Limit, Referee, read_position};
use crate::plan::EngineSpec;
use crate::platform::now_without_pauses;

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
    /// The wait before each new game, for an engine that is still busy when it has sent `bestmove`.
    pub pause: Duration,
    pub log: Option<&'a ProcessLog>,
}

/// A position in which two searches went differently, with both results in words.
pub struct Difference {
    pub fen: String,
    pub expected: String,
    pub found: String,
}

impl SearchSuite<'_> {
    pub fn start_process(&self) -> Result<Probe> {
        Probe::start_with(self.spec, self.startup_timeout, self.log.map(ProcessLog::next_context).unwrap_or_default())
    }

    pub fn is_out_of_time(&self) -> bool {
        now_without_pauses() >= self.deadline
    }

    /// Searches each position in a new game, as the iterator is advanced.
    pub(super) fn run(&self, probe: &mut Probe, values: &TunedValues) -> impl Iterator<Item = Result<SearchResult>> {
        let pauses = self.pause * self.positions.len() as u32;
        let deadline = self.pass_timeout.map_or(self.deadline, |timeout| now_without_pauses() + timeout + pauses);
        self.positions.iter().map(move |position| {
            thread::sleep(self.pause);
            probe.new_game_with(&self.spec.settings, values)?;
            let timeouts =
                Timeouts { search: deadline.saturating_duration_since(now_without_pauses()), stop: STOP_TIMEOUT };
            let result = probe.search(position, Limit::by_depth(self.depth), timeouts)?;
            ensure!(!result.was_stopped, "the time for probes ran out");
            Ok(result)
        })
    }

    pub(super) fn run_fresh(&self, values: &TunedValues) -> Result<Vec<SearchResult>> {
        self.in_fresh_process(|fresh| self.run(fresh, values).collect())
    }

    /// Searches with `values`, up to the first result that is not the expected one.
    pub(super) fn difference(
        &self,
        probe: &mut Probe,
        values: &TunedValues,
        expected: &[SearchResult],
    ) -> Result<Option<Difference>> {
        for ((found, expected), position) in self.run(probe, values).zip(expected).zip(self.positions) {
            let found = found?;
            if !found.agrees_with(expected) {
                let fen = position.fen().to_string();
                return Ok(Some(Difference { fen, expected: expected.describe(), found: found.describe() }));
            }
        }
        Ok(None)
    }

    pub(super) fn fresh_difference(
        &self,
        values: &TunedValues,
        expected: &[SearchResult],
    ) -> Result<Option<Difference>> {
        self.in_fresh_process(|fresh| self.difference(fresh, values, expected))
    }

    fn in_fresh_process<T>(&self, work: impl FnOnce(&mut Probe) -> Result<T>) -> Result<T> {
        let mut fresh = self.start_process()?;
        let result = work(&mut fresh);
        fresh.discard();
        result
    }
}
