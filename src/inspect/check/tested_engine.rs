//! The engine that is being tested. One process serves test after test, and is replaced if a test ends it.

use std::time::Duration;

use anyhow::Result;
use shakmaty::CastlingMode;

use crate::chess::book::{Book, BookSource};
use crate::chess::uci::Identity;
use crate::chess::{Limit, Referee};
use crate::inspect::probe::{Probe, ProcessLog, SearchResult, Timeouts, default_startup_timeout, probe_positions};
use crate::plan::EngineSpec;

/// A working engine finishes every search of these tests well within this time.
pub const TIMEOUT: Duration = Duration::from_secs(2);
pub const TIMEOUTS: Timeouts = Timeouts { search: TIMEOUT, stop: TIMEOUT };
const POSITIONS: u64 = 60;

pub struct TestedEngine {
    pub spec: EngineSpec,
    pub identity: Identity,
    /// The first dozen positions are a mix of all phases of the game, and the rest are openings.
    pub positions: Vec<Referee>,
    pub log: ProcessLog,
    running: Option<Probe>,
}

impl TestedEngine {
    pub fn new(spec: EngineSpec, running: Probe, log: ProcessLog) -> Result<Self> {
        let book = Book::open(&BookSource::default(), 0)?;
        let mut positions = probe_positions(&book, CastlingMode::Standard)?;
        for number in positions.len() as u64..POSITIONS {
            positions.push(Referee::new(book.draw(number)?.opening.position(), CastlingMode::Standard));
        }
        Ok(Self { spec, identity: running.identity.clone(), positions, log, running: Some(running) })
    }

    /// Takes a process that is ready for a new game. Unless it is put back, the next test gets a new one.
    pub fn take(&mut self) -> Result<Probe> {
        let start = || Probe::start_with(&self.spec, default_startup_timeout(), self.log.next_context());
        let mut probe = self.running.take().map_or_else(start, Ok)?;
        probe.new_game(&self.spec.settings)?;
        Ok(probe)
    }

    pub fn search(&mut self, position: usize, limit: Limit) -> Result<SearchResult> {
        let mut probe = self.take()?;
        let result = probe.search(&self.positions[position], limit, TIMEOUTS)?;
        self.running = Some(probe);
        Ok(result)
    }

    /// Searches by commands that no run would send, and sends `stop` after `timeout`.
    pub fn search_raw(&mut self, position: &str, go: &str, timeout: Duration) -> Result<SearchResult> {
        let mut probe = self.take()?;
        let result = probe.search_raw(position.as_bytes(), go.as_bytes(), Timeouts { search: timeout, ..TIMEOUTS })?;
        self.running = Some(probe);
        Ok(result)
    }
}
