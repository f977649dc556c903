//! The journal's two files, open for appending.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::draft::unwritable;
use super::lock;
use super::writer::LARGE_BATCH;
use crate::journal::{DETAILS_FILE, Encoder, Header, RECORDS_FILE, Record};
use crate::platform::{is_at, rename_locked, sync, truncate};

pub struct JournalFiles {
    details: AppendedFile,
    records: AppendedFile,
}

struct AppendedFile {
    file: File,
    path: PathBuf,
}

impl JournalFiles {
    /// Returns the files and the length of the details. Those beyond `details_length` are in no record. Whole lines
    /// among them stay, since a journal that was cut short may yet be restored.
    pub fn open(folder: &Path, records: File, details_length: u64) -> Result<(Self, u64)> {
        let path = folder.join(DETAILS_FILE);
        let open = || {
            let file = File::options().create(true).read(true).append(true).open(&path)?;
            let length = end_of_whole_lines(&file, details_length)?;
            truncate(&file, length).map(|()| (file, length))
        };
        let (file, length) = open().map_err(|error| unwritable(&path, error))?;
        // Makes the new names durable. Not every file system can, and there it is not needed.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        let records = AppendedFile { file: records, path: folder.join(RECORDS_FILE) };
        Ok((Self { details: AppendedFile { file, path }, records }, length))
    }

    /// No record reaches the disk before what it refers to, so that a power cut at any point leaves an intact run.
    pub fn append(&mut self, details: &[u8], records: &[u8]) -> Result<()> {
        self.details.append(details)?;
        self.records.append(records)?;
        self.records.check_place().and_then(|()| self.details.check_place())
    }
}

impl AppendedFile {
    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let written =
            if bytes.is_empty() { Ok(()) } else { self.file.write_all(bytes).and_then(|()| sync(&self.file)) };
        written.map_err(|error| unwritable(&self.path, error))
    }

    /// Writing to an open file succeeds even after it was deleted.
    fn check_place(&self) -> Result<()> {
        ensure!(
            is_at(&self.file, &self.path),
            "{} or its folder was deleted, renamed or replaced during the run; resume the run from where it is now",
            self.path.display()
        );
        Ok(())
    }
}

fn end_of_whole_lines(file: &File, start: u64) -> io::Result<u64> {
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let mut end = reader.seek(SeekFrom::Start(start))?;
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        end += mem::take(&mut line).len() as u64;
    }
    Ok(end)
}

/// Fills a locked draft and only then gives it the journal's name, so that any journal can be resumed. `replaced`
/// is the locked journal that has the name now, if there is one.
pub fn write_journal(
    folder: &Path,
    draft: File,
    replaced: &mut Option<File>,
    header: &Header,
    records: impl IntoIterator<Item = Result<Record>>,
) -> Result<(File, Encoder)> {
    let path = folder.join(RECORDS_FILE);
    let failed = |error| {
        let _ = fs::remove_file(lock::draft_path(folder));
        unwritable(&path, error)
    };
    let (mut encoder, mut lines) = (Encoder::default(), Vec::new());
    truncate(&draft, 0).map_err(failed)?;
    encoder.append(header, &mut lines)?;
    for record in records {
        encoder.append(&record?, &mut lines)?;
        if lines.len() > LARGE_BATCH {
            (&draft).write_all(&mem::take(&mut lines)).map_err(failed)?;
        }
    }
    let written = (&draft).write_all(&lines).and_then(|()| sync(&draft));
    written.and_then(|()| rename_locked(&lock::draft_path(folder), &path, replaced)).map_err(failed)?;
    Ok((draft, encoder))
}
