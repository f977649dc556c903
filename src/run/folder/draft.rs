//! Writing a file whole or not at all, and saving what is in its way. Every command writes its files through this.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Error, Result};
use tempfile::{Builder, NamedTempFile, TempDir};

use crate::platform::{is_held_open, rename, sync};

/// The names of our unfinished files and folders begin with this.
const DRAFT_PREFIX: &str = ".highlander-draft-";

/// Output could not be written. Unlike other errors, this is no fault of a command's input.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}{}", path.display(), self.advice())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

impl WriteError {
    pub fn is_full(&self) -> bool {
        matches!(self.cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
    }

    fn advice(&self) -> &'static str {
        match self {
            _ if self.is_full() => "; make room on the disk",
            _ if is_held_open(&self.cause) => "; close any program that has it open, or make it writable",
            _ => "",
        }
    }
}

/// Returns the file's path, if the error is that another program has it open.
pub fn held_file(error: &Error) -> Option<&Path> {
    error.downcast_ref::<WriteError>().filter(|it| is_held_open(&it.cause)).map(|it| it.path.as_path())
}

pub fn unwritable(path: &Path, cause: io::Error) -> Error {
    WriteError { path: path.to_owned(), cause }.into()
}

/// Returns an empty file in the folder of `path`. Dropping it deletes it.
pub fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    // `create_new` gives the user's usual permissions, whereas a temporary file would be private.
    Builder::new().prefix(DRAFT_PREFIX).make_in(path.parent().unwrap_or(Path::new("")), |it| File::create_new(it))
}

pub(super) fn draft_folder_in(folder: &Path) -> io::Result<TempDir> {
    Builder::new().prefix(DRAFT_PREFIX).tempdir_in(folder)
}

fn filled_draft(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let draft = draft_beside(path)?;
    draft.as_file().write_all(content).map(|()| draft)
}

/// tempfile's own way cannot replace a file that is being read on Windows.
fn put_in_place(mut draft: NamedTempFile, path: &Path) -> io::Result<()> {
    rename(draft.path(), path).map(|()| draft.disable_cleanup(true))
}

/// Fails if the file exists.
pub fn create_file(path: &Path, content: &[u8]) -> Result<()> {
    let written = filled_draft(path, content).and_then(|draft| match draft.persist_noclobber(path) {
        // Some file systems cannot rename on that condition, and a virus scanner may be in the way.
        Err(failed) if !path.exists() && !path.is_symlink() => put_in_place(failed.file, path),
        persisted => Ok(persisted.map(drop)?),
    });
    written.map_err(|error| unwritable(path, error))
}

/// A reader sees the old content or the new, never a part. The caller must know that the old content is ours.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    let written = filled_draft(path, content).and_then(|draft| put_in_place(draft, path));
    written.map_err(|error| unwritable(path, error))
}

/// As [`replace_file`], for a user's own file, which keeps its permissions. `path` must not be a link.
pub fn rewrite_file(path: &Path, content: &[u8]) -> Result<()> {
    let written = filled_draft(path, content).and_then(|draft| {
        draft.as_file().set_permissions(fs::metadata(path)?.permissions())?;
        sync(draft.as_file())?;
        put_in_place(draft, path)
    });
    written.map_err(|error| unwritable(path, error))
}

/// Copies a file with its permissions. Like [`replace_file`], it replaces what is at `path`.
pub fn copy_file(original: &Path, path: &Path) -> Result<()> {
    let copied = draft_beside(path).and_then(|draft| {
        copy_into(original, draft.as_file())?;
        sync(draft.as_file())?;
        put_in_place(draft, path)
    });
    copied.map_err(|error| unwritable(path, error))
}

/// Gives an open, empty file the content and the permissions of another.
pub fn copy_into(original: &Path, mut copy: &File) -> io::Result<()> {
    let mut original = File::open(original)?;
    io::copy(&mut original, &mut copy)?;
    copy.set_permissions(original.metadata()?.permissions())
}

/// For `games.csv`, returns the first free name of `games.kept-1.csv`, `games.kept-2.csv` and so on.
pub(super) fn free_name_to_keep(path: &Path) -> PathBuf {
    let extension = path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    let mut names = (1u64..).map(|number| path.with_extension(format!("kept-{number}{extension}")));
    names.find(|name| !name.exists() && !name.is_symlink()).expect("some number is free")
}

/// Renames a file to such a name. Returns the new path, and a warning that says so.
pub fn keep_under_other_name(path: &Path) -> Result<(PathBuf, String)> {
    let kept = free_name_to_keep(path);
    rename(path, &kept).map_err(|error| unwritable(path, error))?;
    let warning =
        format!("{} differs from what would be written there, so it is kept as {}", path.display(), kept.display());
    Ok((kept, warning))
}

/// Deletes the unfinished files that a killed process left in a folder, which the caller must have locked.
pub(super) fn remove_drafts(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for draft in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)) {
        // One that stays does no harm.
        let _ = fs::remove_file(draft.path());
    }
}
