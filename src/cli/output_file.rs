//! Checking or opening the files that a command is to write, before the work begins.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::terminal;
use crate::chess::uci::TrafficHook;
use crate::platform::is_same_file;
use crate::run::folder::draft::draft_beside;
use crate::run::folder::file_names;
use crate::run::{LogFile, traffic_log};

/// The file that `--out` names must be new.
pub fn check(path: &Path) -> Result<()> {
    let has_folder = path.parent().is_none_or(|folder| folder.as_os_str().is_empty() || folder.is_dir());
    ensure!(has_folder, "the folder of {} does not exist", path.display());
    ensure!(
        !path.exists() && !path.is_symlink(),
        "{} exists already; remove it or choose another --out",
        path.display()
    );
    draft_beside(path).map(drop).with_context(|| format!("cannot write {}; choose another --out", path.display()))
}

/// A file that is written beside a run, such as a log, must be none of its inputs and none of its own files.
pub fn check_apart_from_run(path: &Path, inputs: &[PathBuf], folder: Option<&Path>) -> Result<()> {
    let is_this = |other: &Path| is_same_file(other, path) || path::absolute(other).ok() == path::absolute(path).ok();
    let is_input = path.is_file() && inputs.iter().any(|input| is_this(input));
    ensure!(!is_input, "{} is an input of the run, so it must not be written; choose another name", path.display());
    let is_own = folder.is_some_and(|folder| file_names().any(|name| is_this(&folder.join(name))));
    ensure!(!is_own, "{} is one of the run's own files; choose another name", path.display());
    Ok(())
}

/// Opens the file that `--log` names.
pub fn open_traffic_log(path: &Path, inputs: &[PathBuf], folder: Option<&Path>) -> Result<TrafficHook> {
    check_apart_from_run(path, inputs, folder)?;
    Ok(traffic_log(Arc::new(LogFile::open(path, terminal::warning)?)))
}
