//! Builds a screen's base with several of its branches, while the run is under way.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::cache::Cache;
use super::compile::{Compiler, Job};
use super::snapshot::Snapshot;
use super::stored_engines::recorded_extra_files;
use super::{OnStep, Repository};
use crate::chess::uci::Interrupt;
use crate::plan::{Commit, EngineSpec};

pub struct MergeBuilder<'a> {
    base: &'a Commit,
    repository: Repository,
    cache: Cache,
    extra_files: Snapshot,
    on_step: OnStep<'a>,
    interrupt: &'a Interrupt,
}

impl<'a> MergeBuilder<'a> {
    pub fn open(base: &'a Commit, on_step: OnStep<'a>, interrupt: &'a Interrupt) -> Result<Self> {
        let cache = Cache::open()?;
        let repository = Repository::open(&base.repository)?.for_merges(&cache)?;
        let extra_files = recorded_extra_files(&repository, base, &cache)?;
        Ok(Self { base, repository, cache, extra_files, on_step, interrupt })
    }

    /// Returns the base with these branches merged into it, unless they conflict.
    pub fn merge(&self, branches: &[&Commit]) -> Result<Option<Commit>> {
        let merged = branches.iter().map(|branch| branch.id.clone()).collect();
        let commit = Commit { merged, bench: None, ..self.base.clone() };
        Ok(self.repository.merge(&commit)?.ok().map(|merged| Commit { tree: merged.tree, ..commit }))
    }

    /// Builds merges, each with its name. Returns the program of each, or why it has none.
    pub fn build_all(&self, merges: &[(String, Commit)]) -> Result<Vec<Result<PathBuf, String>>> {
        let (cache, uncommitted) = (&self.cache, &Snapshot::default());
        let entries: Vec<_> =
            merges.iter().map(|(_, commit)| cache.entry(commit, uncommitted)).collect::<Result<_>>()?;
        let jobs = merges.iter().zip(&entries);
        let jobs: Vec<_> =
            jobs.map(|((name, commit), entry)| Job { name, commit, entry, uncommitted, may_fail: true }).collect();
        let failures = self.compiler().build_all(&jobs)?;
        Ok(failures.into_iter().zip(entries).map(|(failure, entry)| failure.map_or(Ok(entry.program()), Err)).collect())
    }

    /// Builds the base anew. If even that fails, a failed merge says nothing of its branches.
    pub fn check_tools(&self, name: &str) -> Result<()> {
        let (entry, uncommitted) = (&self.cache.new_entry()?, &Snapshot::default());
        self.compiler().build_all(&[Job { name, commit: self.base, entry, uncommitted, may_fail: false }])?;
        let _ = fs::remove_dir_all(&entry.folder);
        Ok(())
    }

    fn compiler(&self) -> Compiler<'_> {
        let Self { repository, cache, extra_files, on_step, interrupt, .. } = self;
        Compiler { repository, cache, extra_files, on_step: *on_step, interrupt }
    }

    /// Runs the bench of a merge that has been built, if the base has one.
    pub fn add_bench(&self, EngineSpec { name, dir, commit, .. }: &mut EngineSpec) -> Result<()> {
        if let Some(commit) = commit.as_mut().filter(|_| self.base.bench.is_some()) {
            commit.bench = self.cache.entry(commit, &Snapshot::default())?.bench(name, dir, None, self.on_step)?;
        }
        Ok(())
    }
}
