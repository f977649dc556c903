//! Runs the builds that the cache lacks, side by side.

use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};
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

const COMPILERS: [&str; 4] = ["cc", "c++", "clang", "rustc"];
const COMPILER_VARIABLES: [&str; 7] = ["CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "RUSTFLAGS"];

pub struct Job<'a> {
    pub name: &'a str,
    pub commit: &'a Commit,
    pub entry: &'a CacheEntry,
    pub uncommitted: &'a Snapshot,
}

/// What the builds of one command share.
pub struct Compiler<'a> {
    pub repository: &'a Repository,
    pub cache: &'a Cache,
    pub extra_files: &'a Snapshot,
    pub on_step: OnStep<'a>,
}

impl Compiler<'_> {
    /// The first build that fails ends the others. Of jobs with the same entry, only the first is run. The cache is
    /// trimmed afterwards, also after a failure.
    pub fn build_all(&self, jobs: &[Job]) -> Result<()> {
        let is_first = |index: usize| jobs[..index].iter().all(|it| it.entry.folder != jobs[index].entry.folder);
        let (interrupt, first_error) = (Interrupt::default(), OnceLock::new());
        let build = |job: &Job| {
            let about = || format!("cannot build `{}` (commit {})", job.name, job.commit.short_id());
            if let Err(error) = self.build(job, &interrupt).with_context(about) {
                let _ = first_error.set(error);
                interrupt.set(true);
            }
        };
        ThreadPoolBuilder::new().num_threads(usable_cores().max(2).min(jobs.len().max(1))).build()?.install(|| {
            let indices = (0..jobs.len()).into_par_iter().with_max_len(1);
            indices.filter(|&index| is_first(index) && !interrupt.is_raised()).for_each(|index| build(&jobs[index]));
        });
        self.cache.trim();
        first_error.into_inner().map_or(Ok(()), Err)
    }

    fn build(&self, &Job { name, commit, entry, uncommitted }: &Job, interrupt: &Interrupt) -> Result<()> {
        let step = |step: Step| (self.on_step)(name, step);
        let _lock = entry.lock(interrupt, || step(Step::Waiting))?;
        if entry.is_built() {
            return Ok(());
        }
        let copy = entry.work_folder()?;
        self.repository.copy_commit(&commit.id, copy.path())?;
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
