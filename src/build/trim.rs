//! Keeps the cache within its size, and clears away what killed commands left in it.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::cache::{Cache, USE_LOCK, WORK_FOLDER};
use crate::platform::{is_at, open_lock_file, rename_locked, try_lock};

impl Cache {
    /// Removes the builds that were used longest ago, but none that is in use. What cannot be removed stays, since
    /// that is no reason not to play.
    pub fn trim(&self) {
        let folders = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut folders: Vec<_> = folders.filter(|it| it.is_dir()).map(|it| (last_use(&it), size(&it), it)).collect();
        folders.sort();
        let mut total: u64 = folders.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, folder) in folders {
            let Some(lock) = lock_if_unused(&folder) else { continue };
            let _ = fs::remove_dir_all(folder.join(WORK_FOLDER));
            if (total > self.max_bytes || bytes == 0) && remove(&folder, lock).is_ok() {
                total -= bytes;
            }
        }
    }
}

fn last_use(folder: &Path) -> SystemTime {
    fs::metadata(folder.join(USE_LOCK)).and_then(|lock| lock.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// The size of the program, the record and the logs. Sources are there only while a build runs.
fn size(folder: &Path) -> u64 {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.metadata().ok());
    files.filter(|file| file.is_file()).map(|file| file.len()).sum()
}

fn lock_if_unused(folder: &Path) -> Option<File> {
    let path = folder.join(USE_LOCK);
    let lock = open_lock_file(&path).ok()?;
    (try_lock(&lock).ok()? && is_at(&lock, &path)).then_some(lock)
}

/// The folder loses its name first, so that a command that wants the build makes a new one and loses no file to us.
fn remove(folder: &Path, lock: File) -> io::Result<()> {
    let renamed = folder.with_file_name(format!("removed-{:016x}", rand::random::<u64>()));
    rename_locked(folder, &renamed, &mut Some(lock))?;
    fs::remove_dir_all(renamed)
}
