//! `summary.json`, whose figures the other reports show too. Scripts rely on its keys: add some, but change none.

use std::collections::BTreeMap;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::{
    Conditions, DataSummary, EngineIdentity, GauntletSummary, Progress, ScreenSummary, TuneSummary, WorkerSummary,
};
use crate::chess::{Limit, Termination};
use crate::journal::state::{PlayerStats, RunState, Standings};
use crate::journal::{GameTermination, Status};
use crate::plan::{Anchor, Plan, Stage, Subject};
use crate::stats::{Counts, Crosstable, Estimate, Rating, Sprt, SprtStatus, Tally, Wdl};

#[derive(Serialize)]
pub struct Summary {
    pub status: Status,
    /// The reason why the run failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub seed: u64,
    pub seconds: f64,
    #[serde(flatten)]
    pub progress: Progress,
    #[serde(flatten)]
    pub conditions: Conditions,
    /// This describes the last stage played, or all the players of a tune. Its `games` counts all stages.
    #[serde(flatten)]
    pub stage: StageSummary,
    /// This is empty unless the run is a test with several stages.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageSummary>,
    #[serde(flatten)]
    pub tune: Option<TuneSummary>,
    #[serde(flatten)]
    pub screen: Option<ScreenSummary>,
    #[serde(flatten)]
    pub data: Option<DataSummary>,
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
    /// This is empty unless some of three or more engines meet all others, and the rest do not meet each other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gauntlet: Vec<GauntletSummary>,
    pub endings: BTreeMap<GameTermination, u64>,
    pub duplicates: u64,
    /// The games that every estimate and test leaves out, because they only repeat earlier ones.
    pub repeats: u64,
    #[serde(skip)]
    pub is_playing: bool,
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
    /// The key is there only if the run has an anchor, and is `null` if the games do not link the engine to it.
    #[serde(rename = "rating", skip_serializing_if = "Option::is_none")]
    pub anchored_rating: Option<Option<f64>>,
    pub faults: u64,
    pub faults_by_kind: BTreeMap<Termination, u64>,
    pub mean_depth: Option<f64>,
    pub mean_move_seconds: Option<f64>,
    /// The nodes a second in its games.
    pub nps: Option<u64>,
    #[serde(flatten)]
    pub(super) identity: EngineIdentity,
    #[serde(skip)]
    pub rating: Rating,
}

/// The result of two engines against each other, from the first engine's side.
#[derive(Clone, Serialize)]
pub struct HeadToHead {
    /// This is `None` if the games were not played in pairs.
    pub pairs: Option<[u64; 5]>,
    /// The pairs that the figures rest on, where those are not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs_without_repeats: Option<[u64; 5]>,
    #[serde(flatten)]
    pub estimate: Estimate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprt: Option<TestSummary>,
    /// The results without repeats.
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
        let tune = state.contest.tuning().map(|tuning| TuneSummary::of(state, tuning));
        let (screen, data) = (ScreenSummary::of(state), DataSummary::of(state));
        let mut stages: Vec<_> = match &screen {
            Some(screen) => {
                [&screen.shared].into_iter().chain(screen.union_stages.iter().map(|it| &it.1)).cloned().collect()
            }
            None if tune.is_some() => Vec::new(),
            None if data.is_some() => vec![StageSummary::of_self_play(state)],
            None => state.played_stages().map(|(stage, _)| StageSummary::of_stage(state, stage)).collect(),
        };
        let stage = match &tune {
            // An objective plays no games, so the keys that describe games stay empty.
            Some(tune) if tune.objective.is_some() => StageSummary::default(),
            Some(_) => StageSummary::of_whole_tune(state),
            None => StageSummary { games: state.trials, ..stages.last().cloned().unwrap_or_default() },
        };
        if state.plan.tests().len() <= 1 || state.plan.screen().is_some_and(|screen| !screen.is_staged) {
            stages.clear();
        }
        Self {
            status: state.status,
            error: state.failure.clone(),
            seed: state.plan.seed,
            seconds: (state.elapsed * 1000.0).round() / 1000.0,
            progress: Progress::of(state),
            conditions: Conditions::of(state),
            stage,
            stages,
            tune,
            screen,
            data,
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
        let (names, standings) = (state.plan.players(stage), &state.stages[stage.index]);
        let mut summary = Self::of(&names, standings);
        summary.limit = limit_text(state.plan_of(stage), stage);
        for (player, engine) in summary.engines.iter_mut().enumerate() {
            engine.identity = EngineIdentity::of(state, stage, player);
        }
        state.anchor.iter().for_each(|anchor| summary.anchor_at(anchor));
        summary.is_playing = state.status == Status::Running && stage == state.contest.stage();
        if let Some(plan) = state.plan.tournament()
            && let Some(seeds) = plan.gauntlet_seeds.filter(|&seeds| seeds < names.len().saturating_sub(1))
        {
            summary.gauntlet = (0..seeds).map(|it| GauntletSummary::of(it, &names, standings)).collect();
        }
        if let (Some(plan), Some(tournament), Some(head_to_head)) =
            (state.plan.tournament(), state.contest.tournament(), &mut summary.head_to_head)
        {
            head_to_head.sprt = plan.tests.get(stage.index).map(|&test| {
                let verdict = tournament.verdict(stage.index);
                TestSummary { status: SprtStatus { verdict, ..test.status(head_to_head.counts) }, test }
            });
        }
        summary
    }

