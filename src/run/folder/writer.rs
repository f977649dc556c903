//! The thread that writes and syncs, so that neither the tables nor the runner wait for the disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Error, Result, anyhow};

use super::exports::{EXPORTED_FILE, Exported};
use crate::journal::{DETAILS_FILE, RECORDS_FILE};
use crate::plan::Plan;
use crate::report::{NamedFile, csv_file, pgn_file};

/// With a disk that is this many batches behind, the runner does wait, which bounds the memory.
const BATCHES_QUEUED: usize = 8;
pub const LARGE_BATCH: usize = 1 << 20;

#[derive(Default)]
pub struct Batch {
    pub details: Vec<u8>,
    pub records: Vec<u8>,
    pub pgn: Vec<u8>,
    pub csv: Vec<u8>,
    /// Small files, each replaced whole.
    pub files: Vec<NamedFile>,
    pub exported: Option<Exported>,
}

impl Batch {
    pub fn is_large(&self) -> bool {
        self.details.len() + self.records.len() + self.pgn.len() > LARGE_BATCH
    }
}

struct AppendedFile {
    file: File,
    path: PathBuf,
}

impl AppendedFile {
    fn cut_to(path: PathBuf, length: u64) -> Result<Self> {
        let file = File::options().create(true).append(true).open(&path);
        let file =
            file.and_then(|file| file.set_len(length).map(|()| file)).map_err(|error| unwritable(&path, error))?;
        Ok(Self { file, path })
    }

    fn append(&mut self, bytes: &[u8], sync: bool) -> Result<()> {
        let written = self.file.write_all(bytes).and_then(|()| if sync { self.file.sync_data() } else { Ok(()) });
        written.map_err(|error| unwritable(&self.path, error))
    }
}

pub struct Files {
    folder: PathBuf,
    details: AppendedFile,
    records: AppendedFile,
    pgn: Option<AppendedFile>,
    csv: AppendedFile,
}

impl Files {
    pub fn open(folder: &Path, plan: &Plan, journal: File, details_length: u64, exported: Exported) -> Result<Self> {
        let files = Self {
            folder: folder.to_owned(),
            details: AppendedFile::cut_to(folder.join(DETAILS_FILE), details_length)?,
            records: AppendedFile { file: journal, path: folder.join(RECORDS_FILE) },
            pgn: pgn_file(plan).map(|name| AppendedFile::cut_to(folder.join(name), exported.pgn_bytes)).transpose()?,
            csv: AppendedFile::cut_to(folder.join(csv_file(plan)), exported.csv_bytes)?,
        };
        files.note_exported(exported)?;
        // Makes the new names durable. Not every file system can, and there it is not needed.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(files)
    }

    /// Nothing reaches the disk before what it refers to, so that a power cut at any point leaves an intact run.
    fn write(&mut self, batch: Batch) -> Result<()> {
        self.details.append(&batch.details, !batch.details.is_empty())?;
        self.records.append(&batch.records, !batch.records.is_empty())?;
        self.pgn.iter_mut().try_for_each(|pgn| pgn.append(&batch.pgn, batch.exported.is_some()))?;
        self.csv.append(&batch.csv, batch.exported.is_some())?;
        batch.files.iter().try_for_each(|file| replace_file(&self.folder.join(&file.name), &file.content))?;
        batch.exported.map_or(Ok(()), |exported| self.note_exported(exported))
    }

    fn note_exported(&self, exported: Exported) -> Result<()> {
        replace_file(&self.folder.join(EXPORTED_FILE), &serde_json::to_vec(&exported)?)
    }
}

/// Replaces a file so that a reader sees the old content or the new, never a part.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    let draft = path.with_added_extension("new");
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(&draft, content)).and_then(|()| fs::rename(&draft, path)).map_err(|error| {
        let _ = fs::remove_file(&draft);
        unwritable(path, error)
    })
}

pub fn unwritable(path: &Path, error: io::Error) -> Error {
    let is_full = matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge);
    anyhow!("cannot write {}: {error}{}", path.display(), if is_full { "; make room on the disk" } else { "" })
}

/// After its first failure the writer writes nothing more, since a later record must not follow a torn one.
pub struct Writer {
    batches: Option<SyncSender<Batch>>,
    thread: Option<JoinHandle<Result<()>>>,
    failure: Option<String>,
}

impl Writer {
    pub fn start(mut files: Files) -> Result<Self> {
        let (batches, queue) = mpsc::sync_channel(BATCHES_QUEUED);
        let work = move || queue.into_iter().try_for_each(|batch| files.write(batch));
        let thread = thread::Builder::new().name("writer".to_owned()).spawn(work).context("cannot start a thread")?;
        Ok(Self { batches: Some(batches), thread: Some(thread), failure: None })
    }

    pub fn write(&mut self, batch: Batch) -> Result<()> {
        if self.batches.as_ref().is_some_and(|batches| batches.send(batch).is_ok()) { Ok(()) } else { self.finish() }
    }

    pub fn finish(&mut self) -> Result<()> {
        self.batches = None;
        if let Some(thread) = self.thread.take() {
            let outcome = thread.join().unwrap_or_else(|_| Err(anyhow!("the writer panicked, which is a bug")));
            self.failure = outcome.err().map(|error| format!("{error:#}"));
        }
        self.failure.clone().map_or(Ok(()), |failure| Err(anyhow!(failure)))
    }
}
