//! What `report` writes: the derived files, brought up to date in a run's own folder or written to another.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempPath;

use super::writer::{replace_file, unwritable};
use super::{StoredRun, is_in_use};
use crate::journal::state::{Counted, RunState, replay};
use crate::journal::{DetailsReader, RECORDS_FILE, Reader, Status};
use crate::report::{self, GAMES_FILE, GameRow, NamedFile, PAGE_FILE, PlayedTrial, REFRESHED_FILES};

/// Reads a run without touching it. A run that was killed never wrote its end, and counts as interrupted.
pub fn observe(run: &Path, on_counted: impl FnMut(&RunState, Counted) -> Result<()>) -> Result<RunState> {
    let was_live = is_in_use(run);
    let mut state = replay(run, on_counted)?.state;
    if !was_live && !is_in_use(run) {
        mark_stopped(&mut state);
    }
    Ok(state)
}

/// Completes the files of a run that nobody is playing.
pub fn refresh(run: &Path) -> Result<RunState> {
    let (folder, mut state) = StoredRun::open(run)?.reopen()?;
    mark_stopped(&mut state);
    folder.close(&state)?;
    Ok(state)
}

fn mark_stopped(state: &mut RunState) {
    if state.status == Status::Running {
        state.status = Status::Interrupted;
    }
}

/// A folder that holds a report and no run.
pub struct ReportFolder {
    path: PathBuf,
    csv: Draft,
}

impl ReportFolder {
    /// Opens a folder for the report of games that are read from PGN files.
    pub fn of_games(path: &Path) -> Result<Self> {
        let mut folder = Self::open(path, GAMES_FILE, None)?;
        folder.csv.append(report::write_games_header)?;
        Ok(folder)
    }

    /// The report may replace an earlier one, but nothing else.
    fn open(path: &Path, csv_file: &str, pgn_file: Option<&str>) -> Result<Self> {
        ensure!(!path.join(RECORDS_FILE).exists(), "{} holds a run; choose another --out", path.display());
        let mut names = REFRESHED_FILES.into_iter().chain([csv_file]).chain(pgn_file);
        if let Some(name) = names.find(|name| path.join(name).exists()) {
            let is_report = [PAGE_FILE, csv_file].iter().all(|name| path.join(name).exists());
            ensure!(is_report, "{} holds a {name}, which this would overwrite; choose another --out", path.display());
        }
        fs::create_dir_all(path).map_err(|error| unwritable(path, error))?;
        Ok(Self { path: path.to_owned(), csv: Draft::create(path.join(csv_file))? })
    }

    pub fn add_game(&mut self, row: &GameRow) -> Result<()> {
        self.csv.append(|out| report::write_game_row(row, out))
    }

    pub fn finish(self, files: &[NamedFile]) -> Result<()> {
        self.csv.publish()?;
        write_all(&self.path, files)
    }

    /// Writes all that derives from the journal of a run, which may be live, to the folder at `path`.
    pub fn write_run(path: &Path, run: &Path) -> Result<RunState> {
        let plan = &*Reader::open(run)?.1.plan;
        let mut folder = Self::open(path, report::csv_file(plan), report::pgn_file(plan))?;
        folder.csv.append(|out| report::write_csv_header(plan, out))?;
        let mut pgn = report::pgn_file(plan).map(|name| Draft::create(path.join(name))).transpose()?;
        let mut reader = DetailsReader::open(run)?;
        let state = observe(run, |_, Counted { pair, trials }| {
            trials.iter().try_for_each(|trial| {
                let details = &reader.read(trial)?;
                let played = PlayedTrial { plan, pair: &pair, leg: trial.leg, outcome: &trial.outcome, details };
                pgn.iter_mut().try_for_each(|pgn| pgn.append(|out| played.write_pgn(out)))?;
                folder.csv.append(|out| played.write_csv_row(out))?;
                write_all(path, &played.fault_files())
            })
        })?;
        pgn.map(Draft::publish).transpose()?;
        folder.finish(&report::refreshed_files(&state)?)?;
        Ok(state)
    }
}

fn write_all(folder: &Path, files: &[NamedFile]) -> Result<()> {
    files.iter().try_for_each(|file| replace_file(&folder.join(&file.name), &file.content))
}

/// A long file that gets its name only when it is complete.
struct Draft {
    path: PathBuf,
    file: BufWriter<File>,
    /// Dropping this deletes the unfinished file.
    temporary: TempPath,
}

impl Draft {
    fn create(path: PathBuf) -> Result<Self> {
        let temporary = TempPath::try_from_path(path.with_added_extension("new"))?;
        let file = File::create(&temporary).map_err(|error| unwritable(&path, error))?;
        Ok(Self { path, file: BufWriter::new(file), temporary })
    }

    fn append(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        self.file.write_all(&bytes).map_err(|error| unwritable(&self.path, error))
    }

    fn publish(mut self) -> Result<()> {
        let renamed = self.file.flush().and_then(|()| Ok(self.temporary.persist(&self.path)?));
        renamed.map_err(|error| unwritable(&self.path, error))
    }
}
