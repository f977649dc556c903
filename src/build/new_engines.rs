//! Builds the `git:` engines that a command names.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::bench::ExpectedBench;
use super::bench_text::stated_nodes;
use super::cache::{Cache, CacheEntry};
use super::compile::{Compiler, Job};
use super::snapshot::Snapshot;
use super::{BeforeBuilds, OnStep, Repository};
use crate::chess::uci::Interrupt;
use crate::plan::{Commit, PatchKind, Recipe, WORKING_TREE};
use crate::text::excerpt;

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
    /// This is set if the engine is a patch of a screen.
    pub patch: Option<PatchKind>,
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
    /// Why a patch could not be merged or built.
    failure: Option<String>,
}

/// An engine, or the reason why a screen must go on without this patch.
pub type Built = Result<BuiltEngine, String>;

/// Returns the engines in the order of the requests, and warnings. No build begins before every ref is known. Branches
/// are merged with the last request.
pub fn build_engines(
    repository: &Repository,
    requests: &[Request],
    settings: &BuildSettings,
    before_builds: BeforeBuilds,
    on_step: OnStep,
) -> Result<(Vec<Built>, Vec<String>)> {
    let commits: Vec<_> = requests.iter().map(|it| repository.resolve(&it.reference)).collect::<Result<_>>()?;
    let (cache, base) = (Cache::open()?, commits.last().map(|(commit, _)| commit.clone()).unwrap_or_default());
    let extra_files = Snapshot::of_patterns(repository, settings.extra_files, &cache)?;
    let has_branches = requests.iter().any(|request| request.patch == Some(PatchKind::Branch));
    let repository = &if has_branches { repository.for_merges(&cache)? } else { repository.clone() };
    let mut engines = Vec::new();
    for (request, (mut commit, message)) in requests.iter().zip(commits) {
        let uncommitted = match request.reference.as_str() {
            WORKING_TREE => Snapshot::of_uncommitted_files(repository, &cache).context("in `git:.`")?,
            _ => Snapshot::default(),
        };
        commit.uncommitted_files.clone_from(&uncommitted.paths);
        (commit.recipe, commit.extra_files) = (settings.recipe.clone(), extra_files.files.clone());
        let failure = merge_with_base(repository, request, &mut commit, &base)?;
        // With uncommitted changes or a merge, the message speaks of other sources.
        let is_as_committed = commit.is_reproducible() && commit.merged.is_empty();
        let stated_nodes = stated_nodes(&message).filter(|_| settings.runs_bench && is_as_committed);
        let entry = cache.entry(&commit, &uncommitted)?;
        engines.push(Sources { entry, request, commit, uncommitted, stated_nodes, failure });
    }
    let is_missing: Vec<_> = engines.par_iter().map(|it| it.failure.is_none() && !it.entry.is_built()).collect();
    let missing = || (0..is_missing.len()).filter(|&index| is_missing[index]);
    let jobs: Vec<_> = missing().map(|index| engines[index].job()).collect();
    if !jobs.is_empty() {
        before_builds()?;
    }
    let (extra_files, interrupt) = (&extra_files, &Interrupt::default());
    let failures = Compiler { repository, cache: &cache, extra_files, on_step, interrupt }.build_all(&jobs)?;
    missing().zip(failures).for_each(|(index, failure)| engines[index].failure = failure);
    let warnings = mixed_toolchains(&Vec::from_iter(engines.iter().filter(|engine| engine.failure.is_none())))?;
    // The benches run one at a time, on a machine that no longer builds, so that their speeds can be compared.
    let finish = |engine: Sources| match (engine.request.patch, engine.finish(settings.runs_bench, on_step)) {
        (None, Err(error)) => Err(error),
        (_, built) => Ok(built.map_err(|error| format!("{error:#}"))),
    };
    Ok((engines.into_iter().map(finish).collect::<Result<_>>()?, Vec::from_iter(warnings)))
}

/// Gives a branch the commits of the base that it lacks. Returns why it cannot be tested, if the two conflict.
fn merge_with_base(
    repository: &Repository,
    Request { name, patch, .. }: &Request,
    branch: &mut Commit,
    base: &Commit,
) -> Result<Option<String>> {
    if *patch != Some(PatchKind::Branch) || repository.commits_beyond(base, branch)?.is_empty() {
        return Ok(None);
    }
    let base_name = &base.reference;
    branch.merged = vec![base.id.clone()];
    let merged = repository.merge(branch).with_context(|| format!("cannot merge `{name}` with `{base_name}`"))?;
    let conflict = |files: String| format!("it conflicts with `{base_name}` in {}; rebase it", excerpt(&files));
    Ok(merged.map(|merged| branch.tree = merged.tree).err().map(conflict))
}

impl Sources<'_> {
    fn job(&self) -> Job<'_> {
        let Self { request, commit, entry, uncommitted, .. } = self;
        Job { name: &request.name, commit, entry, uncommitted, may_fail: request.patch.is_some() }
    }

    fn finish(self, runs_bench: bool, on_step: OnStep) -> Result<BuiltEngine> {
        let Self { request, mut commit, stated_nodes, entry, failure, .. } = self;
        if let Some(failure) = failure {
            bail!(failure);
        }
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
fn mixed_toolchains(engines: &[&Sources]) -> Result<Option<String>> {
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
