//! The file of score sheets: a line of JSON for each game, found through the extent in its record.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Extent, SHEETS_FILE};
use crate::chess::ScoreSheet;

pub fn encode_sheet(sheet: &ScoreSheet, out: &mut Vec<u8>) -> Result<()> {
    serde_json::to_writer(&mut *out, sheet)?;
    out.push(b'\n');
    Ok(())
}

pub struct SheetReader {
    path: PathBuf,
    file: File,
}

impl SheetReader {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(SHEETS_FILE);
        let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path, file })
    }

    pub fn read(&mut self, extent: Extent) -> Result<ScoreSheet> {
        let mut read = || -> Result<ScoreSheet> {
            let mut json = Vec::new();
            self.file.seek(SeekFrom::Start(extent.start))?;
            self.file.by_ref().take(extent.end.saturating_sub(extent.start)).read_to_end(&mut json)?;
            Ok(serde_json::from_slice(&json)?)
        };
        read().with_context(|| {
            format!("{} is damaged at byte {}; restore it from a copy", self.path.display(), extent.start)
        })
    }
}
