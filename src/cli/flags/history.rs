//! The folder of runs that `list` and `serve` read.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::run::folder::RESULTS_FOLDER;
use crate::run::history::History;

#[derive(clap::Args)]
pub struct HistoryFlags {
    /// The folder under which the runs lie, at any depth [default: results]
    dir: Option<PathBuf>,
}

impl HistoryFlags {
    /// Only the default folder may be missing, since the first run makes it.
    pub fn open(&self) -> Result<History> {
        if let Some(dir) = &self.dir {
            ensure!(dir.is_dir(), "{} is not a folder; name one that holds runs", dir.display());
        }
        Ok(History::open(self.dir.as_deref().unwrap_or(Path::new(RESULTS_FOLDER))))
    }
}
