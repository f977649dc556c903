//! A run's folder while it is being written: the journal, and the files that derive from it.

mod data_file;
mod data_games;
mod derived;
pub mod draft;
mod exported;
mod git_engines;
mod growing_file;
mod index_file;
mod journal_files;
mod lock;
mod piped_book;
mod report_folder;
mod snapshot;
mod stored;
mod writer;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use data_file::DataFile;
use data_games::DataGames;
use derived::Backlog;
use exported::{EXPORTED_FILE, Prefix};
pub use git_engines::{kept_program, prepare_for_git_engines};
pub use index_file::{prepare_index_folder, write_index};
use journal_files::{JournalFiles, write_journal};
pub use lock::is_in_use;
pub use piped_book::store_piped_book;
pub use report_folder::ReportFolder;
pub use snapshot::{current_summary, read_own_file};
pub use stored::{StoredRun, observe, observe_whole, refresh};
use writer::{Batch, Files, LARGE_BATCH, Writer};

use crate::journal::state::{Counted, RunState};
use crate::journal::{
    DETAILS_FILE, Details, DetailsReader, Encoder, Extent, FileHash, Header, RECORDS_FILE, Record, TrialOutcome,
};
use crate::plan::DataPlan;
use crate::plan::parameters::ParameterFormat;
use crate::platform::paste_command;
use crate::report::{self, PlayedTrial};
use crate::text::{format_utc, unix_millis_now};

/// A run gets a new folder in this one, unless it is given another.
pub const RESULTS_FOLDER: &str = "results";
/// How often the summary and the other small files are refreshed.
const REFRESH_EVERY: Duration = Duration::from_secs(2);

pub struct RunFolder {
    path: PathBuf,
    encoder: Encoder,
    details_length: u64,
    /// The details of trials that are not counted yet are kept, which saves reading them back.
    uncounted_details: HashMap<Extent, Details>,
    /// Only a session of `data` that plays has these.
    data: Option<DataGames>,
    batch: Batch,
    writer: Writer,
    warnings: Receiver<String>,
    refreshed: Option<Instant>,
    /// See [`StoredRun`].
    _replaced_journal: Option<File>,
}

/// The open file of `data`, and what it holds.
struct OpenData {
    plan: DataPlan,
    file: DataFile,
    written: Prefix,
}

impl RunFolder {
    /// Refuses a folder in which a new run would overwrite something.
    pub fn check_vacant(path: &Path) -> Result<()> {
        let (shown, holds) = (path.display(), |name: &&str| path.join(name).exists());
        if holds(&RECORDS_FILE) {
            bail!("{shown} already holds a run; continue it with `{}`, or choose another --out", resume_command(path));
        }
        match file_names().find(holds) {
            Some(name) => bail!("{shown} already holds a {name}, which a run would overwrite; choose another --out"),
            None => Ok(()),
        }
    }

    /// The folder must exist. The hashes are on the disk with the plan, so that no kill can leave a run without them.
    pub fn create(path: &Path, header: &Header, hashes: Vec<FileHash>) -> Result<Self> {
        let draft = lock::open_draft(path)?;
        Self::check_vacant(path)?;
        // The file of `data` is made first, so that no journal can claim a file that is not ours.
        let data_plan = header.plan.data();
        let create = |plan: &DataPlan| {
            DataFile::create(&plan.file).map(|file| OpenData { plan: plan.clone(), file, written: Prefix::default() })
        };
        let data = data_plan.map(create).transpose()?;
        let (journal, encoder) = write_journal(path, draft, &mut None, header, [Ok(Record::Hashes(hashes))])
            .inspect_err(|_| data_plan.iter().for_each(|plan| _ = fs::remove_file(&plan.file)))?;
        Self::start(path, &RunState::new(header), journal, encoder, 0, Backlog::default(), data)
    }

