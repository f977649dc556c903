//! The summary's record of what played: when, where and under which rules, and what each engine was.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;

use super::text::title;
use crate::chess::book::{BookOrder, BookSource};
use crate::chess::{Adjudication, DrawRule, ResignRule};
use crate::journal::Machine;
use crate::journal::state::RunState;
use crate::plan::{Commit, EngineSpec, Stage};
use crate::text::format_rfc3339;

#[derive(Serialize)]
pub struct Conditions {
    kind: &'static str,
    pub title: String,
    started: Option<String>,
    command: Vec<String>,
    pub note: Option<String>,
    pub book: Option<BookSummary>,
    pub adjudication: Option<AdjudicationSummary>,
    /// The machine of the latest session. On a cluster it is the coordinator's.
    machine: Option<Machine>,
    pub core_hours: f64,
}

#[derive(Serialize)]
pub struct BookSummary {
    pub name: String,
    /// The bundled book has none.
    pub path: Option<PathBuf>,
    sha256: Option<String>,
    pub order: BookOrder,
    pub plies: Option<usize>,
    pub chess960: bool,
}

#[derive(Serialize)]
pub struct AdjudicationSummary {
    pub resign: Option<ResignRule>,
    pub draw: Option<DrawRule>,
    pub max_moves: Option<u32>,
    pub syzygy: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_opening_score: Option<u32>,
}

/// What an engine was in one stage. Of a player in a PGN file, none of this is known.
#[derive(Clone, Default, Serialize)]
pub struct EngineIdentity {
    sha256: Option<String>,
    id_name: Option<String>,
    /// The fixed options that it was sent. A button has no value.
    options: IndexMap<String, Option<String>>,
    #[serde(flatten)]
    commit: Option<CommitSummary>,
}

#[derive(Clone, Serialize)]
struct CommitSummary {
    #[serde(rename = "ref")]
    reference: String,
    commit: String,
    subject: String,
    /// The commits that were merged into that one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    merged: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    uncommitted_files: Vec<String>,
    build: String,
    /// The hash of each file, by its path.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    build_with: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bench: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bench_nps: Option<u64>,
}

impl Conditions {
    pub fn of(state: &RunState) -> Self {
        let plan = &state.plan;
        Self {
            kind: plan.kind(),
            title: title(plan),
            started: state.sessions.first().map(|first| format_rfc3339(first.started)),
            command: plan.command.clone(),
            note: plan.note.clone(),
            book: plan.chess().and_then(|setup| Some(BookSummary::of(setup.book.as_ref()?, state))),
            adjudication: plan.chess().map(|setup| AdjudicationSummary::of(&setup.adjudication)),
            machine: state.sessions.last().and_then(|session| session.machine.clone()),
            core_hours: state.core_time.seconds(state.elapsed) / 3600.0,
        }
    }
}

impl BookSummary {
    fn of(source: &BookSource, state: &RunState) -> Self {
        let (name, &BookSource { ref path, order, plies, chess960, .. }) = (source.name(), source);
        // The book is the last input, and an engine may have the same name.
        let sha256 = state.hashes.iter().rfind(|hash| hash.name == name).map(|hash| hash.sha256.clone());
        Self { name, path: path.clone(), sha256, order, plies, chess960 }
    }
}

impl AdjudicationSummary {
    fn of(&Adjudication { resign, draw, max_moves, ref tablebase, max_opening_score }: &Adjudication) -> Self {
        let syzygy = tablebase.as_ref().map(|rule| rule.folders.clone()).unwrap_or_default();
        Self { resign, draw, max_moves, syzygy, max_opening_score }
    }
}

impl EngineIdentity {
    pub fn of(state: &RunState, stage: Stage, player: usize) -> Self {
        let engine = state.plan_of(stage).chess().map(|setup| setup.engine(player));
        engine.map(|engine| Self::of_engine(state, stage, engine)).unwrap_or_default()
    }

    pub fn of_engine(state: &RunState, stage: Stage, engine: &EngineSpec) -> Self {
        Self {
            sha256: state.program_hash(engine).map(String::from),
            id_name: engine.id_name.clone(),
            options: engine.settings_in(stage).iter().map(|it| (it.name.clone(), it.value.clone())).collect(),
            commit: engine.commit.as_ref().map(CommitSummary::of),
        }
    }
}

impl CommitSummary {
    fn of(commit: &Commit) -> Self {
        Self {
            reference: commit.reference.clone(),
            commit: commit.id.clone(),
            subject: commit.subject.clone(),
            merged: commit.merged.clone(),
            uncommitted_files: commit.uncommitted_files.clone(),
            build: commit.command.clone(),
            build_with: commit.extra_files.iter().map(|file| (file.path.clone(), file.sha256.clone())).collect(),
            bench: commit.bench.map(|bench| bench.nodes),
            bench_nps: commit.bench.map(|bench| bench.nps),
        }
    }
}
