//! A screen's part of the summary: each patch's result, the confirmation, and the games saved.

use std::fmt;

use serde::Serialize;

use super::summary::TestSummary;
use super::{EngineIdentity, HeadToHead, StageSummary};
use crate::journal::Status;
use crate::journal::state::RunState;
use crate::plan::contest::screen::{Confirmation, Screen};
use crate::plan::{ChessSetup, Conflict, Stage};
use crate::stats::{Estimate, SprtStatus, Verdict, Wdl};

const BLAME: &str = "faults follow it; their evidence is in the run's `faults` folder";

#[derive(Serialize)]
pub struct ScreenSummary {
    /// The verdict that gives the exit status. A match has none.
    pub outcome: Option<Verdict>,
    pub patches: Vec<PatchSummary>,
    /// The last stage that the union has played.
    pub confirmation: Option<ConfirmationSummary>,
    /// This estimate takes each patch's own games for those that a run of its own would have needed.
    pub games_saved: i64,
    #[serde(flatten)]
    no_result: Option<NoResult>,
    /// The stage in which the patches shared their games. Its two players are the seats.
    #[serde(skip)]
    pub shared: StageSummary,
    /// The patches that are to be confirmed together, and all the stages that they have played.
    #[serde(skip)]
    pub union: Vec<usize>,
    #[serde(skip)]
    pub union_stages: Vec<(Stage, StageSummary)>,
    #[serde(skip)]
    pub conflicts: Vec<Conflict>,
    #[serde(skip)]
    pub base: String,
    #[serde(skip)]
    pub games_one_by_one: u64,
    #[serde(skip)]
    pub is_playing: bool,
}

#[derive(Serialize)]
pub struct PatchSummary {
    pub name: String,
    pub state: PatchState,
    /// This and the figures after it are of the patch's last stage.
    pub games: u64,
    #[serde(flatten)]
    results: Wdl,
    #[serde(flatten)]
    pub result: HeadToHead,
    pub repeats: u64,
    pub faults: u64,
    /// Why it failed, unless its test says so.
    pub failure: Option<String>,
    pub excludes: Vec<String>,
    pub tested_alone: bool,
    /// Whether it is in a union that has passed.
    pub confirmed: bool,
    #[serde(flatten)]
    identity: EngineIdentity,
    /// Only a patch that was tested alone can have more than one.
    #[serde(skip_serializing_if = "has_one_stage", serialize_with = "serialize_stages")]
    pub stages: Vec<(Stage, StageSummary)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PatchState {
    Waiting,
    Open,
    Passed,
    Failed,
    Undecided,
    /// The patch has played its part in a match.
    Measured,
}

#[derive(Serialize)]
pub struct ConfirmationSummary {
    patches: Vec<String>,
    #[serde(flatten)]
    pub stage: StageSummary,
}

/// The top level has the confirmation's figures. Without one, their keys are there and `null`.
#[derive(Default, Serialize)]
struct NoResult {
    pairs: (),
    #[serde(flatten)]
    estimate: Estimate,
    sprt: (),
}

fn has_one_stage(stages: &[(Stage, StageSummary)]) -> bool {
    stages.len() == 1
}

fn serialize_stages<S: serde::Serializer>(stages: &[(Stage, StageSummary)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(stages.iter().map(|(_, summary)| summary))
}

impl fmt::Display for PatchState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// What the parts of the summary are made from.
#[derive(Clone, Copy)]
struct Sources<'a> {
    state: &'a RunState,
    setup: &'a ChessSetup,
    screen: &'a Screen,
}

impl ScreenSummary {
    pub fn of(state: &RunState) -> Option<Self> {
        let (setup, screen) = state.plan.chess().zip(state.contest.screen())?;
        let (sources, union, tests) = (Sources { state, setup, screen }, screen.union(), screen.patches().tests());
        let union_stages = sources.later_stages(&union);
        let confirmation = union_stages.last().map(|(_, stage)| ConfirmationSummary {
            patches: union.iter().map(|&patch| setup.patches[patch].name.clone()).collect(),
            stage: stage.clone(),
        });
        // A patch that crashes on its own has not shown that it is at odds with another.
        let mut conflicts: Vec<_> = screen.patches().conflicts().collect();
        conflicts.retain(|conflict| conflict.patches.iter().all(|&patch| !tests[patch].is_blamed));
        let is_confirmed = state.contest.outcome() == Some(Verdict::H1);
        let patch = |patch| sources.patch(patch, &conflicts, is_confirmed && union.contains(&patch));
        let games_one_by_one: u64 = tests.iter().map(|test| test.games()).sum();
        // Tests one by one would play the later stages too, but no confirmation.
        let games = if state.plan.screen()?.is_staged { state.stages[0].games } else { state.trials };
        let seats = StageSummary::of_seats(&state.plan.players(Stage::SCREEN), &state.stages[0]);
        Some(Self {
            outcome: state.contest.outcome(),
            patches: (0..tests.len()).map(patch).collect(),
            no_result: confirmation.is_none().then(NoResult::default),
            confirmation,
            games_saved: games_one_by_one as i64 - games as i64,
            shared: sources.with_conditions(seats, Stage::SCREEN, &[]),
            union,
            union_stages,
            conflicts,
            base: setup.base().name.clone(),
            games_one_by_one,
            is_playing: state.status == Status::Running,
        })
    }