    /// Of two engines, each one's Elo is against the other already. More are rated against their group's average.
    pub(super) fn anchor_at(&mut self, Anchor { name, rating }: &Anchor) {
        let fixed = self.engines.iter().find(|engine| engine.name == *name).map(|engine| engine.rating);
        let zero = if self.engines.len() == 2 { Some(0.0) } else { fixed.and_then(|fixed| fixed.elo) };
        for engine in &mut self.engines {
            let is_linked = fixed.is_some_and(|fixed| fixed.group == engine.rating.group);
            let lead = engine.elo.zip(zero).filter(|_| is_linked).map(|(elo, zero)| elo - zero);
            engine.anchored_rating =
                Some(if engine.name == *name { Some(*rating) } else { lead.map(|it| rating + it) });
        }
    }

    pub fn of(names: &[&str], standings: &Standings) -> Self {
        Self::with_evidence(names, standings, &standings.all_evidence())
    }

    /// A verification with a reference has three players. This summarises the first one's games against another.
    pub(super) fn of_pairing(state: &RunState, stage: Stage, opponent: usize) -> Option<Self> {
        let (names, whole) = (state.plan.players(stage), state.stages.get(stage.index)?);
        let names = [names[0], names.get(opponent)?];
        let part = Self::of_results(&names, whole.crosstable.tally(0, opponent), whole.evidence(0, opponent));
        (part.games > 0).then(|| Self { limit: limit_text(state.plan_of(stage), stage), ..part })
    }

    /// Summarises games of two players, of which only the first one's results are known.
    pub(super) fn of_results(names: &[&str], played: Tally, without_repeats: Tally) -> Self {
        let (mut standings, mut evidence) = (Standings::new(2), Crosstable::new(2));
        standings.crosstable.add(0, 1, played);
        standings.games = played.games.total();
        evidence.add(0, 1, without_repeats);
        Self::with_evidence(names, &standings, &evidence)
    }

    /// The two seats of a screen's own stage are not rated, since their players change with every pair.
    pub(super) fn of_seats(names: &[&str], standings: &Standings) -> Self {
        let mut summary = Self { head_to_head: None, ..Self::of(names, standings) };
        summary.engines.iter_mut().for_each(|it| (it.elo, it.elo_error, it.rating) = Default::default());
        summary
    }

    fn with_evidence(names: &[&str], standings: &Standings, evidence: &Crosstable) -> Self {
        let table = &standings.crosstable;
        let against_opponent = |player| {
            let Estimate { elo, elo_error, bound, .. } = Estimate::of(evidence.total(player).counts());
            Rating { group: Some(0), elo, elo_error, bound }
        };
        let ratings = match names.len() {
            2 => vec![against_opponent(0), against_opponent(1)],
            players => Rating::of_all(evidence).unwrap_or_else(|| vec![Rating::default(); players]),
        };
        let engines = names.iter().zip(ratings).enumerate().map(|(player, (name, rating))| {
            EngineSummary::new(name, table.total(player).games, &standings.players[player], rating)
        });
        let head_to_head =
            || HeadToHead::of(evidence.tally(0, 1).counts(), None).with_played(table.tally(0, 1).counts());
        let repeats = (0..names.len()).map(|it| table.total(it).games.total() - evidence.total(it).games.total());
        Self {
            games: standings.games,
            engines: engines.collect(),
            head_to_head: (names.len() == 2).then(head_to_head),
            endings: standings.endings.clone(),
            duplicates: standings.duplicates,
            repeats: repeats.sum::<u64>() / 2,
            ..Self::default()
        }
    }

