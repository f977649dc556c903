//! A tune's part of the summary.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::verification::{EarlierVerificationSummary, VerificationSummary, against_start};
use super::{HeadToHead, ObjectiveSummary, Shortfall, StageSummary, TuneVerdict};
use crate::chess::Limit;
use crate::journal::state::RunState;
use crate::plan::Stage;
use crate::plan::contest::Tuning;
use crate::stats::Z_95;
use crate::tuner::{Kind, Parameter, ParameterFindings, UNBOUNDED, Values};

#[derive(Serialize)]
pub struct TuneSummary {
    pub verdict: TuneVerdict,
    pub start: IndexMap<String, Value>,
    pub best: IndexMap<String, Value>,
    /// Only the default method has these, and only in a tune by games.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimal: Option<IndexMap<String, Value>>,
    pub generations: u64,
    pub restarts: u32,
    /// The match of the best values against the start on which the verdict rests. It is `None` until it has a result.
    pub verification: Option<StageSummary>,
    /// The matches at all limits. They are written only if there are several.
    #[serde(skip_serializing_if = "has_at_most_one")]
    pub verifications: Vec<VerificationSummary>,
    /// The match of the best values against the plan's reference, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<StageSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_verifications: Vec<EarlierVerificationSummary>,
    pub remaining_elo: Option<f64>,
    pub already_tuned: Option<f64>,
    pub parameters: Vec<ParameterSummary>,
    pub faulty_values: Vec<FaultySummary>,
    #[serde(flatten)]
    pub objective: Option<ObjectiveSummary>,
    /// The values of `best`, as numbers.
    #[serde(skip)]
    pub values: Values,
    #[serde(skip)]
    pub minimal_values: Option<Values>,
    /// The stage of `verification`.
    #[serde(skip)]
    pub decisive_stage: Stage,
    /// The limit of tuning, unless that or one of the verification is a long clock.
    #[serde(skip)]
    pub short_limit: Option<Limit>,
    /// While this is set, the findings and the values are not shown.
    #[serde(skip)]
    pub shortfall: Option<Shortfall>,
}

#[derive(Serialize)]
pub struct ParameterSummary {
    pub name: String,
    start: Value,
    best: Value,
    min: Value,
    max: Value,
    /// The standard deviation of `best`.
    uncertainty: Option<f64>,
    /// The half-width of the 95% interval of `best`.
    pub best_error: Option<f64>,
    /// The parameter's share of the gain that the tuner expects, from 0 to 1.
    pub gain_share: Option<f64>,
    pub sensitivity: Option<f64>,
    pub at_bound: bool,
    pub no_effect: Option<bool>,
    pub frozen: bool,
    #[serde(skip)]
    pub parameter: Parameter,
    /// The value of `best`, as a number.
    #[serde(skip)]
    pub value: f64,
    #[serde(skip)]
    pub findings: ParameterFindings,
}

#[derive(Serialize)]
pub struct FaultySummary {
    pub game: u64,
    pub fault: String,
    pub values: IndexMap<String, Value>,
}

