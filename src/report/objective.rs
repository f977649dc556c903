//! An objective's part of the summary.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::tune::by_name;
use crate::journal::state::{RunState, Snapshot};
use crate::plan::{Direction, ObjectiveSetup, Plan, are_same_value};
use crate::stats::Lead;

#[derive(Serialize)]
pub struct ObjectiveSummary {
    pub objective: String,
    pub direction: Direction,
    pub noisy: bool,
    pub evaluations: u64,
    /// The objective at the best values. With noise it is the mean of fresh evaluations, if there are any.
    pub value: Option<f64>,
    pub value_error: Option<f64>,
    pub start_value: Option<f64>,
    pub start_value_error: Option<f64>,
    /// The number of times that the best values were evaluated after they were chosen.
    pub fresh_evaluations: u64,
    /// Whether the fresh evaluations of a deterministic objective gave `value` again.
    pub reproduced: Option<bool>,
    pub failures: u64,
    /// Only the first few failures are listed.
    pub failed_evaluations: Vec<FailureSummary>,
}

#[derive(Serialize)]
pub struct FailureSummary {
    pub evaluation: u64,
    pub failure: String,
    pub values: IndexMap<String, Value>,
}

impl ObjectiveSummary {
    pub fn of(state: &RunState, setup: &ObjectiveSetup) -> Self {
        let sums = &state.evaluations;
        let fresh = sums.fresh(state.contest.stage());
        let best = sums.best.filter(|_| state.plan.is_elitist());
        let failed = state.faulty_values.iter().map(|faulty| FailureSummary {
            evaluation: faulty.trial,
            failure: faulty.description.clone(),
            values: by_name(state.plan.parameters(), &faulty.values),
        });
        Self {
            objective: setup.command.clone(),
            direction: setup.direction,
            noisy: setup.is_noisy,
            evaluations: state.trials,
            value: best.or(fresh.mean()),
            value_error: fresh.error().filter(|_| setup.is_noisy),
            start_value: if setup.is_noisy { sums.start.mean() } else { setup.probes.first().copied() },
            start_value_error: sums.start.error().filter(|_| setup.is_noisy),
            fresh_evaluations: fresh.count(),
            reproduced: best.zip(fresh.mean()).map(|(best, again)| are_same_value(best, again)),
            failures: sums.failures,
            failed_evaluations: failed.collect(),
        }
    }

    /// Compares the result with the start. Returns `None` until both have a value.
    pub fn lead(&self) -> Option<Lead> {
        let gain = self.direction.fitness(self.value?) - self.direction.fitness(self.start_value?);
        let errors = if self.noisy { self.value_error.zip(self.start_value_error) } else { Some((0.0, 0.0)) };
        Some(match errors.filter(|_| self.reproduced != Some(false)) {
            None => Lead::Unknown,
            Some((one, other)) if gain.abs() <= one.hypot(other) => Lead::WithinError,
            Some(_) if gain > 0.0 => Lead::Ahead,
            Some(_) => Lead::Behind,
        })
    }
}

/// A generation's value is the best so far if the method answers with that, and otherwise its offspring's mean.
pub fn generation_value(plan: &Plan, snapshot: &Snapshot) -> Option<f64> {
    if plan.is_elitist() { snapshot.best } else { snapshot.mean }
}
