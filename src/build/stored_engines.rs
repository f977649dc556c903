//! Finds the programs of a stored run's `git:` engines, and builds again those that the cache has lost.

use std::path::{self, Path};

use anyhow::{Context, Result, bail};

use super::bench::ExpectedBench;
use super::cache::Cache;
use super::compile::{Compiler, Job};
use super::snapshot::Snapshot;
use super::{BeforeBuilds, OnStep, Repository};
use crate::chess::uci::Interrupt;
use crate::plan::{Commit, EngineSpec, Program};
use crate::run::folder::kept_program;

/// Gives each `git:` engine the program of its recorded commit. `run` is the run's folder, and `repository` takes the
/// place of the recorded one. Unless `accepts_changes` is set, each bench must be the recorded one.
pub fn restore_engines(
    engines: &mut [EngineSpec],
    run: &Path,
    repository: Option<&Path>,
    accepts_changes: bool,
    before_builds: BeforeBuilds,
    on_step: OnStep,
) -> Result<()> {
    let mut wanted = Vec::new();
    for engine in engines {
        if let Some((commit, repository)) = engine.commit.as_mut().zip(repository) {
            commit.repository = path::absolute(repository)?;
        }
        match (kept_program(run, engine)?, engine.commit.clone()) {
            (Some(kept), _) => engine.program = Program::Path(kept),
            (None, Some(commit)) => wanted.push((engine, commit)),
            (None, None) => {}
        }
    }
    if wanted.is_empty() {
        return Ok(());
    }
    let (cache, uncommitted) = (Cache::open()?, &Snapshot::default());
    let entries: Vec<_> = wanted.iter().map(|(_, commit)| cache.entry(commit, uncommitted)).collect::<Result<_>>()?;
    let missing = wanted.iter().zip(&entries).filter(|(_, entry)| !entry.is_built());
    let jobs = missing.map(|((it, commit), entry)| Job { name: &it.name, commit, entry, uncommitted, may_fail: false });
    let jobs: Vec<_> = jobs.collect();
    if !jobs.is_empty() {
        before_builds()?;
    }
    build_again(&jobs, &cache, on_step)?;
    for ((engine, commit), entry) in wanted.into_iter().zip(entries) {
        engine.program = Program::Path(entry.program());
        if let Some(bench) = commit.bench.filter(|_| !accepts_changes) {
            let (source, fix) = ("the run's record", "build it as it was built then, or go on with --force");
            entry.bench(&engine.name, &engine.dir, Some(ExpectedBench { nodes: bench.nodes, source, fix }), on_step)?;
        }
    }
    Ok(())
}

/// The engines of one run share their repository and their extra files.
fn build_again(jobs: &[Job], cache: &Cache, on_step: OnStep) -> Result<()> {
    let Some(Job { name, commit: first, .. }) = jobs.first() else { return Ok(()) };
    let about = || format!("`{name}` is no longer in the cache, and must be built again");
    let repository = &Repository::open(&first.repository).and_then(|it| it.for_merges(cache)).with_context(about)?;
    for Job { name, commit, .. } in jobs {
        if let Some(id) = [&commit.id].into_iter().chain(&commit.merged).find(|id| repository.commit_id(id).is_none()) {
            bail!(
                "`{name}` must be built again, but {} no longer has its commit {id}; \
                 fetch that commit, or name a repository that has it with --repo",
                repository.root.display()
            );
        }
    }
    let extra_files = &recorded_extra_files(repository, first, cache).with_context(about)?;
    Compiler { repository, cache, extra_files, on_step, interrupt: &Interrupt::default() }.build_all(jobs).map(drop)
}

/// Takes the files of `--build-with` again, which must be as they were for this commit's build.
pub(super) fn recorded_extra_files(repository: &Repository, commit: &Commit, cache: &Cache) -> Result<Snapshot> {
    let paths = commit.extra_files.iter().map(|file| file.path.clone()).collect();
    let taken = Snapshot::take(&repository.root, paths, cache)?;
    if let Some(file) = commit.extra_files.iter().find(|file| !taken.files.contains(file)) {
        bail!("{} has changed or is gone; put the old file back", repository.root.join(&file.path).display());
    }
    Ok(taken)
}
