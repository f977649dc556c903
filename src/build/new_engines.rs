//! Builds the `git:` engines that a command names.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::bench::ExpectedBench;
use super::bench_text::stated_nodes;
use super::cache::{Cache, CacheEntry};
use super::compile::{Compiler, Job};
use super::snapshot::Snapshot;
use super::{BeforeBuilds, OnStep, Repository};
use crate::plan::{Commit, Recipe, WORKING_TREE};

pub struct BuildSettings<'a> {
    pub recipe: Recipe,
    /// The patterns of `--build-with`.
    pub extra_files: &'a [String],
    pub runs_bench: bool,
}

pub struct Request {
    pub name: String,
    pub reference: String,
    /// The engine's working directory, in which its bench runs too.
    pub dir: PathBuf,
}

pub struct BuiltEngine {
    pub program: PathBuf,
    pub commit: Commit,
    /// Whether the commit's message gives a bench, which the program has then matched.
    pub is_bench_checked: bool,
}

/// An engine whose sources are fixed, whatever the user does from now on.
struct Sources<'a> {
    request: &'a Request,
    commit: Commit,
    uncommitted: Snapshot,
    stated_nodes: Option<u64>,
    entry: CacheEntry,
}

/// Returns the engines in the order of the requests, and warnings. No build begins before every ref is known.
pub fn build_engines(
    repository: &Repository,
    requests: &[Request],
    settings: &BuildSettings,
    before_builds: BeforeBuilds,
    on_step: OnStep,
) -> Result<(Vec<BuiltEngine>, Vec<String>)> {
    let commits: Vec<_> = requests.iter().map(|it| repository.resolve(&it.reference)).collect::<Result<_>>()?;
    let cache = Cache::open()?;
    let extra_files = Snapshot::of_patterns(repository, settings.extra_files, &cache)?;
    let mut engines = Vec::new();
    for (request, (mut commit, message)) in requests.iter().zip(commits) {
        let uncommitted = match request.reference.as_str() {
            WORKING_TREE => Snapshot::of_uncommitted_files(repository, &cache).context("in `git:.`")?,
            _ => Snapshot::default(),
        };
        commit.uncommitted_files.clone_from(&uncommitted.paths);
        (commit.recipe, commit.extra_files) = (settings.recipe.clone(), extra_files.files.clone());
        // With uncommitted changes, the message speaks of other sources.
        let stated_nodes = stated_nodes(&message).filter(|_| settings.runs_bench && commit.is_reproducible());
        engines.push(Sources {
            entry: cache.entry(&commit, &uncommitted)?,
            request,
            commit,
            uncommitted,
            stated_nodes,
        });
    }
    let jobs: Vec<_> = engines.par_iter().filter(|it| !it.entry.is_built()).map(Sources::job).collect();
    if !jobs.is_empty() {
        before_builds()?;
    }
    Compiler { repository, cache: &cache, extra_files: &extra_files, on_step }.build_all(&jobs)?;
    let warnings = Vec::from_iter(mixed_toolchains(&engines)?);
    // The benches run one at a time, on a machine that no longer builds, so that their speeds can be compared.
    let engines = engines.into_iter().map(|engine| engine.finish(settings.runs_bench, on_step));
    Ok((engines.collect::<Result<_>>()?, warnings))
}

impl Sources<'_> {
    fn job(&self) -> Job<'_> {
        Job { name: &self.request.name, commit: &self.commit, entry: &self.entry, uncommitted: &self.uncommitted }
    }

    fn finish(self, runs_bench: bool, on_step: OnStep) -> Result<BuiltEngine> {
        let Self { request, mut commit, stated_nodes, entry, .. } = self;
        let (source, fix) = ("its commit message", "correct the message or the build, or give --bench off");
        let expected = stated_nodes.map(|nodes| ExpectedBench { nodes, source, fix });
        if runs_bench {
            commit.bench = entry.bench(&request.name, &request.dir, expected, on_step)?;
        }
        commit.command = entry.record()?.command;
        Ok(BuiltEngine { program: entry.program(), commit, is_bench_checked: expected.is_some() })
    }
}

/// A base that was built before the compiler was upgraded would hand the patch the compiler's gain.
fn mixed_toolchains(engines: &[Sources]) -> Result<Option<String>> {
    let toolchain = |engine: &Sources| engine.entry.record().map(|record| record.toolchain);
    for (one, other) in engines.iter().zip(engines.iter().skip(1)) {
        let (tools, other_tools) = (toolchain(one)?, toolchain(other)?);
        let is_unshared = |tool: &&String| !(tools.contains(tool) && other_tools.contains(tool));
        if let Some(tool) = tools.iter().chain(&other_tools).find(is_unshared) {
            let [one, other] = [one, other].map(|engine| (&engine.request.name, engine.entry.folder.display()));
            return Ok(Some(format!(
                "only one of `{}` and `{}` was built with `{tool}` at hand, which can change its speed; \
                 to build both anew, delete {} and {}",
                one.0, other.0, one.1, other.1
            )));
        }
    }
    Ok(None)
}