    /// The stages after the first, of the union and of the patches that are tested alone.
    pub fn later_stages(&self) -> impl Iterator<Item = &(Stage, StageSummary)> {
        self.union_stages.iter().chain(self.patches.iter().flat_map(|patch| &patch.stages[1..]))
    }

    pub fn later_stage(&self, wanted: Stage) -> Option<&StageSummary> {
        self.later_stages().find(|(stage, _)| *stage == wanted).map(|(_, summary)| summary)
    }

    pub fn is_confirmed(&self) -> bool {
        !self.union.is_empty() && self.outcome == Some(Verdict::H1)
    }
}

impl Sources<'_> {
    fn patch(self, index: usize, conflicts: &[Conflict], confirmed: bool) -> PatchSummary {
        let Self { state, setup, screen } = self;
        let (patch, test) = (&setup.patches[index], &screen.patches().tests()[index]);
        let own = self.first_stage(index);
        let later = if test.is_alone { self.later_stages(&[index]) } else { Vec::new() };
        let last = later.last().map_or(&own, |(_, stage)| stage).clone();
        let other = |&Conflict { patches: [one, other], .. }: &Conflict| match index {
            _ if index == one => Some(other),
            _ => (index == other).then_some(one),
        };
        let player = patch.failure.is_none().then(|| setup.player_with(Stage::SCREEN, &[index]));
        PatchSummary {
            name: patch.name.clone(),
            state: self.patch_state(index),
            games: last.games,
            results: last.engines[0].results,
            repeats: last.repeats,
            faults: test.faults() + later.iter().map(|(_, stage)| stage.engines[0].faults).sum::<u64>(),
            result: last.head_to_head.expect("a stage has two players"),
            failure: patch.failure.clone().or_else(|| test.is_blamed.then(|| BLAME.to_owned())),
            excludes: conflicts.iter().filter_map(other).map(|other| setup.patches[other].name.clone()).collect(),
            tested_alone: test.is_alone,
            confirmed,
            identity: player.map(|it| EngineIdentity::of_engine(state, Stage::SCREEN, &it)).unwrap_or_default(),
            stages: [(Stage::SCREEN, own)].into_iter().chain(later).collect(),
        }
    }

    fn patch_state(self, patch: usize) -> PatchState {
        let Self { state, screen, .. } = self;
        let is_open = screen.is_open(patch) || screen.confirmation().is_some_and(|it| it.patches == [patch]);
        let awaits_next_stage = screen.patches().tests()[patch].verdict == Some(Verdict::H1);
        match screen.verdict_of(patch) {
            Verdict::H1 => PatchState::Passed,
            Verdict::H0 => PatchState::Failed,
            _ if state.contest.is_finished() && state.plan.tests().is_empty() => PatchState::Measured,
            _ if state.contest.is_finished() => PatchState::Undecided,
            _ if is_open => PatchState::Open,
            _ if screen.patches().needs_games(patch) || awaits_next_stage => PatchState::Waiting,
            _ => PatchState::Undecided,
        }
    }

    /// The patch's games in the screen's own stage, as if it had played them against the base.
    fn first_stage(self, patch: usize) -> StageSummary {
        let (patches, test) = (self.screen.patches(), &self.screen.patches().tests()[patch]);
        let summary =
            StageSummary::of_results(&self.state.plan.players(Stage::SCREEN), test.played(), patches.evidence(patch));
        self.tested(summary, Stage::SCREEN, &[patch], test.verdict)
    }

    /// The confirmations of these patches that have handed out a pair.
    fn later_stages(self, patches: &[usize]) -> Vec<(Stage, StageSummary)> {
        let summary = |&Confirmation { stage, verdict, .. }: &Confirmation| {
            let summary = StageSummary::of(&self.state.plan.players(stage), self.state.stages.get(stage.index)?);
            Some((stage, self.tested(summary, stage, patches, verdict)))
        };
        self.screen.confirmations().of(patches).filter_map(summary).collect()
    }

    /// Names the two players, the first of which has these patches, and adds the state of their test.
    fn tested(self, summary: StageSummary, stage: Stage, patches: &[usize], verdict: Option<Verdict>) -> StageSummary {
        let mut summary = self.with_conditions(summary, stage, patches);
        for (engine, patches) in summary.engines.iter_mut().zip([patches, &[]]) {
            engine.name = self.setup.name_with(patches);
        }
        if let Some((result, &test)) = summary.head_to_head.as_mut().zip(self.state.plan.test_in(stage)) {
            let status = SprtStatus { verdict: verdict.unwrap_or_default(), ..test.status(result.counts) };
            result.sprt = Some(TestSummary { status, test });
        }
        summary
    }

    /// Adds what the players were, and their limit.
    fn with_conditions(self, mut summary: StageSummary, stage: Stage, patches: &[usize]) -> StageSummary {
        let Self { state, setup, .. } = self;
        for (engine, patches) in summary.engines.iter_mut().zip([patches, &[]]) {
            engine.identity = EngineIdentity::of_engine(state, stage, &setup.player_with(stage, patches));
        }
        let mut limits = vec![setup.limit(setup.engine_with(patches).unwrap_or(0), stage), setup.limit(0, stage)];
        limits.dedup();
        summary.limit = Some(Vec::from_iter(limits.iter().map(ToString::to_string)).join(" vs "));
        summary.is_playing = state.status == Status::Running && stage == state.contest.stage();
        summary
    }
}