impl TuneSummary {
    pub(super) fn of(state: &RunState, tuning: &Tuning) -> Self {
        let (parameters, findings) = (state.plan.parameters(), tuning.findings());
        let objective = state.plan.objective().map(|setup| ObjectiveSummary::of(state, setup));
        // Only games have Elo and faults.
        let has_games = objective.is_none();
        let total_gain: f64 = findings.parameters.iter().filter_map(|it| it.gain).sum();
        let plan = state.plan.tune();
        let minimal_values = plan.and_then(|plan| plan.minimal_values(&findings)).filter(|_| has_games);
        let summaries = parameters.iter().zip(findings.parameters).zip(findings.best.iter()).enumerate();
        let summaries = summaries.map(|(index, ((parameter, findings), &value))| ParameterSummary {
            name: parameter.name.clone(),
            start: json_value(parameter, parameter.start),
            best: json_value(parameter, value),
            min: json_bound(parameter, parameter.min),
            max: json_bound(parameter, parameter.max),
            uncertainty: findings.uncertainty,
            best_error: findings.uncertainty.map(|deviation| Z_95 * deviation),
            gain_share: findings.gain.filter(|_| total_gain > 0.0).map(|gain| gain / total_gain),
            sensitivity: findings.sensitivity.filter(|_| has_games),
            at_bound: findings.at_bound,
            no_effect: findings.no_effect,
            frozen: plan.is_some_and(|plan| plan.is_frozen(index)),
            parameter: parameter.clone(),
            value,
            findings,
        });
        let faulty_values = state.faulty_values.iter().filter(|_| has_games).map(|faulty| FaultySummary {
            game: faulty.trial,
            fault: faulty.description.clone(),
            values: by_name(parameters, &faulty.values),
        });
        let verifications = VerificationSummary::all_of(state, tuning);
        let stage = VerificationSummary::decisive(&verifications).unwrap_or(state.contest.stage());
        let summary = Self {
            verdict: TuneVerdict::default(),
            start: by_name(parameters, &Values::start(parameters)),
            best: by_name(parameters, &findings.best),
            minimal: minimal_values.as_ref().map(|values| by_name(parameters, values)),
            generations: findings.generations,
            restarts: findings.restarts,
            verification: against_start(state, stage),
            short_limit: short_limit(state, &verifications),
            verifications,
            reference: StageSummary::of_pairing(state, stage, 2),
            earlier_verifications: EarlierVerificationSummary::all_of(state, tuning),
            remaining_elo: findings.remaining_elo.filter(|_| has_games),
            already_tuned: findings.already_tuned,
            parameters: summaries.collect(),
            faulty_values: faulty_values.collect(),
            objective,
            values: findings.best,
            minimal_values,
            decisive_stage: stage,
            shortfall: None,
        };
        summary.judged(state)
    }

    /// Returns the verification and its result, once it has one.
    pub(super) fn verified(&self) -> Option<(&StageSummary, &HeadToHead)> {
        self.verification.as_ref().and_then(|stage| Some((stage, stage.head_to_head.as_ref()?)))
    }

    /// Returns the parameters with their indices, with those that matter most first.
    pub(super) fn by_importance(&self) -> Vec<(usize, &ParameterSummary)> {
        let mut ranked: Vec<_> = self.parameters.iter().enumerate().collect();
        ranked.sort_by(|(_, one), (_, other)| other.importance().total_cmp(&one.importance()));
        ranked
    }
}

impl ParameterSummary {
    /// Without a model of the gain, a parameter's importance is how far its value moved.
    fn importance(&self) -> f64 {
        let Parameter { start, min, max, .. } = self.parameter;
        self.gain_share.unwrap_or((self.value - start).abs() / (max - min))
    }

    pub(super) fn shown_sensitivity(&self) -> Option<f64> {
        self.sensitivity.filter(|_| self.no_effect != Some(true))
    }

    pub(super) fn remarks(&self) -> Vec<&'static str> {
        let no_effect = (self.no_effect == Some(true)).then_some("no effect seen");
        let at_bound = self.at_bound.then_some("at its bound");
        at_bound.into_iter().chain(no_effect).chain(self.frozen.then_some("frozen")).collect()
    }
}

fn has_at_most_one<T>(items: &[T]) -> bool {
    items.len() <= 1
}

fn short_limit(state: &RunState, verifications: &[VerificationSummary]) -> Option<Limit> {
    let setup = state.plan.chess()?;
    let limit = setup.first_limit(setup.engine(0));
    let mut played = verifications.iter().map(|it| setup.limit(0, it.stage)).chain([limit]);
    (!played.any(|limit| limit.is_long_clock())).then_some(limit)
}

pub fn by_name(parameters: &[Parameter], values: &Values) -> IndexMap<String, Value> {
    parameters.iter().zip(values.iter()).map(|(it, &value)| (it.name.clone(), json_value(it, value))).collect()
}

fn json_bound(parameter: &Parameter, bound: f64) -> Value {
    if bound.abs() == UNBOUNDED { Value::Null } else { json_value(parameter, bound) }
}

fn json_value(parameter: &Parameter, value: f64) -> Value {
    match parameter.kind {
        Kind::Integer => (value.round() as i64).into(),
        Kind::Real => (value + 0.0).into(),
        Kind::Switch => (value >= 0.5).into(),
    }
}