    fn start(
        path: &Path,
        state: &RunState,
        journal: File,
        encoder: Encoder,
        details_length: u64,
        backlog: Backlog,
        data: Option<OpenData>,
    ) -> Result<Self> {
        let folder = path.to_owned();
        let (journal, details_length) = JournalFiles::open(&folder, journal, details_length)?;
        let (sender, warnings) = mpsc::channel();
        let derived = backlog.catch_up(&folder, state, sender.clone())?;
        let unrecorded = data.as_ref().map_or(Ok(None), |data| data.file.move_unrecorded_end(path))?;
        unrecorded.into_iter().for_each(|warning| _ = sender.send(warning));
        let (data, data_file) = data.map(|it| (DataGames::new(it.plan, it.written), it.file)).unzip();
        Ok(Self {
            path: path.to_owned(),
            encoder,
            details_length,
            uncounted_details: HashMap::new(),
            data,
            batch: Batch::default(),
            writer: Writer::start(Files { folder, journal, data_file, derived, warnings: sender })?,
            warnings,
            refreshed: None,
            _replaced_journal: None,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn append(&mut self, record: &Record) -> Result<()> {
        if self.data.is_some() && record.is_part_of_data() {
            return Ok(());
        }
        self.append_data()?;
        self.encoder.append(record, &mut self.batch.records)
    }

    /// Adds the games of `data` that were counted since its last record to the batch.
    fn append_data(&mut self) -> Result<()> {
        let Some((bytes, record)) = self.data.as_mut().map_or(Ok(None), DataGames::take)? else { return Ok(()) };
        self.batch.data.extend(bytes);
        self.encoder.append(&Record::Data(record), &mut self.batch.records)
    }

    /// Of the games of `data`, the folder holds only those with a fault, for their evidence.
    pub fn append_details(&mut self, pair: u64, outcome: &TrialOutcome, details: Details) -> Result<Extent> {
        let details = match (&mut self.data, details) {
            (Some(data), Details::Moves(sheet)) if outcome.describe_fault().is_none() => {
                data.keep_until_counted(pair, sheet);
                Details::None
            }
            (_, details) => details,
        };
        let (start, pending) = (self.details_length, self.batch.details.len());
        details.encode(&mut self.batch.details)?;
        self.details_length += (self.batch.details.len() - pending) as u64;
        let extent = Extent { start, end: self.details_length };
        if !extent.is_empty() {
            self.uncounted_details.insert(extent, details);
        }
        Ok(extent)
    }

    /// Adds a pair to the PGN and the CSV file, and writes out the evidence of its faults. A game of `data` goes to its
    /// file instead, and the positions that it gave are returned.
    pub fn export(
        &mut self,
        state: &RunState,
        counted @ Counted { pair, trials, .. }: &Counted,
    ) -> Result<Option<u64>> {
        for trial in trials {
            let details = match self.uncounted_details.remove(&trial.details) {
                Some(details) => details,
                None if trial.details.is_empty() => Details::None,
                None => DetailsReader::open(&self.path)?.read(trial)?,
            };
            let (leg, outcome) = (trial.leg, &trial.outcome);
            self.batch.additions.add(PlayedTrial { plan: &state.plan, pair, leg, outcome, details: &details })?;
        }
        let positions = self.data.as_mut().map(|data| data.add(state, counted)).transpose()?;
        if self.batch.bytes() + self.data.as_ref().map_or(0, DataGames::pending_bytes) > LARGE_BATCH {
            self.append_data()?;
            self.writer.write(mem::take(&mut self.batch))?;
        }
        Ok(positions)
    }

    pub fn refresh_with_next_commit(&mut self) {
        self.refreshed = None;
    }

    /// Passes all that has gathered to the writer's thread. Returns the warnings about files since the last call.
    pub fn commit(&mut self, state: &RunState) -> Result<Vec<String>> {
        self.append_data()?;
        let is_stale = self.refreshed.is_none_or(|time| time.elapsed() >= REFRESH_EVERY);
        if is_stale && (self.refreshed.is_none() || !self.batch.records.is_empty()) {
            self.refreshed = Some(Instant::now());
            self.batch.refreshed_files = report::refreshed_files(state)?;
        }
        self.writer.write(mem::take(&mut self.batch))?;
        Ok(self.warnings.try_iter().collect())
    }

    /// Returns the last warnings about files when everything is on the disk.
    pub fn close(mut self, state: &RunState) -> Result<Vec<String>> {
        self.refresh_with_next_commit();
        let warnings = self.commit(state)?;
        self.writer.finish()?;
        Ok(warnings.into_iter().chain(self.warnings.try_iter()).collect())
    }
}

/// The names that a run of any kind may write in its folder.
pub fn file_names() -> impl Iterator<Item = &'static str> {
    derived_names().chain([RECORDS_FILE, DETAILS_FILE, EXPORTED_FILE])
}

fn derived_names() -> impl Iterator<Item = &'static str> {
    report::GROWING_FILES.into_iter().chain(refreshed_names())
}

/// The names of the files that are rewritten while a run plays.
pub fn refreshed_names() -> impl Iterator<Item = &'static str> {
    report::REFRESHED_FILES.into_iter().chain(ParameterFormat::ALL.map(ParameterFormat::file_name))
}

/// Makes a folder under `results/`. Creating it claims its name, even against a run that starts in the same second.
pub fn new_folder(kind: &str) -> Result<PathBuf> {
    let stem = format!("{RESULTS_FOLDER}/{kind}-{}", format_utc(unix_millis_now(), "%Y%m%d-%H%M%S"));
    let advice = "cannot create a folder under results/; name another place with --out";
    fs::create_dir_all(RESULTS_FOLDER).context(advice)?;
    for number in 1.. {
        let path = PathBuf::from(if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created.map(|()| path).context(advice),
        }
    }
    unreachable!("some number is free")
}

/// The command that resumes the run at `path` from any folder.
pub fn resume_command(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    paste_command(["highlander", "resume", &path.to_string_lossy()])
}
