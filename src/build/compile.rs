//! Runs the builds that the cache lacks, side by side.

use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::cache::{Cache, CacheEntry};
use super::git::forget_repository;
use super::logged::run_logged;
use super::recipe::BuildCommand;
use super::snapshot::Snapshot;
use super::{OnStep, Repository, Step};
use crate::chess::uci::Interrupt;
use crate::plan::Commit;
use crate::platform::{shell, usable_cores};
use crate::run::folder::draft::WriteError;

const COMPILERS: [&str; 4] = ["cc", "c++", "clang", "rustc"];
const COMPILER_VARIABLES: [&str; 7] = ["CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "RUSTFLAGS"];

pub struct Job<'a> {
    pub name: &'a str,
    pub commit: &'a Commit,
    pub entry: &'a CacheEntry,
    pub uncommitted: &'a Snapshot,
    /// Whether the command goes on without this build, as a screen does without one of its patches.
    pub may_fail: bool,
}

/// What the builds of one command share.
pub struct Compiler<'a> {
    /// It must be one for merges, if any job has some.
    pub repository: &'a Repository,
    pub cache: &'a Cache,
    pub extra_files: &'a Snapshot,
    pub on_step: OnStep<'a>,
    pub interrupt: &'a Interrupt,
}

impl Compiler<'_> {
    /// Returns the error of each job that may fail, and did. Any other failure ends all builds. Of jobs with the same
    /// entry, only the first is run. The cache is trimmed afterwards, also after a failure.
    pub fn build_all(&self, jobs: &[Job]) -> Result<Vec<Option<String>>> {
        let first_like = |job: &Job| jobs.iter().position(|it| it.entry.folder == job.entry.folder).unwrap_or(0);
        let (failures, first_error) = (Vec::from_iter(jobs.iter().map(|_| OnceLock::new())), OnceLock::new());
        let build = |(index, job): (usize, &Job)| {
            let about = || format!("cannot build `{}` (commit {})", job.name, job.commit.short_id());
            let may_fail = jobs.iter().all(|it| it.may_fail || first_like(it) != index);
            match self.build(job).with_context(about) {
                Ok(()) => {}
                Err(error) if may_fail && !error.is::<WriteError>() => _ = failures[index].set(format!("{error:#}")),
                Err(error) => {
                    let _ = first_error.set(error);
                    self.interrupt.set(true);
                }
            }
        };
        ThreadPoolBuilder::new().num_threads(usable_cores().max(2).min(jobs.len().max(1))).build()?.install(|| {
            let jobs = jobs.par_iter().enumerate().with_max_len(1);
            jobs.filter(|&(index, job)| first_like(job) == index && !self.interrupt.is_raised()).for_each(build);
        });
        self.cache.trim();
        first_error.into_inner().map_or(Ok(()), Err)?;
        ensure!(!self.interrupt.is_raised(), "the builds were interrupted");
        Ok(jobs.iter().map(|job| failures[first_like(job)].get().cloned()).collect())
    }

    fn build(&self, &Job { name, commit, entry, uncommitted, .. }: &Job) -> Result<()> {
        let (step, interrupt) = (|step: Step| (self.on_step)(name, step), self.interrupt);
        let _lock = entry.lock(interrupt, || step(Step::Waiting))?;
        if entry.is_built() {
            return Ok(());
        }
        let copy = entry.work_folder()?;
        let sources = self.repository.merge(commit)?.ok().filter(|merged| merged.tree == commit.tree);
        let sources =
            sources.ok_or_else(|| anyhow!("git no longer merges its commits as it did; use the earlier git"))?;
        self.repository.copy_commit(&sources.id, copy.path())?;
        uncommitted.remove_from(copy.path())?;
        uncommitted.add_to(copy.path())?;
        self.extra_files.add_to(copy.path())?;

        let command = BuildCommand::choose(&commit.recipe, copy.path())?;
        step(Step::Building(&command.text));
        let (process, log) = (process_of(&command, &entry.program_name), entry.folder.join("build.log"));
        let run = run_logged(process, &log, Duration::MAX, interrupt, |line| step(Step::Output(line)))?;
        let error = |what: String| run.error(&format!("`{}` {what}", command.text));
        // A build that is guided by a profile can fail and leave its instrumented binary, so only its status counts.
        run.failure.clone().map_or(Ok(()), |failure| Err(error(failure)))?;
        let program = command.program(&entry.program_name).map_err(|cause| error(cause.to_string()))?;
        entry.store(&program, command.text.clone(), toolchain(&command.folder))?;
        step(Step::Built(run.elapsed));
        Ok(())
    }
}

fn process_of(command: &BuildCommand, out: &str) -> Command {
    let mut process = shell(&command.script(out));
    // In a target folder that the user has set for all projects, two builds would take each other's binaries.
    process.current_dir(&command.folder).env_remove("CARGO_TARGET_DIR").env_remove("CARGO_BUILD_TARGET_DIR");
    if command.is_of_cargo() {
        process.env("CARGO_TARGET_DIR", command.target_folder());
    }
    // Builds by Visual C++ would share a server, which ends with the build that started it.
    process.env("_MSPDBSRV_ENDPOINT_", out);
    forget_repository(&mut process);
    process
}

/// Describes the compilers that a build in this folder could have used.
fn toolchain(folder: &Path) -> Vec<String> {
    let version = |compiler| {
        let output = Command::new(compiler).arg("--version").current_dir(folder).output().ok()?;
        String::from_utf8_lossy(&output.stdout).lines().next().map(String::from)
    };
    let variables = COMPILER_VARIABLES.into_iter().filter_map(|name| Some(format!("{name}={}", env::var(name).ok()?)));
    COMPILERS.into_iter().filter_map(version).chain(variables).collect()
}
