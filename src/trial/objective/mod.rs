//! Evaluations of an objective command on this machine.

mod command;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
pub use command::{Failure, arguments, evaluate};

use super::{Events, InputWatch, Layout, Played, Pool, Table, Task};
use crate::chess::uci::Interrupt;
use crate::journal::{Details, Evaluation, TrialOutcome};
use crate::plan::{InputRole, ObjectiveSetup, Plan};
use crate::platform::{Stopwatch, reserve_descriptors};
use crate::tuner::Parameter;

/// A search without bounds may meet thousands of failures. All are recorded, but only the first of a session in full.
const EVIDENCE_KEPT: usize = 100;

#[derive(Clone)]
struct ObjectiveTable {
    setup: ObjectiveSetup,
    parameters: Arc<[Parameter]>,
    failures: Arc<AtomicUsize>,
    watch: Arc<InputWatch>,
    interrupt: Interrupt,
}

pub fn open(plan: &Plan, setup: &ObjectiveSetup, watch: Arc<InputWatch>, events: &Events) -> Result<Pool> {
    reserve_descriptors(plan.tables(), 0)?;
    let (setup, parameters) = (setup.clone(), plan.parameters().into());
    let table = ObjectiveTable { setup, parameters, failures: Arc::default(), watch, interrupt: Interrupt::default() };
    Pool::start(Layout::of(plan), events, move |_, interrupt| ObjectiveTable { interrupt, ..table.clone() })
}

impl Table for ObjectiveTable {
    /// The noise may be that of a time that the command measures.
    fn is_timed(&self, _: &Task) -> bool {
        self.setup.is_noisy
    }

    fn play(&mut self, task: &Task) -> Result<Option<Played>> {
        if let Some(&value) = self.setup.probes.get(task.pair.game_number(task.leg) as usize - 1) {
            return Ok(Some(self.record(Ok(value), Duration::ZERO)));
        }
        let values = task.pair.values(task.leg).context("the pair lacks values")?;
        let began = Stopwatch::start();
        let outcome = evaluate(&self.setup, &arguments(&self.parameters, values), &self.interrupt);
        self.watch.check(InputRole::Objective)?;
        Ok(outcome?.map(|outcome| self.record(outcome, began.elapsed())))
    }
}

impl ObjectiveTable {
    fn record(&self, outcome: Result<f64, Box<Failure>>, elapsed: Duration) -> Played {
        let value = outcome.as_ref().copied().map_err(|failure| failure.in_one_line());
        let kept = outcome.err().filter(|_| self.failures.fetch_add(1, Ordering::Relaxed) < EVIDENCE_KEPT);
        Played {
            outcome: TrialOutcome::Evaluation(Evaluation { value, micros: elapsed.as_micros() as u64 }),
            details: kept.map_or(Details::None, |failure| Details::Failure(failure.evidence)),
        }
    }
}
