//! A run's folder while it is being written: the journal, and the files that derive from it.

mod derived;
mod exports;
mod lock;
mod writer;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
pub use derived::{ReportFolder, observe, refresh};
use exports::{Exported, Exports};
pub use lock::is_in_use;
pub use writer::replace_file;
use writer::{Batch, Files, Writer};

use crate::chess::ScoreSheet;
use crate::journal::state::{Counted, Replayed, RunState, replay};
use crate::journal::{self, Encoder, Extent, Header, RECORDS_FILE, Record, SHEETS_FILE, SheetReader};
use crate::plan::Plan;
use crate::report;

/// How often the summary and the other small files are refreshed.
const REFRESH_EVERY: Duration = Duration::from_secs(2);

pub struct Folder {
    path: PathBuf,
    encoder: Encoder,
    sheets_length: u64,
    /// The sheets of games that are not counted yet, by their start in the file, to save reading them back.
    waiting_sheets: HashMap<u64, ScoreSheet>,
    exports: Exports,
    batch: Batch,
    writer: Writer,
    refreshed: Option<Instant>,
}

/// A stored run that has been locked and read, but not yet changed in any way.
pub struct Locked {
    path: PathBuf,
    journal: File,
    replayed: Replayed,
    /// What the exported files hold, and the pairs that they lack. `None` if they must be written anew.
    backlog: Option<(Exported, Vec<Counted>)>,
}

impl Folder {
    /// Refuses a folder in which a new run would overwrite something.
    pub fn check_vacant(path: &Path) -> Result<()> {
        if path.join(RECORDS_FILE).exists() {
            bail!(
                "{} already holds a run; continue it with `{}`, or choose another --out",
                path.display(),
                resume_command(path)
            );
        }
        let mut files = [SHEETS_FILE, report::PGN_FILE, report::GAMES_FILE, report::EVALUATIONS_FILE]
            .into_iter()
            .chain(report::REFRESHED_FILES);
        match files.find(|name| path.join(name).exists()) {
            Some(name) => {
                bail!("{} already holds a {name}, which a run would overwrite; choose another --out", path.display())
            }
            None => Ok(()),
        }
    }

    pub fn create(path: &Path, header: &Header) -> Result<Self> {
        let (mut encoder, mut line) = (Encoder::default(), Vec::new());
        encoder.append(header, &mut line)?;
        fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))?;
        // The journal gets its name only when it holds the plan, so that any journal can be resumed.
        let draft = path.join(format!("{RECORDS_FILE}.new"));
        let mut journal = lock::open_locked(&draft, true)?;
        Self::check_vacant(path)?;
        let written = journal.set_len(0).and_then(|()| journal.write_all(&line)).and_then(|()| journal.sync_data());
        written
            .and_then(|()| fs::rename(&draft, path.join(RECORDS_FILE)))
            .with_context(|| format!("cannot write the journal in {}", path.display()))?;
        Self::start(path, &header.plan, journal, encoder, 0, Exported::default())
    }

    fn start(
        path: &Path,
        plan: &Plan,
        journal: File,
        encoder: Encoder,
        sheets_length: u64,
        exported: Exported,
    ) -> Result<Self> {
        let writer = Writer::start(Files::open(path, plan, journal, sheets_length, exported)?)?;
        let mut batch = Batch::default();
        let exports = Exports::continuing(plan, exported, &mut batch)?;
        let waiting_sheets = HashMap::new();
        Ok(Self {
            path: path.to_owned(),
            encoder,
            sheets_length,
            waiting_sheets,
            exports,
            batch,
            writer,
            refreshed: None,
        })
    }

    pub fn append(&mut self, record: &Record) -> Result<()> {
        self.encoder.append(record, &mut self.batch.records)
    }

    pub fn append_sheet(&mut self, sheet: ScoreSheet) -> Result<Extent> {
        let (start, pending) = (self.sheets_length, self.batch.sheets.len());
        journal::encode_sheet(&sheet, &mut self.batch.sheets)?;
        self.sheets_length += (self.batch.sheets.len() - pending) as u64;
        self.waiting_sheets.insert(start, sheet);
        Ok(Extent { start, end: self.sheets_length })
    }

    /// Adds a pair to the PGN and the CSV file, and writes out the evidence of its faults.
    pub fn export(&mut self, state: &RunState, counted: &Counted) -> Result<()> {
        for record in &counted.games {
            let sheet = match self.waiting_sheets.remove(&record.sheet.start) {
                Some(sheet) => sheet,
                None => SheetReader::open(&self.path)?.read(record.sheet)?,
            };
            let game = report::PlayedGame::new(&state.plan, &counted.pair, record.leg, &record.game, &sheet);
            self.exports.add(&game, &mut self.batch)?;
        }
        if self.batch.is_large() { self.writer.write(mem::take(&mut self.batch)) } else { Ok(()) }
    }

    /// Passes all that has gathered to the writer's thread.
    pub fn commit(&mut self, state: &RunState) -> Result<()> {
        let is_stale = self.refreshed.is_none_or(|time| time.elapsed() >= REFRESH_EVERY);
        if is_stale && (self.refreshed.is_none() || !self.batch.records.is_empty()) {
            self.refreshed = Some(Instant::now());
            self.batch.files.extend(report::refreshed_files(state)?);
            self.batch.exported = Some(self.exports.exported());
        }
        self.writer.write(mem::take(&mut self.batch))
    }

    /// Returns when everything is on the disk.
    pub fn close(mut self, state: &RunState) -> Result<()> {
        self.refreshed = None;
        self.commit(state)?;
        self.writer.finish()
    }
}

impl Locked {
    pub fn open(path: &Path) -> Result<Self> {
        let (_, header) = journal::Reader::open(path)?;
        let journal = lock::open_locked(&path.join(RECORDS_FILE), false)?;
        let (exported, mut unexported) = (Exported::read(path, &header.plan), Vec::new());
        let replayed = replay(path, |state, counted| {
            if exported.is_some_and(|exported| state.games > exported.games) {
                unexported.push(counted);
            }
            Ok(())
        })?;
        let sheets = path.join(SHEETS_FILE);
        ensure!(
            fs::metadata(&sheets).map_or(0, |file| file.len()) >= replayed.sheets_length,
            "{} is missing or shorter than the journal says; restore it from a copy",
            sheets.display()
        );
        let backlog = exported.filter(|exported| exported.games <= replayed.state.games).map(|it| (it, unexported));
        Ok(Self { path: path.to_owned(), journal, replayed, backlog })
    }

    pub fn state(&self) -> &RunState {
        &self.replayed.state
    }

    /// Cuts off what a kill left half written, and brings the exported files up to the journal.
    pub fn reopen(self) -> Result<(Folder, RunState)> {
        let Self { path, journal, replayed, backlog } = self;
        let Replayed { state, records_length, sheets_length, encoder } = replayed;
        journal.set_len(records_length).with_context(|| format!("cannot write the journal in {}", path.display()))?;
        let exported = backlog.as_ref().map_or_else(Exported::default, |(exported, _)| *exported);
        let mut folder = Folder::start(&path, &state.plan, journal, encoder, sheets_length, exported)?;
        match backlog {
            Some((_, unexported)) => unexported.iter().try_for_each(|counted| folder.export(&state, counted))?,
            None => drop(replay(&path, |state, counted| folder.export(state, &counted))?),
        }
        Ok((folder, state))
    }
}

/// It works from any folder.
pub fn resume_command(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    report::shell_command(["highlander", "resume", &path.to_string_lossy()])
}
