//! The file that `data` writes. It grows by whole games, and the journal records its length after each addition.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::draft::{create_file, free_name_to_keep, unwritable};
use super::exported::Prefix;
use super::writer::LARGE_BATCH;
use crate::platform::{is_at, sync, truncate};

/// One addition is a batch and at most one more game, which is far less than this.
const MAX_ADDITION: u64 = 4 * LARGE_BATCH as u64;
const UNRECORDED_FILE: &str = "unrecorded";

pub struct DataFile {
    path: PathBuf,
    file: File,
    length: u64,
}

impl DataFile {
    /// Fails if the file exists.
    pub fn create(path: &Path) -> Result<Self> {
        let file = File::options().create_new(true).append(true).open(path).map_err(|it| unwritable(path, it))?;
        Ok(Self { path: path.to_owned(), file, length: 0 })
    }

    /// `recorded` is what the journal says of the file. A session that broke off may have appended one more batch,
    /// which [`Self::move_unrecorded_end`] must deal with. Any other difference is refused.
    pub fn reopen(path: &Path, recorded: Prefix, has_broken_off: bool) -> Result<Self> {
        let (name, length) = (path.display(), recorded.bytes);
        ensure!(path.is_file(), "{name}, which holds the run's positions, is missing; put it back, or start a new run");
        let file = File::options().append(true).open(path).map_err(|error| unwritable(path, error))?;
        ensure!(
            recorded.is_start_of(path),
            "{name} is not as the run wrote it, so nothing is added to it; put it back, or start a new run"
        );
        ensure!(
            file.metadata()?.len() <= length + if has_broken_off { MAX_ADDITION } else { 0 },
            "{name} holds more than the {length} bytes that the run has recorded; cut it to those, or start a new run"
        );
        Ok(Self { path: path.to_owned(), file, length })
    }

    /// Games that were not recorded are played again. Those bytes may also be a user's own, so they are kept in the
    /// run's folder, with a warning.
    pub fn move_unrecorded_end(&self, folder: &Path) -> Result<Option<String>> {
        let (mut file, mut end) = (File::open(&self.path)?, Vec::new());
        file.seek(SeekFrom::Start(self.length))?;
        if file.read_to_end(&mut end)? == 0 {
            return Ok(None);
        }
        let kept = free_name_to_keep(&folder.join(UNRECORDED_FILE));
        create_file(&kept, &end)?;
        truncate(&self.file, self.length).map_err(|error| unwritable(&self.path, error))?;
        let (bytes, path, kept) = (end.len(), self.path.display(), kept.display());
        Ok(Some(format!("the run had not recorded the last {bytes} bytes of {path}, so they were moved to {kept}")))
    }

    /// The games go out in one write, and a write that fails is taken back.
    pub fn append(&mut self, games: &[u8]) -> Result<()> {
        ensure!(
            is_at(&self.file, &self.path) && self.file.metadata()?.len() == self.length,
            "{} was moved, deleted or changed during the run; put it back as it was, and resume the run",
            self.path.display()
        );
        if games.is_empty() {
            return Ok(());
        }
        if let Err(error) = self.file.write_all(games).and_then(|()| sync(&self.file)) {
            // If this fails too, `resume` cuts the file.
            let _ = truncate(&self.file, self.length);
            return Err(unwritable(&self.path, error));
        }
        self.length += games.len() as u64;
        Ok(())
    }
}