    /// The one engine has White's results, and the searches and faults of both sides.
    fn of_self_play(state: &RunState) -> Self {
        let (stage, standings, mut stats) = (state.contest.stage(), &state.stages[0], PlayerStats::default());
        standings.players.iter().for_each(|side| stats.add(side));
        let (name, results) = (state.plan.players(stage)[0], standings.crosstable.total(0).games);
        let identity = EngineIdentity::of(state, stage, 0);
        let engines = vec![EngineSummary { identity, ..EngineSummary::new(name, results, &stats, Rating::default()) }];
        Self { engines, limit: limit_text(&state.plan, stage), endings: standings.endings.clone(), ..Self::default() }
    }

    /// No player is rated, since the candidates change with every pair and the verification has its own summary.
    fn of_whole_tune(state: &RunState) -> Self {
        let limit = limit_text(&state.plan, state.contest.stages()[0]);
        let mut summary = Self { games: state.trials, limit, ..Self::default() };
        let mut players = IndexMap::<&str, (Wdl, PlayerStats, EngineIdentity)>::new();
        for (stage, standings) in state.played_stages() {
            for (player, name) in state.plan.players(stage).into_iter().enumerate() {
                let (games, stats, identity) = players.entry(name).or_default();
                *identity = EngineIdentity::of(state, stage, player);
                *games += standings.crosstable.total(player).games;
                stats.add(&standings.players[player]);
            }
            add_counts(&mut summary.endings, &standings.endings);
            summary.duplicates += standings.duplicates;
            summary.repeats += standings.repeated_games();
        }
        let unrated = |(name, (games, stats, identity))| EngineSummary {
            identity,
            ..EngineSummary::new(name, games, &stats, Rating::default())
        };
        Self { engines: players.into_iter().map(unrated).collect(), ..summary }
    }

    pub(super) fn sprt(&self) -> Option<TestSummary> {
        self.head_to_head.as_ref()?.sprt
    }

    /// Only a round-robin is a ranking. Two engines and a gauntlet are about their first engine.
    pub(super) fn is_ranked(&self) -> bool {
        self.head_to_head.is_none() && self.gauntlet.is_empty()
    }

    pub(super) fn faults(&self) -> u64 {
        self.engines.iter().map(|engine| engine.faults).sum()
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
            anchored_rating: None,
            faults: stats.faults.values().sum(),
            faults_by_kind: stats.faults.clone(),
            mean_depth: stats.usage.mean_depth(),
            mean_move_seconds: stats.usage.mean_seconds(),
            nps: stats.usage.nodes_per_second(),
            identity: EngineIdentity::default(),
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
        Self { pairs, pairs_without_repeats: None, estimate: Estimate::of(counts), sprt, counts }
    }

    fn with_played(self, played: Counts) -> Self {
        match played {
            Counts::Pairs(pairs) if played != self.counts => {
                Self { pairs: Some(pairs), pairs_without_repeats: self.pairs, ..self }
            }
            _ => self,
        }
    }
}

/// Returns the limit of a stage's players, or each one's if they differ.
fn limit_text(plan: &Plan, stage: Stage) -> Option<String> {
    match &plan.subject {
        Subject::Chess(setup) => {
            let mut limits: Vec<_> = (0..setup.engines.len()).map(|it| setup.limit(it, stage).to_string()).collect();
            if limits.iter().all(|limit| *limit == limits[0]) {
                limits.truncate(1);
            }
            Some(limits.join(" vs "))
        }
        Subject::ConnectFour { depth } => Some(Limit::by_depth(*depth).to_string()),
        Subject::Objective(_) => None,
    }
}

pub(super) fn add_counts<K: Copy + Ord>(sums: &mut BTreeMap<K, u64>, counts: &BTreeMap<K, u64>) {
    counts.iter().for_each(|(&key, count)| *sums.entry(key).or_default() += count);
}
