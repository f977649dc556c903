//! The derived files without a running run: brought up to date in a run's own folder, or written to another.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::writer::unwritable;
use super::{Locked, is_in_use, replace_file};
use crate::journal::state::{Counted, RunState, replay};
use crate::journal::{RECORDS_FILE, SheetReader, Status};
use crate::report::{self, GAMES_FILE, GameRow, NamedFile, PAGE_FILE, PGN_FILE, PlayedGame, REFRESHED_FILES};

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
    let (folder, mut state) = Locked::open(run)?.reopen()?;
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
    games: Draft,
}

impl ReportFolder {
    /// It may replace an earlier report, but nothing else.
    pub fn open(path: &Path, writes_pgn: bool) -> Result<Self> {
        ensure!(!path.join(RECORDS_FILE).exists(), "{} holds a run; choose another --out", path.display());
        let mut names = REFRESHED_FILES.into_iter().chain([GAMES_FILE]).chain(writes_pgn.then_some(PGN_FILE));
        if let Some(name) = names.find(|name| path.join(name).exists()) {
            let is_report = [PAGE_FILE, GAMES_FILE].iter().all(|name| path.join(name).exists());
            ensure!(is_report, "{} holds a {name}, which this would overwrite; choose another --out", path.display());
        }
        fs::create_dir_all(path).map_err(|error| unwritable(path, error))?;
        let mut games = Draft::create(path.join(GAMES_FILE))?;
        games.append(report::write_games_header)?;
        Ok(Self { path: path.to_owned(), games })
    }

    pub fn add_game(&mut self, row: &GameRow) -> Result<()> {
        self.games.append(|out| report::write_game_row(row, out))
    }

    pub fn finish(self, files: &[NamedFile]) -> Result<()> {
        self.games.publish()?;
        write_all(&self.path, files)
    }

    /// Writes all that derives from the journal of a run, which may be live.
    pub fn rebuild(mut self, run: &Path) -> Result<RunState> {
        let (mut pgn, mut sheets) = (Draft::create(self.path.join(PGN_FILE))?, SheetReader::open(run)?);
        let state = observe(run, |state, Counted { pair, games }| {
            games.iter().try_for_each(|record| {
                let sheet = sheets.read(record.sheet)?;
                let game = PlayedGame::new(&state.plan, &pair, record.leg, &record.game, &sheet);
                pgn.append(|out| report::write_pgn(&game, out))?;
                self.add_game(&game.row())?;
                write_all(&self.path, &report::fault_files(&game))
            })
        })?;
        pgn.publish()?;
        self.finish(&report::refreshed_files(&state)?)?;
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
    piece: Vec<u8>,
}

impl Draft {
    fn create(path: PathBuf) -> Result<Self> {
        let file = File::create(path.with_added_extension("new")).map_err(|error| unwritable(&path, error))?;
        Ok(Self { path, file: BufWriter::new(file), piece: Vec::new() })
    }

    fn append(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        self.piece.clear();
        write(&mut self.piece)?;
        self.file.write_all(&self.piece).map_err(|error| unwritable(&self.path, error))
    }

    fn publish(mut self) -> Result<()> {
        let renamed = self.file.flush().and_then(|()| fs::rename(self.path.with_added_extension("new"), &self.path));
        renamed.map_err(|error| unwritable(&self.path, error))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.path.with_added_extension("new"));
    }
}
