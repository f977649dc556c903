//! The file that a command's `--out` names. It is checked before the work begins, and never replaces another file.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

pub fn check(path: &Path) -> Result<()> {
    ensure!(!path.exists(), "{} exists already; remove it or choose another --out", path.display());
    temporary_beside(path).map(drop)
}

/// This is [`check`] with a message of its own for a missing folder.
pub fn check_with_folder(path: &Path) -> Result<()> {
    let has_folder = path.parent().is_none_or(|folder| folder.as_os_str().is_empty() || folder.is_dir());
    ensure!(has_folder, "the folder of {} does not exist", path.display());
    check(path)
}

/// Writes the file whole or not at all.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    let mut file = temporary_beside(path)?;
    let written = file.write_all(content).and_then(|()| Ok(file.persist_noclobber(path).map(drop)?));
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn temporary_beside(path: &Path) -> Result<NamedTempFile> {
    // `create_new` gives the user's usual permissions, whereas a temporary file would be private.
    let file = tempfile::Builder::new().make_in(path.parent().unwrap_or(Path::new("")), |it| File::create_new(it));
    file.with_context(|| format!("cannot write {}; choose another --out", path.display()))
}
