//! Writing the index page of a folder of runs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::draft::{keep_under_other_name, replace_file};
use super::exported::{EXPORTED_FILE, Exported, Prefix};
use crate::journal::RECORDS_FILE;
use crate::report::history::INDEX_FILE;

/// Makes the folder for an index, and refuses one in which that would replace somebody else's file.
pub fn prepare_index_folder(folder: &Path) -> Result<()> {
    let (shown, record) = (folder.display(), Exported::read(folder));
    ensure!(!folder.join(RECORDS_FILE).exists(), "{shown} holds a run; choose another --out");
    let has_index = record.as_ref().is_some_and(|record| record.files.contains_key(INDEX_FILE));
    for (name, is_ours) in [(INDEX_FILE, has_index), (EXPORTED_FILE, record.is_some())] {
        let is_free = is_ours || !folder.join(name).exists();
        ensure!(is_free, "{shown} holds a file {name}, which this would overwrite; choose another --out");
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot write in {shown}; choose another --out"))
}

/// Returns a warning if the earlier index had been changed, and is kept under another name.
pub fn write_index(folder: &Path, page: &str) -> Result<Option<String>> {
    let (path, mut record) = (folder.join(INDEX_FILE), Exported::read(folder).unwrap_or_default());
    let old = Prefix::read(&path, u64::MAX).filter(|&old| record.is_ours(INDEX_FILE, old));
    let warning = (old.is_none() && path.exists()).then(|| keep_under_other_name(&path)).transpose()?;
    record.record_replacement(INDEX_FILE, old, Prefix::of(page.as_bytes()));
    replace_file(&folder.join(EXPORTED_FILE), &record.to_json())?;
    replace_file(&path, page.as_bytes()).map(|()| warning.map(|(_, warning)| warning))
}
