//! Finds the programs of a stored run's `git:` engines, and builds again those that the cache has lost.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::bench::ExpectedBench;
use super::cache::Cache;
use super::compile::{Compiler, Job};
use super::snapshot::Snapshot;
use super::{BeforeBuilds, OnStep, Repository};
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
    let jobs: Vec<_> =
        missing.map(|((it, commit), entry)| Job { name: &it.name, commit, entry, uncommitted }).collect();
    if !jobs.is_empty() {
        before_builds()?;
    }
    build_again(&jobs, repository, &cache, on_step)?;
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
fn build_again(jobs: &[Job], repository: Option<&Path>, cache: &Cache, on_step: OnStep) -> Result<()> {
    let Some(Job { name, commit: first, .. }) = jobs.first() else { return Ok(()) };
    let about = || format!("`{name}` is no longer in the cache, and must be built again");
    let repository = &Repository::open(repository.unwrap_or(&first.repository)).with_context(about)?;
    for Job { name, commit: Commit { id, .. }, .. } in jobs {
        ensure!(
            repository.commit_id(id).is_some(),
            "`{name}` must be built again, but {} no longer has its commit {id}; \
             fetch that commit, or name a repository that has it with --repo",
            repository.root.display()
        );
    }
    let paths = first.extra_files.iter().map(|file| file.path.clone()).collect();
    let extra_files = &Snapshot::take(&repository.root, paths, cache)?;
    if let Some(file) = first.extra_files.iter().find(|file| !extra_files.files.contains(file)) {
        let path = repository.root.join(&file.path);
        bail!("{}, but {} has changed or is gone; put the old file back", about(), path.display());
    }
    Compiler { repository, cache, extra_files, on_step }.build_all(jobs)
}
