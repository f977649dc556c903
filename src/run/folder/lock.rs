//! Each run has only one writer. The lock is the kernel's, so it ends with its process, however that ends.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::journal::RECORDS_FILE;
use crate::platform::{try_lock, try_lock_shared};

/// A killed writer takes a moment to let go, and a reader holds the lock for an instant to test it.
const ATTEMPTS: usize = 20;
const PAUSE: Duration = Duration::from_millis(25);

pub fn open_locked(journal: &Path, create: bool) -> Result<File> {
    let file = File::options().read(true).append(true).create(create).open(journal);
    let file = file.with_context(|| format!("cannot write {}", journal.display()))?;
    for _ in 0..ATTEMPTS {
        if try_lock(&file).with_context(|| format!("cannot lock {}; use a local disk", journal.display()))? {
            return Ok(file);
        }
        thread::sleep(PAUSE);
    }
    bail!("{} is in use by another Highlander process; wait for that to end, or stop it", journal.display())
}

/// Where a new journal is written before it gets its name.
pub fn draft_path(folder: &Path) -> PathBuf {
    folder.join(RECORDS_FILE).with_added_extension("new")
}

pub fn open_draft(folder: &Path) -> Result<File> {
    open_locked(&draft_path(folder), true)
}

/// Whether a process is playing this run just now.
pub fn is_in_use(folder: &Path) -> bool {
    let journal = folder.join(RECORDS_FILE);
    journal.is_file() && File::open(journal).is_ok_and(|file| matches!(try_lock_shared(&file), Ok(false)))
}
