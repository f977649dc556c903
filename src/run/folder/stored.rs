//! Opening a stored run, to read it or to write to it again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::data_file::DataFile;
use super::derived::Backlog;
use super::draft::unwritable;
use super::exported::Prefix;
use super::journal_files::write_journal;
use super::{OpenData, RunFolder, is_in_use, lock};
use crate::journal::state::{Counted, Replayed, RunState, replay};
use crate::journal::{DETAILS_FILE, Header, NEWEST_FORMAT, RECORDS_FILE, Reader, Status};
use crate::plan::{Anchor, Plan};
use crate::platform::truncate;

/// A run that has been locked and read, but not yet changed in any way.
pub struct StoredRun {
    path: PathBuf,
    journal: File,
    replayed: Replayed,
    backlog: Backlog,
    /// A process that opened the journal before it was replaced must not get the old file's lock.
    replaced_journal: Option<File>,
    data: Option<OpenData>,
}

impl StoredRun {
    pub fn open(path: &Path) -> Result<Self> {
        Reader::open(path)?;
        let journal = lock::open_locked(&path.join(RECORDS_FILE), false)?;
        let (replayed, backlog) = Backlog::read(path)?;
        check_details(path, &replayed)?;
        Ok(Self { path: path.to_owned(), journal, replayed, backlog, replaced_journal: None, data: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn header(&self) -> &Header {
        &self.replayed.header
    }

    pub fn state(&self) -> &RunState {
        &self.replayed.state
    }

    /// Rewrites a journal of an older format, whose readers would misjudge the records that more play adds.
    pub fn upgrade(mut self) -> Result<Self> {
        if self.header().format < NEWEST_FORMAT {
            let (mut reader, header) = Reader::open(&self.path)?;
            let (draft, header) = (lock::open_draft(&self.path)?, Header { format: NEWEST_FORMAT, ..header });
            let records = std::iter::from_fn(move || reader.next_record().transpose());
            self.replaced_journal = Some(self.journal);
            let (journal, encoder) = write_journal(&self.path, draft, &mut self.replaced_journal, &header, records)?;
            (self.replayed.records_length, self.replayed.encoder) = (journal.metadata()?.len(), encoder);
            self.journal = journal;
        }
        Ok(self)
    }

    /// Opens the file of `data` for more games. `plan` says where that is now.
    pub fn open_data_file(mut self, plan: &Plan) -> Result<Self> {
        let Some(plan) = plan.data().cloned() else { return Ok(self) };
        let ((bytes, crc), status) = (self.replayed.data_file, self.state().status);
        let written = Prefix { bytes, crc };
        let file = DataFile::reopen(&plan.file, written, status == Status::Running)?;
        self.data = Some(OpenData { plan, file, written });
        Ok(self)
    }

    /// Cuts off the record that a kill left half written, and brings the derived files up to the journal.
    pub fn reopen(self) -> Result<(RunFolder, RunState)> {
        let Self { path, journal, replayed, backlog, replaced_journal, data } = self;
        let Replayed { state, records_length, details_length, encoder, .. } = replayed;
        truncate(&journal, records_length).map_err(|error| unwritable(&path.join(RECORDS_FILE), error))?;
        let mut folder = RunFolder::start(&path, &state, journal, encoder, details_length, backlog, data)?;
        folder._replaced_journal = replaced_journal;
        Ok((folder, state))
    }
}

/// Reads a run without touching it. A run that was killed never wrote its end, and counts as interrupted.
/// `anchor` takes the place of the plan's.
pub fn observe(
    run: &Path,
    anchor: Option<&Anchor>,
    on_counted: impl FnMut(&RunState, Counted) -> Result<()>,
) -> Result<RunState> {
    let mut state = replay_unlocked(run, on_counted)?.state;
    state.anchor = anchor.cloned().or(state.anchor);
    Ok(state)
}

/// As [`observe`], but it also fails if the run has lost its moves.
pub fn observe_whole(run: &Path) -> Result<RunState> {
    let replayed = replay_unlocked(run, |_, _| Ok(()))?;
    check_details(run, &replayed).map(|()| replayed.state)
}

fn replay_unlocked(run: &Path, on_counted: impl FnMut(&RunState, Counted) -> Result<()>) -> Result<Replayed> {
    let was_live = is_in_use(run);
    let mut replayed = replay(run, on_counted)?;
    if !was_live && !is_in_use(run) {
        mark_stopped(&mut replayed.state);
    }
    Ok(replayed)
}

fn check_details(run: &Path, replayed: &Replayed) -> Result<()> {
    let details = run.join(DETAILS_FILE);
    ensure!(
        fs::metadata(&details).map_or(0, |file| file.len()) >= replayed.details_length,
        "{} is missing or shorter than the journal says; restore it from a copy",
        details.display()
    );
    Ok(())
}

/// Completes the files of a run that nobody is playing. Returns its state, and warnings about its files.
pub fn refresh(run: &Path, anchor: Option<&Anchor>) -> Result<(RunState, Vec<String>)> {
    let stored = StoredRun::open(run)?;
    let games = stored.backlog.games_beyond(stored.state());
    ensure!(games == 0, "they hold {games} games more than {RECORDS_FILE}, which was cut short or is an older copy");
    let (folder, mut state) = stored.reopen()?;
    state.anchor = anchor.cloned().or(state.anchor);
    mark_stopped(&mut state);
    let warnings = folder.close(&state)?;
    Ok((state, warnings))
}

fn mark_stopped(state: &mut RunState) {
    if state.status == Status::Running {
        (state.status, state.was_killed) = (Status::Interrupted, true);
    }
}
