//! Making sure that the programs and files that play are those with which the session began.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Error, Result, anyhow};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::plan::{Input, InputRole};
use crate::platform::{FileStamp, path_of_open_program};

/// The SHA-256 of a file, in hexadecimal.
pub fn hash_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hexadecimal(hasher))
}

pub fn hexadecimal(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

pub struct InputWatch {
    inputs: Vec<Input>,
    /// A file is here once, however many inputs name it.
    files: IndexMap<PathBuf, WatchedFile>,
}

struct WatchedFile {
    stamp: FileStamp,
    /// Without a hash, a file that was written counts as changed even if its content is the same.
    sha256: Option<String>,
    /// The stamp that the file had when it was last hashed, and whether it had changed then.
    last_check: Mutex<(FileStamp, bool)>,
    /// An engine's program stays open, so that it can still be started after a new build has replaced it.
    program: Option<File>,
}

impl InputWatch {
    /// Hashing a large engine takes a moment, so it is left out where no hash is recorded.
    pub fn new(inputs: Vec<Input>, hashes: bool) -> Self {
        let paths: IndexSet<&PathBuf> =
            inputs.iter().filter_map(|it| it.path.as_ref()).filter(|it| it.is_file()).collect();
        let watch = |path: &PathBuf| {
            let is_program = |it: &Input| matches!(it.role, InputRole::Engine(_)) && it.path.as_ref() == Some(path);
            let program = inputs.iter().any(is_program).then(|| File::open(path).ok()).flatten();
            let stamp = FileStamp::at(path).ok()?;
            let sha256 = hashes.then(|| hash_file(path).ok()).flatten();
            Some((path.clone(), WatchedFile { stamp, sha256, last_check: Mutex::new((stamp, false)), program }))
        };
        let files: Vec<_> = Vec::from_iter(paths).into_par_iter().filter_map(watch).collect();
        Self { inputs, files: files.into_iter().collect() }
    }

    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// A file that cannot be read, such as a program that may only be executed, has no hash.
    pub fn sha256(&self, path: &Path) -> Option<&str> {
        self.files.get(path)?.sha256.as_deref()
    }

    /// Fails if an input of this role has changed.
    pub fn check(&self, role: InputRole) -> Result<()> {
        let mut paths = self.inputs.iter().filter(|input| input.role == role).filter_map(|input| input.path.as_deref());
        paths.find(|path| self.has_changed(path)).map_or(Ok(()), |path| Err(changed(path)))
    }

    /// Fails if any input has changed. Otherwise returns a watch on these inputs, which may have more engines.
    pub fn continued_with(&self, mut inputs: Vec<Input>) -> Result<Self> {
        self.inputs.iter().try_for_each(|input| self.check(input.role))?;
        // A file that an option names and that is not watched yet has been made since, most likely by the engine.
        let is_watched = |input: &Input| self.inputs.iter().any(|watched| watched.path == input.path);
        inputs.retain(|input| !matches!(input.role, InputRole::EngineFile(_)) || is_watched(input));
        Ok(Self::new(inputs, true))
    }

    /// Returns the path that starts the program as it was, which is `path` itself unless that has changed.
    pub fn original_program(&self, path: &Path) -> Result<PathBuf> {
        let Some(watched) = self.files.get(path).filter(|_| self.has_changed(path)) else { return Ok(path.to_owned()) };
        let was_replaced = !FileStamp::at(path).is_ok_and(|now| now.is_same_file(watched.stamp));
        let is_intact =
            |file: &&File| was_replaced && FileStamp::of(file).is_ok_and(|it| it.is_unmodified(watched.stamp));
        watched.program.as_ref().filter(is_intact).and_then(path_of_open_program).ok_or_else(|| changed(path))
    }

    fn has_changed(&self, path: &Path) -> bool {
        let Some(watched) = self.files.get(path) else { return false };
        let Ok(now) = FileStamp::at(path) else { return true };
        let Some(sha256) = &watched.sha256 else { return !now.is_unmodified(watched.stamp) };
        if now == watched.stamp {
            return false;
        }
        let mut last_check = watched.last_check.lock().unwrap_or_else(PoisonError::into_inner);
        if last_check.0 != now {
            *last_check = (now, !(path.is_file() && hash_file(path).is_ok_and(|found| found == *sha256)));
        }
        last_check.1
    }
}

fn changed(path: &Path) -> Error {
    let what = if path.exists() { "has changed" } else { "was deleted or moved" };
    anyhow!(
        "{} {what} during the run, so later results would not compare with earlier ones; put the old file back",
        path.display()
    )
}
