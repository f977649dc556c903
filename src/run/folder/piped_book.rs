//! A book that came through a pipe cannot be read again, so the run keeps a copy to resume with.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::draft::{create_file, unwritable};
use crate::journal::FileHash;
use crate::plan::{Plan, Subject};
use crate::text::unpacked_name;
use crate::trial::hash_file;

/// Writes the copy into the run's folder, whose path is absolute, and makes it the plan's book.
pub fn store_piped_book(folder: &Path, text: &str, plan: &mut Plan) -> Result<FileHash> {
    let book = if let Subject::Chess(setup) = &mut plan.subject { setup.book.as_mut() } else { None };
    let book = book.context("the run has no book")?;
    let subfolder = folder.join("book");
    let path = subfolder.join(unpacked_name(Path::new(&book.name())));
    fs::create_dir_all(&subfolder).map_err(|error| unwritable(&path, error))?;
    create_file(&path, text.as_bytes())?;
    book.path = Some(path.clone());
    Ok(FileHash { name: book.name(), sha256: hash_file(&path)?, path: Some(path) })
}
