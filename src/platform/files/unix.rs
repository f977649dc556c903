//! Inodes. An open file is in nobody's way.

use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use rustix::fs::{Mode, OFlags, fsync, openat};

use super::FileStamp;

pub const TEMP_VARIABLE: &str = "TMPDIR";

pub fn stamp_at(path: &Path) -> io::Result<FileStamp> {
    fs::metadata(path).map(stamp)
}

pub fn stamp_of(file: &File) -> io::Result<FileStamp> {
    file.metadata().map(stamp)
}

fn stamp(file: Metadata) -> FileStamp {
    FileStamp {
        device_and_inode: (file.dev(), file.ino()),
        length: file.len(),
        modified: (file.mtime(), file.mtime_nsec()),
        status_changed: (file.ctime(), file.ctime_nsec()),
    }
}

pub fn settle_time(_file: &File) {}

pub fn open_without_links(root: &Path, path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    path.iter().try_fold(File::open(root)?, |folder, name| Ok(openat(folder, name, flags, Mode::empty())?.into()))
}

pub fn open_input(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// On macOS std asks for `F_FULLFSYNC`, which a network's file system refuses.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_data() {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::ENOTTY | libc::EINVAL)) => {
            Ok(fsync(file)?)
        }
        done => done,
    }
}

#[allow(clippy::disallowed_methods, reason = "any handle that writes will do here")]
pub fn truncate(file: &File, length: u64) -> io::Result<()> {
    file.set_len(length)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

pub fn is_held_open(_error: &io::Error) -> bool {
    false
}

pub fn can_be_changed(_path: &Path) -> bool {
    true
}

pub fn settings_folder() -> Option<PathBuf> {
    let named = env::var_os("XDG_CONFIG_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    named.or_else(|| Some(env::home_dir()?.join(".config")))
}
