//! What `match` and `sprt` do with many patches: they sort the engines into a base and its patches, and plan a screen.

mod merges;
mod merging_executor;

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
pub use merging_executor::MergingExecutor;

use super::flags::{MAX_PATCHES, ScreenFlags};
use super::git_engines::outdated_patch;
use crate::build::Repository;
use crate::inspect::preflight::{EngineEntry, option_patches};
use crate::plan::{ChessSetup, Conflict, ConflictCause, EngineSpec, Patch, PatchKind, WORKING_TREE};
use crate::report::text::screen::failure_text;

/// Eight branches take 16 builds, and twice as many would take twice the builds and the memory.
const BRANCHES_TOGETHER: usize = 8;
const OPTIONS_TOGETHER: usize = 64;

/// Marks each engine but the last, which is the base, as a patch.
pub fn mark_patches(engines: &mut [EngineEntry]) {
    let Some((base, patches)) = engines.split_last_mut() else { return };
    let is_commit = |entry: &EngineEntry| entry.git_reference().is_some_and(|reference| reference != WORKING_TREE);
    for patch in patches {
        let differs_only_in_commit =
            EngineEntry { cmd: base.cmd.clone(), name: base.name.clone(), ..patch.clone() } == *base;
        let can_be_merged = is_commit(base) && is_commit(patch) && differs_only_in_commit;
        patch.patch = Some(if can_be_merged { PatchKind::Branch } else { PatchKind::Program });
    }
}

/// Gives the setup its patches, and its base the first place. `entries` and `failures` are in the order of its engines.
/// Returns warnings.
pub fn add_patches(
    setup: &mut ChessSetup,
    entries: &[EngineEntry],
    failures: Vec<Option<String>>,
    flags: &ScreenFlags,
) -> Result<Vec<String>> {
    let mut engines = std::mem::take(&mut setup.engines);
    setup.engines.push(engines.pop().context("there is no base")?);
    for (index, ((engine, entry), failure)) in engines.into_iter().zip(entries).zip(failures).enumerate() {
        let (name, kind) = (engine.name.clone(), entry.patch.unwrap_or_default());
        setup.engines.extend(failure.is_none().then(|| EngineSpec { patches: vec![index], ..engine }));
        setup.patches.push(Patch { name, kind, settings: Vec::new(), failure });
    }
    let (of_options, mut warnings) = option_patches(setup, &flags.patch)?;
    setup.patches.extend(of_options);
    let count = setup.patches.len();
    ensure!(count <= MAX_PATCHES, "{count} patches are more than the {MAX_PATCHES} that one run takes");
    setup.engines[0].threads = setup.base().threads.max(setup.threads_of_patches());

    let failed: Vec<_> =
        setup.patches.iter().filter_map(|patch| Some(failure_text(&patch.name, patch.failure.as_ref()?))).collect();
    ensure!(failed.len() < count, "no patch is left to test\n{}", failed.join("\n"));
    warnings.extend(failed);
    Ok(warnings)
}

/// The most patches that are open at once. It is 1 if no two could share games.
pub fn together(patches: &[Patch], flags: &ScreenFlags) -> usize {
    let has_branches = patches.iter().any(|patch| patch.kind == PatchKind::Branch);
    let wanted = flags.together.unwrap_or(if has_branches { BRANCHES_TOGETHER } else { OPTIONS_TOGETHER });
    wanted.min(patches.iter().filter(|patch| patch.kind != PatchKind::Program).count()).max(1)
}

/// Returns the conflicts that need no merge to be seen, and warnings about the patches' commits.
pub fn known_conflicts(setup: &ChessSetup, repository: Option<&Repository>) -> Result<(Vec<Conflict>, Vec<String>)> {
    let (base, mut warnings) = (setup.base(), Vec::new());
    let mut own_commits = vec![HashSet::new(); setup.patches.len()];
    for engine in &setup.engines {
        let (&[patch], Some(repository)) = (engine.patches.as_slice(), repository) else { continue };
        let commits = engine.commit.as_ref().zip(base.commit.as_ref());
        match commits.filter(|_| setup.patches[patch].kind == PatchKind::Branch) {
            Some((commit, base_commit)) => {
                own_commits[patch].extend(repository.commits_beyond(commit, base_commit)?);
                warnings.extend((commit.tree == base_commit.tree).then(|| {
                    format!("`{}` changes no file of `{}`, so there is no difference to find", engine.name, base.name)
                }));
            }
            None => warnings.extend(outdated_patch(repository, engine, base)),
        }
    }
    let options = |patch: usize| setup.patches[patch].settings.iter().map(|setting| &setting.name);
    let conflict = |patches @ [one, other]: [usize; 2]| {
        let shares_option = options(one).any(|name| options(other).any(|it| it == name));
        let shares_commits = !own_commits[one].is_disjoint(&own_commits[other]);
        let cause = if shares_option { ConflictCause::SameOption } else { ConflictCause::SharedCommits };
        (shares_option || shares_commits).then_some(Conflict { patches, cause })
    };
    let couples = (0..setup.patches.len()).flat_map(|other| (0..other).map(move |one| [one, other]));
    Ok((couples.filter_map(conflict).collect(), warnings))
}
