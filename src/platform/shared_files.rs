//! What Highlander's processes on one machine share: a cache folder, and locks on files.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;

/// Highlander's folder in the user's cache. It may not exist yet.
pub fn cache_folder() -> Option<PathBuf> {
    dirs::cache_dir().map(|home| home.join("highlander"))
}

/// Returns `false` if another process has the lock.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
