//! The hashes that a journal records of a run's input files, and comparing them when the run is resumed.

use anyhow::{Result, bail};
use sha2::{Digest, Sha256};

use crate::journal::FileHash;
use crate::plan::{Commit, Input, InputRole, Plan};
use crate::platform::own_program;
use crate::trial::{InputWatch, hash_file, hexadecimal};

/// Leaves out any file that cannot be read.
pub fn input_hashes(plan: &Plan, watch: &InputWatch) -> Vec<FileHash> {
    let mut own_hash = None;
    let hashes = watch.inputs().iter().filter_map(|Input { name, role, path }| {
        let sha256 = match (path, role) {
            (Some(path), _) => watch.sha256(path)?.to_owned(),
            (None, InputRole::Book) => {
                let parts = plan.chess()?.book.as_ref()?.bundled_files();
                hexadecimal(parts.fold(Sha256::new(), Sha256::chain_update))
            }
            (None, _) => own_hash.get_or_insert_with(|| own_program().and_then(|it| hash_file(&it)).ok()).clone()?,
        };
        Some(FileHash { name: name.clone(), path: path.clone(), sha256 })
    });
    hashes.collect()
}

/// The inputs of a resumed run.
pub struct CheckedInputs {
    pub watch: InputWatch,
    /// The hashes as they are now, under the names and paths that were recorded.
    pub hashes: Vec<FileHash>,
    /// There is one for each change that is accepted.
    pub warnings: Vec<String>,
}

/// A change of what is bundled is always accepted, because it comes with each release. So is a new build of a
/// commit, since few builds give the same bytes twice.
pub fn check_inputs(plan: &Plan, stored: &[FileHash], accepts_changes: bool) -> Result<CheckedInputs> {
    // A file that an option names and that was not recorded has been made since, most likely by the engine.
    let is_recorded = |input: &Input| stored.iter().any(|old| short_name(&old.name) == short_name(&input.name));
    let inputs = plan.inputs().into_iter().filter(|it| !matches!(it.role, InputRole::EngineFile(_)) || is_recorded(it));
    let watch = InputWatch::new(inputs.collect(), true);
    let (mut unmatched, mut hashes, mut warnings) = (input_hashes(plan, &watch), Vec::new(), Vec::new());
    for old in stored {
        let index = unmatched.iter().position(|new| short_name(&new.name) == short_name(&old.name));
        let new = index.map(|index| unmatched.remove(index));
        match new.as_ref().unwrap_or(old).path.as_deref() {
            _ if new.as_ref().is_some_and(|new| new.sha256 == old.sha256) => {}
            Some(path) if !path.exists() => {
                bail!("{} is gone; put it back, or beside the run's folder, to resume the run", path.display())
            }
            _ if is_built_from_commit(plan, &old.name) => warnings.push(format!(
                "`{}` was built again from its commit, and is not byte for byte the program of the earlier games",
                old.name
            )),
            Some(path) if !accepts_changes => bail!(
                "{} has changed since the run began, so later games would not compare with earlier ones; \
                 put the old file back, or go on with --force",
                path.display()
            ),
            _ => warnings.push(format!("`{}` has changed since the earlier games", old.name)),
        }
        hashes.extend(new.map(|new| FileHash { sha256: new.sha256, ..old.clone() }));
    }
    hashes.append(&mut unmatched);
    Ok(CheckedInputs { watch, hashes, warnings })
}

fn is_built_from_commit(plan: &Plan, name: &str) -> bool {
    let mut engines = plan.engines().iter();
    engines.any(|engine| engine.name == name && engine.commit.as_ref().is_some_and(Commit::is_reproducible))
}

/// An option may name a file by a path that has changed since.
fn short_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}
