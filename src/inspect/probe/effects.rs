//! Whether an option changes the search, and whether it does so in a process that is already running.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::{Probe, Searched};
use crate::chess::uci::Setting;
use crate::chess::{Limit, Referee};
use crate::plan::EngineSpec;
use crate::tuner::{Kind, Parameter};

const STOP_PATIENCE: Duration = Duration::from_millis(500);

/// How a running process takes new values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Persistence {
    /// Just as a fresh one does.
    Applies,
    /// Partly or not at all, so it must be restarted.
    Stale,
    /// Two fresh processes differ, so nothing can be told.
    Nondeterministic,
}

/// Compares searches of the same positions at a fixed depth.
pub struct EffectProbe<'a> {
    pub spec: &'a EngineSpec,
    pub positions: &'a [Referee],
    pub depth: u32,
    pub startup_timeout: Duration,
    /// Passing it is an error.
    pub deadline: Instant,
}

impl EffectProbe<'_> {
    pub fn fresh(&self) -> Result<Probe> {
        Probe::start(self.spec, self.startup_timeout)
    }

    fn search(&self, probe: &mut Probe, values: &[Setting], position: &Referee) -> Result<Searched> {
        probe.new_game(self.spec.settings.iter().chain(values))?;
        let limit = Limit { depth: Some(self.depth), ..Limit::default() };
        let searched = probe.search(position, limit, self.time_left(), STOP_PATIENCE)?;
        ensure!(!searched.was_stopped, "the time for probes ran out");
        Ok(searched)
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn search_all(&self, probe: &mut Probe, values: &[Setting]) -> Result<Vec<Searched>> {
        self.positions.iter().map(|position| self.search(probe, values, position)).collect()
    }

    /// Whether any search with `values` differs from `expected`. It stops at the first that does.
    pub fn differs(&self, probe: &mut Probe, values: &[Setting], expected: &[Searched]) -> Result<bool> {
        for (position, expected) in self.positions.iter().zip(expected) {
            if !self.search(probe, values, position)?.agrees_with(expected) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// As [`EffectProbe::differs`], in a new process.
    pub fn differs_fresh(&self, values: &[Setting], expected: &[Searched]) -> Result<bool> {
        let mut probe = self.fresh()?;
        let differs = self.differs(&mut probe, values, expected);
        probe.discard();
        differs
    }

    /// Gives `values` to a process that has searched with others, and compares it with one that had them from its start.
    pub fn persistence(&self, running: &mut Probe, values: &[Setting]) -> Result<Persistence> {
        let mut fresh = self.fresh()?;
        let expected = self.search_all(&mut fresh, values);
        fresh.discard();
        let expected = expected?;
        Ok(if !self.differs(running, values, &expected)? {
            Persistence::Applies
        } else if self.differs_fresh(values, &expected)? {
            Persistence::Nondeterministic
        } else {
            Persistence::Stale
        })
    }
}

/// A value far enough from the start to show an effect: half way to the farther bound.
pub fn changed_value(parameter: &Parameter) -> f64 {
    let &Parameter { start, min, max, kind, .. } = parameter;
    let step = if max - start >= start - min { max - start } else { min - start } / 2.0;
    start + if kind == Kind::Real { step } else { step.abs().ceil().copysign(step) }
}
