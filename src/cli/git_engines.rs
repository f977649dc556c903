//! Has a command's `git:` engines built, and shows what they are.

use anyhow::Result;

use super::config::Invocation;
use super::flags::BuildFlags;
use super::terminal::{self, BuildProgress};
use crate::build::{BeforeBuilds, Built, BuiltEngine, Repository, Request, build_engines};
use crate::inspect::preflight::EngineEntry;
use crate::plan::EngineSpec;
use crate::report::text::{columns, count, speed};
use crate::text::excerpt;

/// Gives each `git:` engine its program, and returns warnings. The reaper must be running.
pub fn build(
    entries: &mut [EngineEntry],
    flags: &BuildFlags,
    invocation: &Invocation,
    before_builds: BeforeBuilds,
) -> Result<Vec<String>> {
    let Some(repository) = &invocation.repository else {
        let unused = "--build, --build-dir and --build-with are for engines such as `git:main`, and none is named";
        return Ok(Vec::from_iter(flags.has_recipe().then(|| unused.to_owned())));
    };
    let (mut from_git, mut requests) = (Vec::new(), Vec::new());
    for entry in entries {
        match entry.git_reference().map(String::from) {
            Some(reference) => {
                let (name, dir) = (entry.name(), entry.working_directory()?);
                requests.push(Request { name, reference, dir, patch: entry.patch });
                from_git.push(entry);
            }
            // A wrong path must not wait for the builds.
            None => drop(entry.locate()?),
        }
    }
    let is_quiet = invocation.is_quiet();
    if let Some(path) = invocation.project_file.as_ref().filter(|_| !is_quiet) {
        terminal::note(&format!("Taking defaults from {}", path.display()));
    }
    let progress = BuildProgress::new(is_quiet);
    let (built, warnings) =
        build_engines(repository, &requests, &flags.settings(), before_builds, &|it, step| progress.show(it, step))?;
    drop(progress);
    if !is_quiet {
        terminal::note(overview(&requests, &built).trim_end());
    }
    for (entry, built) in from_git.into_iter().zip(built) {
        match built {
            Ok(BuiltEngine { program, commit, .. }) => entry.built = Some((program, commit)),
            Err(failure) => entry.build_failure = Some(failure),
        }
    }
    Ok(warnings)
}

/// Builds the engine of a command that has no run to keep warnings in, and prints them.
pub fn build_one(entry: &EngineEntry, flags: &BuildFlags, invocation: &Invocation) -> Result<EngineEntry> {
    let mut entries = [entry.clone()];
    build(&mut entries, flags, invocation, &|| Ok(()))?.iter().for_each(|warning| terminal::warning(warning));
    let [entry] = entries;
    Ok(entry)
}

fn overview(requests: &[Request], built: &[Built]) -> String {
    let mut rows = vec![["Engine", "Commit", "Bench", "Nodes/s", "Subject"].map(String::from).to_vec()];
    for (request, built) in requests.iter().zip(built) {
        let Ok(BuiltEngine { commit, is_bench_checked, .. }) = built else { continue };
        let check = if *is_bench_checked { "as stated" } else { "unchecked" };
        let bench = commit.bench.map_or("n/a".to_owned(), |bench| format!("{} {check}", bench.nodes));
        let subject = match commit.uncommitted_files.len() as u64 {
            0 if !commit.merged.is_empty() => format!("{}, merged with the base", excerpt(&commit.subject)),
            0 => excerpt(&commit.subject),
            files => format!("{}, with changes to {}", excerpt(&commit.subject), count(files, "file")),
        };
        rows.push(vec![request.name.clone(), commit.short_id(), bench, speed(commit.bench.map(|it| it.nps)), subject]);
    }
    columns("<<>><", &rows)
}

/// Warns if the base of a test has commits that the patch lacks.
pub fn outdated_patch(repository: &Repository, patch: &EngineSpec, base: &EngineSpec) -> Option<String> {
    let lacking = repository.commits_beyond(base.commit.as_ref()?, patch.commit.as_ref()?).ok()?.len() as u64;
    (lacking > 0).then(|| {
        format!(
            "`{1}` has {2} that `{0}` lacks, so the test measures more than the patch; rebase `{0}` onto `{1}`",
            patch.name,
            base.name,
            count(lacking, "commit")
        )
    })
}
