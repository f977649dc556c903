//! Knowing which file a path leads to and whether it has changed, and changing files that others may have open.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};
use std::{env, io};

use serde::{Deserialize, Serialize};
/// The variable that names the folder for temporary files.
pub use system::TEMP_VARIABLE;

pub const STDIN_PATH: &str = "/dev/stdin";

/// A file that is replaced or written to gets another stamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileStamp {
    device_and_inode: (u64, u64),
    length: u64,
    modified: (i64, i64),
    /// Unlike the time of modification, no ordinary program sets this. A rename or a `chmod` changes it too.
    status_changed: (i64, i64),
}

impl FileStamp {
    pub fn at(path: &Path) -> io::Result<Self> {
        system::stamp_at(path)
    }

    pub fn of(file: &File) -> io::Result<Self> {
        system::stamp_of(file)
    }

    /// The stamp of a file that we have just written to, and keep open.
    pub fn after_write(file: &File) -> io::Result<Self> {
        system::settle_time(file);
        Self::of(file)
    }

    /// A device of 0 is unknown. Wine gives that for an open file that has been renamed.
    pub fn is_same_file(self, other: Self) -> bool {
        let [(device, inode), (other_device, other_inode)] = [self, other].map(|it| it.device_and_inode);
        inode == other_inode && (device == other_device || device.min(other_device) == 0)
    }

    /// Whether both are of one file, to which nobody has written in between.
    pub fn is_unmodified(self, other: Self) -> bool {
        self == Self { status_changed: self.status_changed, ..other }
    }
}

/// Whether two paths lead to one file that exists.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    FileStamp::at(one).is_ok_and(|one| FileStamp::at(other).is_ok_and(|other| one.is_same_file(other)))
}

/// Whether an open file still has this path.
pub fn is_at(file: &File, path: &Path) -> bool {
    FileStamp::of(file).is_ok_and(|open| FileStamp::at(path).is_ok_and(|named| named.is_same_file(open)))
}

/// The absolute path without links. Unlike std's, it has no `\\?\` on Windows, which many programs do not take.
pub fn canonical_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// Gives a path that was stored on Windows the separators that every system knows. Any other path stays as it is.
pub fn with_slashes(path: &Path) -> PathBuf {
    let is_of_windows = |text: &&str| text.get(1..3) == Some(":\\") || text.starts_with(r"\\");
    path.to_str().filter(is_of_windows).map_or_else(|| path.to_owned(), |text| text.replace('\\', "/").into())
}

/// Opens a plain file under `root` for reading. It follows no link below `root`, and never waits for a pipe's writer.
pub fn open_beneath(root: &Path, path: &Path) -> io::Result<File> {
    if !path.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let file = system::open_without_links(root, path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

/// Opens a user's file for reading. The path [`STDIN_PATH`] works on every system.
pub fn open_input(path: &Path) -> io::Result<File> {
    system::open_input(path)
}

/// Returns when the file's content is on the disk.
pub fn sync(file: &File) -> io::Result<()> {
    system::sync(file)
}

/// Cuts a file short, even one that is open only for appending.
pub fn truncate(file: &File, length: u64) -> io::Result<()> {
    system::truncate(file, length)
}

/// Renames a file or a folder, and replaces any file at `to`. It outlasts a short look by another program.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    system::rename(from, to)
}

/// Renames while we hold a lock on a file that this replaces or moves. Where an open file prevents that, the lock is
/// let go first. That is as safe, since the rename then fails if anybody else has opened the file.
pub fn rename_locked(from: &Path, to: &Path, lock: &mut Option<File>) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if is_held_open(&error) => {
            *lock = None;
            rename(from, to)
        }
        done => done,
    }
}

/// Whether the likely cause is that another program has the file open, as Excel does. Only Windows refuses for that.
pub fn is_held_open(error: &io::Error) -> bool {
    system::is_held_open(error)
}

/// Whether no other program keeps us from writing, renaming or creating this file just now.
pub fn can_be_changed(path: &Path) -> bool {
    system::can_be_changed(path)
}

/// Highlander's folder in the user's cache, which `XDG_CACHE_HOME` names on every system. It may not exist yet.
pub fn cache_folder() -> Option<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    named.or_else(dirs::cache_dir).map(|home| home.join("highlander"))
}

/// Where Qt's programs, such as Cute Chess, keep their settings.
pub fn settings_folder() -> Option<PathBuf> {
    system::settings_folder()
}
