//! A folder that holds one whole report and no run. The report is written beside the earlier one, which it replaces
//! only when it is complete.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use tempfile::TempDir;

use super::derived::Additions;
use super::draft::{draft_folder_in, keep_under_other_name, replace_file, unwritable};
use super::exported::{EXPORTED_FILE, Exported, Prefix};
use super::{derived_names, observe};
use crate::journal::state::RunState;
use crate::journal::{DetailsReader, RECORDS_FILE, Reader};
use crate::plan::Anchor;
use crate::platform::{is_same_file, rename};
use crate::report::{self, FAULTS_FOLDER, GAMES_FILE, GameRow, NamedFile, PAGE_FILE, PGN_FILE, SUMMARY_FILE};

pub struct ReportFolder {
    path: PathBuf,
    /// The earlier report's files, without those that this report is made from.
    earlier: Exported,
    /// What each new file holds so far.
    written: IndexMap<String, Prefix>,
    /// The files that are written a game at a time stay open.
    open_files: IndexMap<&'static str, BufWriter<File>>,
    /// This is declared last, since Windows may refuse to delete a folder whose files are open.
    drafts: TempDir,
}

impl ReportFolder {
    /// Opens a folder for the report of the games in these PGN files.
    pub fn of_games(path: &Path, sources: &[PathBuf]) -> Result<Self> {
        let mut folder = Self::open(path, sources, &[GAMES_FILE])?;
        let mut header = Vec::new();
        report::write_games_header(&mut header)?;
        folder.append(GAMES_FILE, &header).map(|()| folder)
    }

    pub fn add_game(&mut self, row: &GameRow) -> Result<()> {
        let mut bytes = Vec::new();
        report::write_game_row(row, &mut bytes)?;
        self.append(GAMES_FILE, &bytes)
    }

    /// Writes all that derives from the journal of a run, which may be live, to the folder at `path`. Returns the run's
    /// state, and warnings about the folder's files.
    pub fn write_run(path: &Path, run: &Path, anchor: Option<&Anchor>) -> Result<(RunState, Vec<String>)> {
        let plan = &*Reader::open(run)?.1.plan;
        let (csv, pgn) = (report::csv_file(plan), report::pgn_file(plan));
        let mut folder = Self::open(path, &[], &Vec::from_iter(pgn.into_iter().chain(csv)))?;
        let (mut header, mut reader) = (Vec::new(), DetailsReader::open(run)?);
        report::write_csv_header(plan, &mut header)?;
        csv.map_or(Ok(()), |csv| folder.append(csv, &header))?;
        let state = observe(run, anchor, |state, counted| {
            let additions = Additions::of_stored_pair(state, &counted, &mut reader)?;
            pgn.map_or(Ok(()), |pgn| folder.append(pgn, &additions.pgn))?;
            csv.map_or(Ok(()), |csv| folder.append(csv, &additions.csv))?;
            folder.add_files(&additions.fault_files)
        })?;
        let warnings = folder.finish(&report::refreshed_files(&state)?)?;
        Ok((state, warnings))
    }

