//! A run's folder while it is being written: the journal, and the files that derive from it.

mod derived;
mod exports;
mod lock;
mod stored;
mod writer;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
pub use derived::{ReportFolder, observe, refresh};
use exports::Exported;
pub use lock::is_in_use;
pub use stored::StoredRun;
use writer::{Batch, Files, LARGE_BATCH, Writer};

use crate::journal::state::{Counted, RunState};
use crate::journal::{DETAILS_FILE, Details, DetailsReader, Encoder, Extent, Header, RECORDS_FILE, Record};
use crate::plan::Plan;
use crate::report::{self, PlayedTrial};
use crate::text::{format_utc, unix_millis_now};

/// How often the summary and the other small files are refreshed.
const REFRESH_EVERY: Duration = Duration::from_secs(2);

pub struct RunFolder {
    path: PathBuf,
    encoder: Encoder,
    details_length: u64,
    /// The details of trials that are not counted yet are kept, which saves reading them back.
    uncounted_details: HashMap<Extent, Details>,
    exported: Exported,
    batch: Batch,
    writer: Writer,
    refreshed: Option<Instant>,
    /// See [`StoredRun`].
    _replaced_journal: Option<File>,
}

impl RunFolder {
    /// Refuses a folder in which a new run would overwrite something.
    pub fn check_vacant(path: &Path) -> Result<()> {
        let (shown, holds) = (path.display(), |name: &&str| path.join(name).exists());
        if holds(&RECORDS_FILE) {
            bail!("{shown} already holds a run; continue it with `{}`, or choose another --out", resume_command(path));
        }
        let growing = [DETAILS_FILE, report::PGN_FILE, report::GAMES_FILE, report::EVALUATIONS_FILE];
        match growing.into_iter().chain(report::REFRESHED_FILES).find(holds) {
            Some(name) => bail!("{shown} already holds a {name}, which a run would overwrite; choose another --out"),
            None => Ok(()),
        }
    }

    pub fn create(path: &Path, header: &Header) -> Result<Self> {
        fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))?;
        let draft = lock::open_draft(path)?;
        Self::check_vacant(path)?;
        let (journal, encoder) = write_journal(path, draft, header, || Ok(None))?;
        Self::start(path, &header.plan, journal, encoder, 0, Exported::default())
    }

    fn start(
        path: &Path,
        plan: &Plan,
        journal: File,
        encoder: Encoder,
        details_length: u64,
        mut exported: Exported,
    ) -> Result<Self> {
        let writer = Writer::start(Files::open(path, plan, journal, details_length, exported)?)?;
        let mut batch = Batch::default();
        exported.add_header(plan, &mut batch)?;
        Ok(Self {
            path: path.to_owned(),
            encoder,
            details_length,
            uncounted_details: HashMap::new(),
            exported,
            batch,
            writer,
            refreshed: None,
            _replaced_journal: None,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn append(&mut self, record: &Record) -> Result<()> {
        self.encoder.append(record, &mut self.batch.records)
    }

    pub fn append_details(&mut self, details: Details) -> Result<Extent> {
        let (start, pending) = (self.details_length, self.batch.details.len());
        details.encode(&mut self.batch.details)?;
        self.details_length += (self.batch.details.len() - pending) as u64;
        let extent = Extent { start, end: self.details_length };
        if !extent.is_empty() {
            self.uncounted_details.insert(extent, details);
        }
        Ok(extent)
    }

    /// Adds a pair to the PGN and the CSV file, and writes out the evidence of its faults.
    pub fn export(&mut self, state: &RunState, Counted { pair, trials }: &Counted) -> Result<()> {
        for trial in trials {
            let details = match self.uncounted_details.remove(&trial.details) {
                Some(details) => details,
                None if trial.details.is_empty() => Details::None,
                None => DetailsReader::open(&self.path)?.read(trial)?,
            };
            let (leg, outcome) = (trial.leg, &trial.outcome);
            let played = PlayedTrial { plan: &state.plan, pair, leg, outcome, details: &details };
            self.exported.add(played, &mut self.batch)?;
        }
        if self.batch.is_large() { self.writer.write(mem::take(&mut self.batch)) } else { Ok(()) }
    }

    /// Passes all that has gathered to the writer's thread.
    pub fn commit(&mut self, state: &RunState) -> Result<()> {
        let is_stale = self.refreshed.is_none_or(|time| time.elapsed() >= REFRESH_EVERY);
        if is_stale && (self.refreshed.is_none() || !self.batch.records.is_empty()) {
            self.refreshed = Some(Instant::now());
            self.batch.files.extend(report::refreshed_files(state)?);
            self.batch.exported = Some(self.exported);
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

/// Fills a locked draft and only then gives it the journal's name, so that any journal can be resumed.
fn write_journal(
    folder: &Path,
    draft: File,
    header: &Header,
    mut next_record: impl FnMut() -> Result<Option<Record>>,
) -> Result<(File, Encoder)> {
    let failed = || format!("cannot write the journal in {}", folder.display());
    let (mut encoder, mut lines) = (Encoder::default(), Vec::new());
    draft.set_len(0).with_context(failed)?;
    encoder.append(header, &mut lines)?;
    while let Some(record) = next_record()? {
        encoder.append(&record, &mut lines)?;
        if lines.len() > LARGE_BATCH {
            (&draft).write_all(&mem::take(&mut lines)).with_context(failed)?;
        }
    }
    let written = (&draft).write_all(&lines).and_then(|()| draft.sync_data());
    written.and_then(|()| fs::rename(lock::draft_path(folder), folder.join(RECORDS_FILE))).with_context(failed)?;
    Ok((draft, encoder))
}

/// Makes a folder under `results/`. Creating it claims its name, even against a run that starts in the same second.
pub fn new_folder(kind: &str) -> Result<PathBuf> {
    let stem = format!("results/{kind}-{}", format_utc(unix_millis_now(), "%Y%m%d-%H%M%S"));
    let advice = "cannot create a folder under results/; name another place with --out";
    fs::create_dir_all("results").context(advice)?;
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
    report::shell_command(["highlander", "resume", &path.to_string_lossy()])
}
