//! `summary.json`. Scripts are written against these keys: add to them, but change none.

use std::collections::BTreeMap;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::ObjectiveSummary;
use super::WorkerSummary;
use super::reference::match_against;
use crate::chess::{Termination, Usage};
use crate::journal::state::{PlayerStats, RunState, Standings};
use crate::journal::{GameTermination, Status};
use crate::plan::contest::{Contest, Tuning};
use crate::plan::{Goal, Stage};
use crate::stats::{Counts, Estimate, Rating, Ratings, Sprt, SprtStatus, Wdl};
use crate::tuner::{Findings, Kind, Parameter, UNBOUNDED, Values};

#[derive(Serialize)]
pub struct Summary {
    pub status: Status,
    /// Why the run failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub seed: u64,
    pub seconds: f64,
    /// The last stage played, but with the games of all stages. For a tune, all its players.
    #[serde(flatten)]
    pub stage: StageSummary,
    /// Of a test with more than one stage.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageSummary>,
    #[serde(flatten)]
    pub tune: Option<TuneSummary>,
    #[serde(flatten)]
    pub objective: Option<ObjectiveSummary>,
    /// Of a run on a cluster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workers: Vec<WorkerSummary>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
pub struct StageSummary {
    pub games: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub engines: Vec<EngineSummary>,
    #[serde(flatten)]
    pub head_to_head: Option<HeadToHead>,
    pub endings: BTreeMap<GameTermination, u64>,
    pub duplicates: u64,
}

#[derive(Clone, Serialize)]
pub struct EngineSummary {
    pub name: String,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    /// Against the opponent or, with three or more engines, against the average of its group.
    pub elo: Option<f64>,
    pub elo_error: Option<f64>,
    pub faults: u64,
    pub faults_by_kind: BTreeMap<Termination, u64>,
    pub mean_depth: Option<f64>,
    pub mean_move_seconds: Option<f64>,
    #[serde(skip)]
    pub rating: Rating,
}

/// From the first engine's side.
#[derive(Clone, Serialize)]
pub struct HeadToHead {
    /// `None` for games that were not played in pairs.
    pub pairs: Option<[u64; 5]>,
    #[serde(flatten)]
    pub estimate: Estimate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprt: Option<TestSummary>,
    #[serde(skip)]
    pub counts: Counts,
}

#[derive(Clone, Copy, Serialize)]
pub struct TestSummary {
    #[serde(flatten)]
    pub status: SprtStatus,
    #[serde(flatten)]
    pub test: Sprt,
}

#[derive(Serialize)]
pub struct TuneSummary {
    pub start: IndexMap<String, Value>,
    pub best: IndexMap<String, Value>,
    pub generations: u64,
    pub restarts: u32,
    /// The best values against the start; `None` until that match has a result.
    pub verification: Option<StageSummary>,
    /// The best values against the reference, where the plan has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<StageSummary>,
    pub remaining_elo: Option<f64>,
    pub already_tuned: Option<f64>,
    pub parameters: Vec<ParameterSummary>,
    pub faulty_values: Vec<FaultySummary>,
    #[serde(skip)]
    pub findings: Findings,
}

#[derive(Serialize)]
pub struct ParameterSummary {
    pub name: String,
    pub start: Value,
    pub best: Value,
    pub min: Value,
    pub max: Value,
    pub uncertainty: Option<f64>,
    /// Its part of the gain that the tuner expects, from 0 to 1.
    pub gain_share: Option<f64>,
    pub sensitivity: Option<f64>,
    pub at_bound: bool,
    pub no_effect: Option<bool>,
}

#[derive(Serialize)]
pub struct FaultySummary {
    pub game: u64,
    pub fault: String,
    pub values: IndexMap<String, Value>,
}

impl Summary {
    pub fn of(state: &RunState) -> Self {
        let mut stages: Vec<_> = state.played_stages().map(|(stage, _)| StageSummary::of_stage(state, stage)).collect();
        let tune = state.contest.tuning().map(|tuning| TuneSummary::of(state, tuning, &stages));
        let objective = state.plan.objective().map(|setup| ObjectiveSummary::of(state, setup));
        let last = if tune.is_some() { whole_tune(state) } else { stages.last().cloned().unwrap_or_default() };
        if !matches!(&state.plan.goal, Goal::Tournament(tournament) if tournament.tests.len() > 1) {
            stages.clear();
        }
        Self {
            status: state.status,
            error: state.failure.clone(),
            seed: state.plan.seed,
            seconds: (state.elapsed * 1000.0).round() / 1000.0,
            stage: if objective.is_some() {
                StageSummary::default()
            } else {
                StageSummary { games: state.trials, ..last }
            },
            stages,
            tune,
            objective,
            workers: WorkerSummary::all_of(state),
            warnings: state.warnings.clone(),
        }
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

impl StageSummary {
    pub fn of_stage(state: &RunState, stage: Stage) -> Self {
        let mut summary = Self::of(&state.plan.players(stage), &state.stages[stage.index]);
        summary.limit = state.plan.chess().map(|setup| {
            let mut limits: Vec<_> = (0..setup.engines.len()).map(|it| setup.limit(it, stage).to_string()).collect();
            if limits.iter().all(|limit| *limit == limits[0]) {
                limits.truncate(1);
            }
            limits.join(" vs ")
        });
        if let (Goal::Tournament(plan), Contest::Tournament(tournament), Some(head_to_head)) =
            (&state.plan.goal, &state.contest, &mut summary.head_to_head)
        {
            head_to_head.sprt = plan.tests.get(stage.index).map(|&test| {
                let status =
                    SprtStatus { verdict: tournament.verdict(stage.index), ..test.status(head_to_head.counts) };
                TestSummary { status, test }
            });
        }
        summary
    }

    pub fn of(names: &[&str], standings: &Standings) -> Self {
        let table = &standings.crosstable;
        let against_opponent = |player| {
            let Estimate { elo, elo_error, bound, .. } = Estimate::of(table.total(player).counts());
            Rating { group: Some(0), elo, elo_error, bound }
        };
        let ratings = match names.len() {
            2 => vec![against_opponent(0), against_opponent(1)],
            players => Ratings::of(table).map_or_else(|_| vec![Rating::default(); players], |ratings| ratings.players),
        };
        let engines = names.iter().zip(ratings).enumerate().map(|(player, (name, rating))| {
            EngineSummary::new(name, table.total(player).games, &standings.players[player], rating)
        });
        Self {
            games: standings.games,
            limit: None,
            engines: engines.collect(),
            head_to_head: (names.len() == 2).then(|| HeadToHead::of(standings.head_to_head().counts(), None)),
            endings: standings.endings.clone(),
            duplicates: standings.duplicates,
        }
    }
}

impl EngineSummary {
    fn new(name: &str, games: Wdl, stats: &PlayerStats, rating: Rating) -> Self {
        Self {
            name: name.to_owned(),
            games: games.total(),
            wins: games.wins,
            draws: games.draws,
            losses: games.losses,
            elo: rating.elo,
            elo_error: rating.elo_error,
            faults: stats.faults.values().sum(),
            faults_by_kind: stats.faults.clone(),
            mean_depth: Usage::mean_depth(&stats.usage),
            mean_move_seconds: stats.usage.mean_seconds(),
            rating,
        }
    }
}

impl HeadToHead {
    pub fn of(counts: Counts, test: Option<Sprt>) -> Self {
        let pairs = match counts {
            Counts::Pairs(pairs) => Some(pairs),
            Counts::Games(games) => (games.total() == 0).then_some([0; 5]),
        };
        let sprt = test.map(|test| TestSummary { status: test.status(counts), test });
        Self { pairs, estimate: Estimate::of(counts), sprt, counts }
    }
}

/// The players of all stages, unrated: the candidates change with every pair, and the verification has its own entry.
fn whole_tune(state: &RunState) -> StageSummary {
    let mut summary = StageSummary::default();
    let mut players = IndexMap::<&str, (Wdl, PlayerStats)>::new();
    for (stage, standings) in state.played_stages() {
        for (player, name) in state.plan.players(stage).into_iter().enumerate() {
            let (games, stats) = players.entry(name).or_default();
            *games += standings.crosstable.total(player).games;
            stats.usage += standings.players[player].usage;
            add_counts(&mut stats.faults, &standings.players[player].faults);
        }
        add_counts(&mut summary.endings, &standings.endings);
        summary.duplicates += standings.duplicates;
    }
    let unrated = |(name, (games, stats))| EngineSummary::new(name, games, &stats, Rating::default());
    let limit = state.plan.chess().map(|setup| setup.limit(0, state.contest.stage_at(0)).to_string());
    StageSummary { engines: players.into_iter().map(unrated).collect(), limit, ..summary }
}

fn add_counts<K: Copy + Ord>(sums: &mut BTreeMap<K, u64>, counts: &BTreeMap<K, u64>) {
    counts.iter().for_each(|(&termination, count)| *sums.entry(termination).or_default() += count);
}

impl TuneSummary {
    fn of(state: &RunState, tuning: &Tuning, stages: &[StageSummary]) -> Self {
        let (parameters, findings) = (state.plan.parameters(), tuning.findings());
        // Elo and faults belong to games.
        let is_played = state.plan.objective().is_none();
        let total_gain: f64 = findings.parameters.iter().filter_map(|found| found.gain).sum();
        let described = parameters.iter().zip(&findings.parameters).zip(findings.best.iter());
        let described = described.map(|((parameter, found), &best)| ParameterSummary {
            name: parameter.name.clone(),
            start: json_value(parameter, parameter.start),
            best: json_value(parameter, best),
            min: json_bound(parameter, parameter.min),
            max: json_bound(parameter, parameter.max),
            uncertainty: found.uncertainty,
            gain_share: found.gain.filter(|_| total_gain > 0.0).map(|gain| gain / total_gain),
            sensitivity: found.sensitivity.filter(|_| is_played),
            at_bound: found.at_bound,
            no_effect: found.no_effect,
        });
        let faulty_values = state.faulty_values.iter().filter(|_| is_played).map(|faulty| FaultySummary {
            game: faulty.trial,
            fault: faulty.description.clone(),
            values: by_name(parameters, &faulty.values),
        });
        let stage = state.contest.stage();
        let verification = stages.get(stage.index).filter(|it| stage.is_verification() && it.games > 0);
        Self {
            start: by_name(parameters, &Values::start(parameters)),
            best: by_name(parameters, &findings.best),
            generations: findings.generations,
            restarts: findings.restarts,
            verification: verification.and_then(|it| match it.head_to_head {
                Some(_) => Some(it.clone()),
                None => match_against(state, stage, 1),
            }),
            reference: match_against(state, stage, 2),
            remaining_elo: findings.remaining_elo.filter(|_| is_played),
            already_tuned: findings.already_tuned,
            parameters: described.collect(),
            faulty_values: faulty_values.collect(),
            findings,
        }
    }
}

pub(super) fn by_name(parameters: &[Parameter], values: &Values) -> IndexMap<String, Value> {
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
