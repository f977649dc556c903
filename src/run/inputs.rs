//! Hashing a run's input files, and noticing when they have changed.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use sha2::{Digest, Sha256};

use crate::chess::book::BUNDLED;
use crate::journal::FileHash;
use crate::plan::{Input, InputRole, Plan};
use crate::platform::own_program;

/// The SHA-256 of a file, in hexadecimal.
pub fn hash_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hexadecimal(&hasher.finalize()))
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Hashes each file once, however many inputs name it.
#[derive(Default)]
pub struct InputHasher(HashMap<PathBuf, String>);

impl InputHasher {
    pub fn hash(&mut self, input: &Input) -> io::Result<String> {
        let path = match (&input.path, input.role) {
            (Some(path), _) => path.clone(),
            (None, InputRole::Book) => return Ok(hexadecimal(&Sha256::digest(BUNDLED))),
            (None, _) => own_program()?,
        };
        let sha256 = self.0.get(&path).cloned().map_or_else(|| hash_file(&path), Ok)?;
        self.0.insert(path, sha256.clone());
        Ok(sha256)
    }
}

/// The hashes that a journal records. They leave out the files that an engine loads itself, and any file that cannot
/// be read, such as a program that may only be executed.
pub(super) fn hash_inputs(plan: &Plan) -> Vec<FileHash> {
    let mut hasher = InputHasher::default();
    let inputs = plan.inputs().into_iter().filter(|input| !matches!(input.role, InputRole::EngineFile(_)));
    inputs.filter_map(|it| Some(FileHash { sha256: hasher.hash(&it).ok()?, name: it.name, path: it.path })).collect()
}

/// Returns the hashes of the plan's files as they are now, and a warning for each change that is accepted. A change of
/// what is bundled always is, because it comes with each release.
pub fn check_inputs(plan: &Plan, stored: &[FileHash], accepts_changes: bool) -> Result<(Vec<FileHash>, Vec<String>)> {
    let (inputs, hashes) = (plan.inputs(), hash_inputs(plan));
    let changed =
        stored.iter().filter(|old| !hashes.iter().any(|new| (&new.name, &new.sha256) == (&old.name, &old.sha256)));
    let warnings = changed.map(|old| match &old.path {
        Some(path) if !path.exists() && inputs.iter().any(|input| input.path == old.path) => {
            bail!("{} is gone; put it back to resume the run", path.display())
        }
        Some(path) if !accepts_changes => bail!(
            "{} has changed since the run began, so later games would not compare with earlier ones; \
             put the old file back, or go on with --force",
            path.display()
        ),
        _ => Ok(format!("`{}` has changed since the earlier games", old.name)),
    });
    let warnings = warnings.collect::<Result<_>>()?;
    Ok((hashes, warnings))
}
