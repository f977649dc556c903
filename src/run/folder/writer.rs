//! The thread that writes and syncs, so that neither the tables nor the runner wait for the disk.

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow, bail};

use super::data_file::DataFile;
use super::derived::{Additions, Backlog, DerivedFiles};
use super::draft::held_file;
use super::journal_files::JournalFiles;
use crate::report::NamedFile;

/// With a disk that is this many batches behind, the runner does wait, which bounds the memory.
const BATCHES_QUEUED: usize = 8;
pub const LARGE_BATCH: usize = 1 << 20;

#[derive(Default)]
pub struct Batch {
    /// Whole games for the file of `data`.
    pub data: Vec<u8>,
    pub details: Vec<u8>,
    pub records: Vec<u8>,
    /// What the pairs that these records count add to the derived files.
    pub additions: Additions,
    pub refreshed_files: Vec<NamedFile>,
}

impl Batch {
    pub fn bytes(&self) -> usize {
        self.data.len() + self.details.len() + self.records.len() + self.additions.pgn.len()
    }
}

pub struct Files {
    pub folder: PathBuf,
    pub journal: JournalFiles,
    pub data_file: Option<DataFile>,
    pub derived: DerivedFiles,
    pub warnings: Sender<String>,
}

impl Files {
    fn write(&mut self, batch: Batch) -> Result<()> {
        self.data_file.iter_mut().try_for_each(|file| file.append(&batch.data))?;
        self.journal.append(&batch.details, &batch.records)?;
        let must_catch_up = self.derived.are_disturbed()
            || match self.derived.append(batch.additions) {
                Err(error) if held_file(&error).is_some() => true,
                appended => appended.map(|()| false)?,
            };
        if must_catch_up {
            let (replayed, backlog) = Backlog::read(&self.folder)?;
            self.derived = backlog.catch_up(&self.folder, &replayed.state, self.warnings.clone())?;
        }
        if batch.refreshed_files.is_empty() { Ok(()) } else { self.derived.refresh(&batch.refreshed_files) }
    }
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
        if let Some(failure) = &self.failure {
            bail!("{failure}");
        }
        let Some(thread) = self.thread.take() else { return Ok(()) };
        let outcome = thread.join().unwrap_or_else(|_| Err(anyhow!("the writer panicked, which is a bug")));
        outcome.inspect_err(|error| self.failure = Some(format!("{error:#}")))
    }
}