    fn open(path: &Path, sources: &[PathBuf], growing: &[&'static str]) -> Result<Self> {
        ensure!(!path.join(RECORDS_FILE).exists(), "{} holds a run; choose another --out", path.display());
        let mut earlier = Exported::read(path).unwrap_or_else(|| unrecorded_report(path));
        if earlier.files.is_empty() {
            check_free(path, EXPORTED_FILE, &earlier)?;
        }
        let is_inside = |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        let is_source = |name: &str| sources.iter().any(|source| is_same_file(source, &path.join(name)));
        earlier.files.retain(|name, _| is_inside(name) && !is_source(name));
        growing.iter().chain(&[PAGE_FILE, SUMMARY_FILE]).try_for_each(|name| check_free(path, name, &earlier))?;
        let drafts = fs::create_dir_all(path).and_then(|()| draft_folder_in(path));
        let drafts = drafts.with_context(|| format!("cannot write in {}; choose another --out", path.display()))?;
        let mut folder =
            Self { path: path.to_owned(), earlier, drafts, written: IndexMap::new(), open_files: IndexMap::new() };
        for &name in growing {
            let file = File::create(folder.drafts.path().join(name));
            folder.open_files.insert(name, BufWriter::new(file.map_err(|error| unwritable(&path.join(name), error))?));
            folder.written.insert(name.to_owned(), Prefix::default());
        }
        Ok(folder)
    }

    fn append(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.written[name] = self.written[name].followed_by(bytes);
        self.open_files[name].write_all(bytes).map_err(|error| unwritable(&self.path.join(name), error))
    }

    fn add_files(&mut self, files: &[NamedFile]) -> Result<()> {
        for NamedFile { name, content } in files {
            check_free(&self.path, name, &self.earlier)?;
            let draft = self.drafts.path().join(name);
            let written = draft.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&draft, content));
            written.map_err(|error| unwritable(&self.path.join(name), error))?;
            self.written.insert(name.clone(), Prefix::of(content));
        }
        Ok(())
    }

    /// Adds the last files and replaces the earlier report. Returns a warning for each of its files that was changed.
    pub fn finish(mut self, files: &[NamedFile]) -> Result<Vec<String>> {
        self.add_files(files)?;
        for (name, mut file) in self.open_files.drain(..) {
            file.flush().map_err(|error| unwritable(&self.path.join(name), error))?;
        }
        // Until the new files are in place, the record must hold for the earlier ones too.
        let (mut new, mut both) = (Exported::default(), self.earlier.clone());
        for (name, content) in &self.written {
            new.files.insert(name.clone(), vec![content.crc]);
            both.files.entry(name.clone()).or_default().push(content.crc);
        }
        let (record, mut warnings) = (self.path.join(EXPORTED_FILE), Vec::new());
        if record.exists() && Exported::read(&self.path).is_none() {
            warnings.push(keep_under_other_name(&record)?.1);
        }
        replace_file(&record, &both.to_json())?;
        for name in self.earlier.files.keys() {
            warnings.extend(self.remove(name, &both)?);
        }
        for name in self.written.keys() {
            let path = self.path.join(name);
            let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
            folder.and_then(|()| rename(&self.drafts.path().join(name), &path)).map_err(|it| unwritable(&path, it))?;
        }
        replace_file(&record, &new.to_json()).map(|()| warnings)
    }

    /// Removes a file of the earlier report. One that was changed is kept under another name, with a warning.
    fn remove(&self, name: &str, record: &Exported) -> Result<Option<String>> {
        let path = self.path.join(name);
        if Prefix::read(&path, u64::MAX).is_some_and(|content| record.is_ours(name, content)) {
            fs::remove_file(&path).map_err(|error| unwritable(&path, error))?;
            // The folder of the faults goes with its last file.
            let _ = path.parent().filter(|&folder| folder != self.path).map(fs::remove_dir);
        }
        path.exists().then(|| Ok(keep_under_other_name(&path)?.1)).transpose()
    }
}

fn check_free(folder: &Path, name: &str, earlier: &Exported) -> Result<()> {
    let is_free = earlier.files.contains_key(name) || !folder.join(name).exists();
    ensure!(is_free, "{} holds a {name}, which this would overwrite; choose another --out", folder.display());
    Ok(())
}

/// Lists the files of a report without a record, as the first release wrote them. All of them count as changed.
fn unrecorded_report(folder: &Path) -> Exported {
    let mut report = Exported::default();
    let summary =
        fs::read(folder.join(SUMMARY_FILE)).ok().and_then(|it| serde_json::from_slice::<serde_json::Value>(&it).ok());
    if let Some(summary) = summary.filter(|it| it.get("engines").is_some() && folder.join(PAGE_FILE).is_file()) {
        // Only the report of a run has a seed, and a PGN file.
        let is_listed = |name: &&str| (*name != PGN_FILE || summary["seed"].is_u64()) && folder.join(name).is_file();
        let faults = fs::read_dir(folder.join(FAULTS_FOLDER)).into_iter().flatten().flatten();
        let faults = faults.map(|file| format!("{FAULTS_FOLDER}/{}", file.file_name().display()));
        report
            .files
            .extend(derived_names().filter(is_listed).map(String::from).chain(faults).map(|it| (it, Vec::new())));
    }
    report
}
