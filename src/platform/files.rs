//! Knowing which file a path leads to, and whether it has changed, without reading it.

use std::fs::{self, File, Metadata};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::os::unix::process::CommandExt;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::{io, process};

use rustix::fs::{Mode, OFlags, openat};
use serde::{Deserialize, Serialize};

/// A file that is replaced or written to gets another stamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileStamp {
    device_and_inode: (u64, u64),
    length: u64,
    modified: (i64, i64),
    /// Unlike the time of modification, no program can set this. A rename or a `chmod` changes it too.
    status_changed: (i64, i64),
}

impl FileStamp {
    pub fn at(path: &Path) -> io::Result<Self> {
        fs::metadata(path).map(Self::new)
    }

    pub fn of(file: &File) -> io::Result<Self> {
        file.metadata().map(Self::new)
    }

    fn new(file: Metadata) -> Self {
        Self {
            device_and_inode: (file.dev(), file.ino()),
            length: file.len(),
            modified: (file.mtime(), file.mtime_nsec()),
            status_changed: (file.ctime(), file.ctime_nsec()),
        }
    }

    pub fn is_same_file(self, other: Self) -> bool {
        self.device_and_inode == other.device_and_inode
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

/// Opens a plain file under `root` for reading. It follows no link below `root`, and never waits for a pipe's writer.
pub fn open_beneath(root: &Path, path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = path.components().try_fold(File::open(root)?, |folder, part| match part {
        Component::Normal(name) => Ok(openat(folder, name, flags, Mode::empty())?.into()),
        _ => Err(io::Error::from(io::ErrorKind::InvalidInput)),
    })?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

/// A path that starts an open program even after its file was replaced or deleted. A script has none, since it could
/// not find the files beside it.
pub fn path_of_open_program(program: &File) -> Option<PathBuf> {
    let mut head = [0; 4];
    program.read_exact_at(&mut head, 0).ok()?;
    let path = PathBuf::from(format!("/proc/{}/fd/{}", process::id(), program.as_raw_fd()));
    (&head == b"\x7fELF" && path.exists()).then_some(path)
}

/// Tells a program that it was started by this path. Some engines look for their net beside it.
pub fn set_apparent_path(command: &mut Command, path: &Path) {
    command.arg0(path);
}
