//! What is reported of an objective in place of games: its part of the summary, and its CSV files.

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::PlayedTrial;
use super::summary::by_name;
use super::tables::{as_text, writer};
use crate::journal::Evaluation;
use crate::journal::state::{RunState, Snapshot};
use crate::plan::{Direction, ObjectiveSetup, Plan, are_same_value};

/// Scripts are written against these keys: add to them, but change none.
#[derive(Serialize)]
pub struct ObjectiveSummary {
    pub objective: String,
    pub direction: Direction,
    pub noisy: bool,
    pub evaluations: u64,
    /// The objective at the best values. With noise it is the mean of fresh evaluations, and `None` until there are some.
    pub value: Option<f64>,
    pub value_error: Option<f64>,
    pub start_value: Option<f64>,
    pub start_value_error: Option<f64>,
    /// How often the best values were evaluated after they were chosen.
    pub fresh_evaluations: u64,
    /// For an objective that was taken as deterministic, whether those gave `value` again.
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

    /// Whether the result beats the start or loses to it; `None` while the difference is within its error.
    pub fn is_gain(&self) -> Option<bool> {
        let gain = self.direction.fitness(self.value?) - self.direction.fitness(self.start_value?);
        let error = if self.noisy { self.value_error?.hypot(self.start_value_error?) } else { 0.0 };
        (gain.abs() > error).then_some(gain > 0.0)
    }
}

/// A generation's value: the best so far where that is the answer, and otherwise its offspring's mean.
pub fn generation_value(plan: &Plan, snapshot: &Snapshot) -> Option<f64> {
    if plan.is_elitist() { snapshot.best } else { snapshot.mean }
}

/// A parameter may be called `value`, and a reader that goes by names must not confuse the two.
fn write_header(own: &[&str], plan: &Plan, out: &mut Vec<u8>) -> Result<()> {
    let names = plan.parameters().iter().map(|it| match it.name.as_str() {
        name if own.contains(&name) => format!("param.{name}").into(),
        name => as_text(name),
    });
    Ok(writer(out).serialize((own, names.collect::<Vec<_>>()))?)
}

pub fn write_evaluations_header(plan: &Plan, out: &mut Vec<u8>) -> Result<()> {
    write_header(&["evaluation", "role", "value", "failure", "seconds"], plan, out)
}

pub fn write_evaluation_row(played: PlayedTrial, evaluation: &Evaluation, out: &mut Vec<u8>) -> Result<()> {
    let PlayedTrial { pair, leg, .. } = played;
    let role = match (pair.is_proposed(), pair.stage.is_verification(), leg) {
        (true, ..) => "offspring",
        (false, true, 0) => "best",
        (false, ..) => "start",
    };
    let (value, seconds) = (evaluation.value.as_ref(), evaluation.micros as f64 / 1e6);
    Ok(writer(out).serialize((played.number(), role, value.ok(), value.err(), seconds, pair.values(leg)))?)
}

pub(super) fn generations(state: &RunState) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    write_header(&["generation", "evaluations", "restarts", "value"], &state.plan, &mut out)?;
    for (it, snapshot) in state.generations.iter().zip(&state.evaluations.history) {
        let value = generation_value(&state.plan, snapshot);
        writer(&mut out).serialize((it.number, snapshot.evaluations, it.restarts, value, &it.champion))?;
    }
    Ok(out)
}
