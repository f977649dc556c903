//! What has been read of runs that have stopped, so that each is read only once while it stays as it is.
//!
//! All of them are kept in memory, which makes a live page cheap. The summaries that had to be made from journals can
//! also be kept on the disk, for the next command.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::journal::{DETAILS_FILE, RECORDS_FILE};
use crate::platform::{FileStamp, cache_folder, canonical_path, own_program};
use crate::report::history::{ListedRun, Row};
use crate::report::{GROWING_FILES, State, Summary};
use crate::run::folder::draft::replace_file;
use crate::run::folder::{current_summary, observe_whole};
use crate::trial::hexadecimal;

/// The stamps of a run's folder, of its journal's two files, and of this program, since another release may summarise
/// them otherwise.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Stamps([Option<FileStamp>; 4]);

struct Entry {
    run: Arc<ListedRun>,
    stamps: Stamps,
    is_from_journal: bool,
}

pub struct Cache {
    /// Each folder of runs has a file of its own in the user's cache folder.
    path: Option<PathBuf>,
    program: Option<FileStamp>,
    /// The summaries that this file held.
    stored: HashMap<Stamps, String>,
    entries: Mutex<HashMap<PathBuf, Entry>>,
}

impl Cache {
    /// A file that cannot be read counts as empty.
    pub fn load(root: &Path) -> Self {
        let path = cache_folder().zip(canonical_path(root).ok()).map(|(cache, root)| {
            let name = hexadecimal(Sha256::new().chain_update(root.as_os_str().as_encoded_bytes()));
            cache.join("summaries").join(format!("{name:.24}.json"))
        });
        let stored = path.as_ref().and_then(|path| serde_json::from_slice::<Vec<_>>(&fs::read(path).ok()?).ok());
        let program = own_program().and_then(|program| FileStamp::at(&program)).ok();
        Self { path, program, stored: stored.into_iter().flatten().collect(), entries: Mutex::default() }
    }

    pub fn run(&self, folder: &Path) -> Arc<ListedRun> {
        let [own, records, details] =
            ["", RECORDS_FILE, DETAILS_FILE].map(|name| FileStamp::at(&folder.join(name)).ok());
        let stamps = Stamps([own, records, details, self.program]);
        if let Some(entry) = self.lock().get(folder).filter(|entry| entry.stamps == stamps) {
            return entry.run.clone();
        }
        let current = current_summary(folder);
        let is_from_journal = current.is_none();
        let (summary, row) = match current.map_or_else(|| self.summary_from_journal(folder, stamps), Ok) {
            Ok((summary, row)) => (Some(summary), row),
            Err(error) => (None, Row::damaged(format!("{error:#}"))),
        };
        let files = GROWING_FILES.into_iter().filter(|name| folder.join(name).is_file()).collect();
        let run = Arc::new(ListedRun { folder: folder.to_owned(), row, summary, files });
        // No stamp changes when a live run is killed, nor when an error such as a lack of descriptors passes.
        if !run.row.state.is_live() && run.row.state != State::Damaged {
            self.lock().insert(folder.to_owned(), Entry { run: run.clone(), stamps, is_from_journal });
        }
        run
    }

    fn summary_from_journal(&self, folder: &Path, stamps: Stamps) -> Result<(String, Row)> {
        let summary =
            self.stored.get(&stamps).cloned().map_or_else(|| Summary::of(&observe_whole(folder)?).to_json(), Ok)?;
        Ok(serde_json::from_str(&summary).map(|row| (summary, row))?)
    }

    /// A file that cannot be written only costs time.
    pub fn save(&self) {
        let entries = self.lock();
        let slow: Vec<_> =
            entries.values().filter(|it| it.is_from_journal).map(|it| (it.stamps, &it.run.summary)).collect();
        let is_same =
            slow.len() == self.stored.len() && slow.iter().all(|(stamps, _)| self.stored.contains_key(stamps));
        if let Some(path) = self.path.as_ref().filter(|_| !is_same) {
            let _ = path.parent().map(fs::create_dir_all);
            let _ = serde_json::to_vec(&slow).map(|bytes| replace_file(path, &bytes));
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
