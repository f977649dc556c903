//! The engine under examination: one process for test after test, and a new one whenever a test has ended it.

use std::time::Duration;

use anyhow::Result;
use shakmaty::CastlingMode;

use crate::chess::book::{Book, Source};
use crate::chess::uci::Identity;
use crate::chess::{Limit, Referee};
use crate::inspect::probe::{Probe, Searched, probe_positions};
use crate::plan::{ChessSetup, EngineSpec};

/// No search of a test takes a sound engine this long.
pub const PATIENCE: Duration = Duration::from_secs(2);
const POSITIONS: u64 = 60;

pub struct Patient {
    pub spec: EngineSpec,
    pub identity: Identity,
    /// Any first dozen or more are a mix of all phases.
    pub positions: Vec<Referee>,
    running: Option<Probe>,
}

impl Patient {
    pub fn new(spec: EngineSpec, running: Probe) -> Result<Self> {
        let book = Book::open(&Source::default(), 0)?;
        let mut positions = probe_positions(&book, CastlingMode::Standard)?;
        for number in positions.len() as u64..POSITIONS {
            positions.push(Referee::new(book.draw(number)?.opening.position(), CastlingMode::Standard));
        }
        Ok(Self { spec, identity: running.identity.clone(), positions, running: Some(running) })
    }

    pub fn startup_timeout() -> Duration {
        ChessSetup::default().startup_timeout.0
    }

    /// A process that is ready for a new game. Unless it is given back, the next test gets a new one.
    pub fn take(&mut self) -> Result<Probe> {
        let mut probe = self.running.take().map_or_else(|| Probe::start(&self.spec, Self::startup_timeout()), Ok)?;
        probe.new_game(&self.spec.settings)?;
        Ok(probe)
    }

    pub fn search(&mut self, position: usize, limit: Limit) -> Result<Searched> {
        let mut probe = self.take()?;
        let searched = probe.search(&self.positions[position], limit, PATIENCE, PATIENCE)?;
        self.running = Some(probe);
        Ok(searched)
    }

    /// A search by commands that no run would send. It is stopped after `patience`.
    pub fn ask(&mut self, position: &str, go: &str, patience: Duration) -> Result<Searched> {
        let mut probe = self.take()?;
        let searched = probe.ask(position.as_bytes(), go.as_bytes(), patience, PATIENCE)?;
        self.running = Some(probe);
        Ok(searched)
    }
}
