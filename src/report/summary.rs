//! `summary.json`, whose figures the other reports show too. Scripts rely on its keys: add some, but change none.

use std::collections::BTreeMap;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::{TuneSummary, WorkerSummary};
use crate::chess::Termination;
use crate::journal::state::{PlayerStats, RunState, Standings};
use crate::journal::{GameTermination, Status};
use crate::plan::{Goal, Stage};
use crate::stats::{Counts, Estimate, Rating, Sprt, SprtStatus, Wdl};

#[derive(Serialize)]
pub struct Summary {
    pub status: Status,
    /// The reason why the run failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub seed: u64,
    pub seconds: f64,
    /// This describes the last stage played, or all the players of a tune. Its `games` counts all stages.
    #[serde(flatten)]
    pub stage: StageSummary,
    /// This is empty unless the run is a test with several stages.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageSummary>,
    #[serde(flatten)]
    pub tune: Option<TuneSummary>,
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
    #[serde(flatten)]
    pub results: Wdl,
    /// Elo is measured against the opponent or, with three or more engines, against the average of the engine's group.
    pub elo: Option<f64>,
    pub elo_error: Option<f64>,
    pub faults: u64,
    pub faults_by_kind: BTreeMap<Termination, u64>,
    pub mean_depth: Option<f64>,
    pub mean_move_seconds: Option<f64>,
    #[serde(skip)]
    pub rating: Rating,
}

/// The result of two engines against each other, from the first engine's side.
#[derive(Clone, Serialize)]
pub struct HeadToHead {
    /// This is `None` if the games were not played in pairs.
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

impl Summary {
    pub fn of(state: &RunState) -> Self {
        let mut stages: Vec<_> = state.played_stages().map(|(stage, _)| StageSummary::of_stage(state, stage)).collect();
        let tune = state.contest.tuning().map(|tuning| TuneSummary::of(state, tuning, &stages));
        let stage = match &tune {
            // An objective plays no games, so the keys that describe games stay empty.
            Some(tune) if tune.objective.is_some() => StageSummary::default(),
            Some(_) => StageSummary::of_whole_tune(state),
            None => StageSummary { games: state.trials, ..stages.last().cloned().unwrap_or_default() },
        };
        if !matches!(&state.plan.goal, Goal::Tournament(tournament) if tournament.tests.len() > 1) {
            stages.clear();
        }
        Self {
            status: state.status,
            error: state.failure.clone(),
            seed: state.plan.seed,
            seconds: (state.elapsed * 1000.0).round() / 1000.0,
            stage,
            stages,
            tune,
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
        if let (Goal::Tournament(plan), Some(tournament), Some(head_to_head)) =
            (&state.plan.goal, state.contest.tournament(), &mut summary.head_to_head)
        {
            head_to_head.sprt = plan.tests.get(stage.index).map(|&test| {
                let verdict = tournament.verdict(stage.index);
                TestSummary { status: SprtStatus { verdict, ..test.status(head_to_head.counts) }, test }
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
            players => Rating::of_all(table).unwrap_or_else(|| vec![Rating::default(); players]),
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

    /// No player is rated, since the candidates change with every pair and the verification has its own summary.
    fn of_whole_tune(state: &RunState) -> Self {
        let limit = state.plan.chess().map(|setup| setup.limit(0, state.contest.stages()[0]).to_string());
        let mut summary = Self { games: state.trials, limit, ..Self::default() };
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
        Self { engines: players.into_iter().map(unrated).collect(), ..summary }
    }

    pub(super) fn sprt(&self) -> Option<TestSummary> {
        self.head_to_head.as_ref()?.sprt
    }
}

impl EngineSummary {
    fn new(name: &str, results: Wdl, stats: &PlayerStats, rating: Rating) -> Self {
        Self {
            name: name.to_owned(),
            games: results.total(),
            results,
            elo: rating.elo,
            elo_error: rating.elo_error,
            faults: stats.faults.values().sum(),
            faults_by_kind: stats.faults.clone(),
            mean_depth: stats.usage.mean_depth(),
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

fn add_counts<K: Copy + Ord>(sums: &mut BTreeMap<K, u64>, counts: &BTreeMap<K, u64>) {
    counts.iter().for_each(|(&key, count)| *sums.entry(key).or_default() += count);
}
