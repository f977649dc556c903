//! The summaries that had to be made from journals, so that each journal is read only once while it stays as it is.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::journal::{DETAILS_FILE, RECORDS_FILE};
use crate::platform::{FileStamp, own_program};
use crate::report::Summary;
use crate::report::history::Row;
use crate::run::folder::draft::replace_file;
use crate::run::folder::observe_whole;
use crate::trial::hexadecimal;

/// The stamps of the journal's two files, and of this program, since another release may summarise them otherwise.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Stamps([Option<FileStamp>; 3]);

struct Entry {
    summary: String,
    is_used: bool,
}

pub struct ReplayCache {
    /// Each folder of runs has a file of its own in the user's cache folder.
    path: Option<PathBuf>,
    program: Option<FileStamp>,
    entries: Mutex<HashMap<Stamps, Entry>>,
}

impl ReplayCache {
    /// A cache that cannot be read is an empty one.
    pub fn load(root: &Path) -> Self {
        let path = dirs::cache_dir().zip(root.canonicalize().ok()).map(|(cache, root)| {
            let name = hexadecimal(Sha256::new().chain_update(root.as_os_str().as_encoded_bytes()));
            cache.join("highlander").join("summaries").join(format!("{name:.24}.json"))
        });
        let stored = path.as_ref().and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
        let stored: Vec<(Stamps, String)> = stored.unwrap_or_default();
        let entries = stored.into_iter().map(|(stamps, summary)| (stamps, Entry { summary, is_used: false }));
        let program = own_program().and_then(|program| FileStamp::at(&program)).ok();
        Self { path, program, entries: Mutex::new(entries.collect()) }
    }

    /// Returns the text of a run's summary, and its row.
    pub fn summary(&self, run: &Path) -> Result<(String, Row)> {
        let stamp = |name| FileStamp::at(&run.join(name)).ok();
        let stamps = Stamps([stamp(RECORDS_FILE), stamp(DETAILS_FILE), self.program]);
        let cached = self.lock().get(&stamps).map(|entry| entry.summary.clone());
        let summary = cached.map_or_else(|| Summary::of(&observe_whole(run)?).to_json(), Ok)?;
        let row: Row = serde_json::from_str(&summary)?;
        // A kill changes the state of a live run, but not its journal.
        if !row.state.is_live() {
            self.lock().insert(stamps, Entry { summary: summary.clone(), is_used: true });
        }
        Ok((summary, row))
    }

    /// Keeps the entries that were used. A cache that cannot be written only costs time.
    pub fn save(self) {
        let entries = self.lock();
        let used: Vec<_> = entries.iter().filter(|(_, it)| it.is_used).map(|(key, it)| (key, &it.summary)).collect();
        if let Some(path) = self.path.as_ref().filter(|_| !entries.is_empty()) {
            let _ = path.parent().map(fs::create_dir_all);
            let _ = serde_json::to_vec(&used).map(|bytes| replace_file(path, &bytes));
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Stamps, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
