//! The runs under a folder. Reading them changes nothing there.

mod cache;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use anyhow::{Context, Result};
use cache::Cache;
use rayon::prelude::*;

use crate::journal::{DETAILS_FILE, RECORDS_FILE};
use crate::report::history::ListedRun;
use crate::text::format_rfc3339;

pub struct History {
    pub root: PathBuf,
    cache: Cache,
}

impl History {
    pub fn open(root: &Path) -> Self {
        Self { root: root.to_owned(), cache: Cache::load(root) }
    }

    /// Returns the folders of the runs, at any depth. Hidden folders and links are passed over.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        match find_runs(&self.root) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            found => found.with_context(|| format!("cannot read the folder {}", self.root.display())),
        }
    }

    /// Returns every run, the newest first. One that does not say when it started is dated by its folder.
    pub fn runs(&self) -> Result<Vec<Arc<ListedRun>>> {
        let mut runs: Vec<_> = self.folders()?.par_iter().map(|folder| self.cache.run(folder)).collect();
        runs.sort_by_cached_key(|run| {
            let ListedRun { folder, row, .. } = &**run;
            let created = creation_time(folder).duration_since(UNIX_EPOCH).unwrap_or_default();
            let started = row.started.clone().unwrap_or_else(|| format_rfc3339(created.as_secs() as i64));
            Reverse((started, created, folder.clone()))
        });
        Ok(runs)
    }

    /// Spares later commands the journals that this one had to read.
    pub fn save_cache(&self) {
        self.cache.save();
    }
}

/// A run that has lost its journal is still known by its moves.
pub fn is_run(folder: &Path) -> bool {
    [RECORDS_FILE, DETAILS_FILE].iter().any(|name| folder.join(name).exists())
}

/// A folder that cannot be read may be a run, so it is returned as one, and then shows as damaged.
fn find_runs(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if is_run(folder) {
        return Ok(vec![folder.to_owned()]);
    }
    let mut runs = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type().is_ok_and(|it| it.is_dir()) && !entry.file_name().as_encoded_bytes().starts_with(b".") {
            runs.extend(find_runs(&entry.path()).unwrap_or_else(|_| vec![entry.path()]));
        }
    }
    Ok(runs)
}

/// Not every file system knows when a folder was made.
fn creation_time(folder: &Path) -> SystemTime {
    folder.metadata().and_then(|it| it.created().or_else(|_| it.modified())).unwrap_or(UNIX_EPOCH)
}
