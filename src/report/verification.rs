//! A tune's verifications in the summary.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::StageSummary;
use super::tune::by_name;
use crate::journal::state::RunState;
use crate::plan::Stage;
use crate::plan::contest::Tuning;
use crate::stats::Lead;

/// The match of the best values against the start, at one of the present verification's limits.
#[derive(Serialize)]
pub struct VerificationSummary {
    #[serde(skip)]
    pub stage: Stage,
    #[serde(flatten)]
    pub games: StageSummary,
}

impl VerificationSummary {
    /// Leaves out the limits that have no result yet.
    pub fn all_of(state: &RunState, tuning: &Tuning) -> Vec<Self> {
        let of = |&stage| Some(Self { stage, games: against_start(state, stage)? });
        tuning.verification_stages().iter().filter_map(of).collect()
    }

    pub fn lead(&self) -> Option<Lead> {
        self.games.head_to_head.as_ref().map(|result| Lead::of(result.counts))
    }

    /// Returns the stage on which the verdict rests: the last loss, or else the last that proves no gain, or else the
    /// last of all. So a gain is claimed only if it holds at every limit.
    pub fn decisive(all: &[Self]) -> Option<Stage> {
        let weight = |it: &&Self| match it.lead() {
            Some(Lead::Behind) => 2,
            Some(Lead::Ahead) => 0,
            _ => 1,
        };
        all.iter().max_by_key(weight).map(|it| it.stage)
    }
}

/// A verification that another has followed. It stays in every report, since each one was a chance of a good result.
#[derive(Serialize)]
pub struct EarlierVerificationSummary {
    pub best: IndexMap<String, Value>,
    #[serde(flatten)]
    pub measured: Measured,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Measured {
    Games(Box<StageSummary>),
    Objective { value: f64, value_error: Option<f64>, fresh_evaluations: u64 },
}

impl EarlierVerificationSummary {
    /// Leaves out those that measured nothing.
    pub fn all_of(state: &RunState, tuning: &Tuning) -> Vec<Self> {
        let summaries = tuning.earlier_verifications().filter_map(|earlier| {
            let measured = match state.plan.objective() {
                Some(setup) => {
                    let fresh = state.evaluations.fresh(earlier.stage);
                    let value_error = fresh.error().filter(|_| setup.is_noisy);
                    Measured::Objective { value: fresh.mean()?, value_error, fresh_evaluations: fresh.count() }
                }
                None => Measured::Games(against_start(state, earlier.stage)?.into()),
            };
            Some(Self { best: by_name(state.plan.parameters(), &earlier.values), measured })
        });
        summaries.collect()
    }
}

/// Returns the match of the best values against the start, if the stage is a verification that has games.
pub fn against_start(state: &RunState, stage: Stage) -> Option<StageSummary> {
    state.stages.get(stage.index).filter(|standings| stage.is_verification() && standings.games > 0)?;
    let whole = StageSummary::of_stage(state, stage);
    if whole.head_to_head.is_some() { Some(whole) } else { StageSummary::of_pairing(state, stage, 1) }
}
