//! Locks on files, by which Highlander's processes take turns. A lock keeps nobody from reading or writing, and it ends
//! when its file is closed, however the process ends.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::io;
use std::path::Path;

/// Opens or creates a file that is there only to be locked.
pub fn open_lock_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(path)
}

/// Returns `false` if another process has a lock. On Windows, a file that is open only for appending cannot be locked.
pub fn try_lock(file: &File) -> io::Result<bool> {
    system::try_lock(file)
}

/// Waits for a lock that others may have too, but that keeps [`try_lock`] out.
pub fn lock_shared(file: &File) -> io::Result<()> {
    system::lock_shared(file)
}

/// Returns `false` if another process has the lock of [`try_lock`].
pub fn try_lock_shared(file: &File) -> io::Result<bool> {
    system::try_lock_shared(file)
}
