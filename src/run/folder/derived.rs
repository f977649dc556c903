//! The files in a run's folder that derive from its journal. One that is missing or changed is written again, and a
//! changed one is kept under another name. One that another program holds open, as Excel does, is written later.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use anyhow::Result;

use super::draft::{held_file, keep_under_other_name, remove_drafts, replace_file, unwritable};
use super::exported::{EXPORTED_FILE, Exported, Prefix};
use super::growing_file::GrowingFile;
use crate::journal::state::{Counted, Replayed, RunState, replay};
use crate::journal::{DetailsReader, Reader};
use crate::plan::Plan;
use crate::platform::{can_be_changed, paste_command};
use crate::report::{self, NamedFile, PlayedTrial};

/// What some counted trials add to the derived files.
#[derive(Default)]
pub struct Additions {
    trials: u64,
    pub pgn: Vec<u8>,
    pub csv: Vec<u8>,
    pub fault_files: Vec<NamedFile>,
}

impl Additions {
    pub fn add(&mut self, played: PlayedTrial) -> Result<()> {
        self.trials += 1;
        self.fault_files.extend(played.fault_files());
        if played.plan.data().is_some() {
            return Ok(());
        }
        played.write_pgn(&mut self.pgn)?;
        played.write_csv_row(&mut self.csv)
    }

    pub fn of_stored_pair(state: &RunState, counted: &Counted, reader: &mut DetailsReader) -> Result<Self> {
        let (mut additions, plan, pair) = (Self::default(), state.plan_of(counted.pair.stage), &counted.pair);
        for trial in &counted.trials {
            let details = &reader.read(trial)?;
            additions.add(PlayedTrial { plan, pair, leg: trial.leg, outcome: &trial.outcome, details })?;
        }
        Ok(additions)
    }
}

/// What the derived files of a stored run lack.
#[derive(Default)]
pub struct Backlog {
    exported: Exported,
    /// The pairs that follow the exported ones. It is `None` if the PGN or the CSV file is not as it was exported.
    unexported: Option<Vec<Counted>>,
    /// The exported pairs with a fault, whose files are checked.
    faulty: Vec<Counted>,
}

impl Backlog {
    /// Replays the journal, and changes nothing.
    pub fn read(folder: &Path) -> Result<(Replayed, Self)> {
        let (plan, exported) = (Reader::open(folder)?.1.plan, Exported::read(folder).unwrap_or_default());
        let is_intact = exported.prefixes().is_some_and(|prefixes| {
            let mut files = growing_names(&plan).into_iter().zip(prefixes);
            files.all(|(name, prefix)| name.is_none_or(|name| prefix.is_start_of(&folder.join(name))))
        });
        let (mut unexported, mut faulty) = (Vec::new(), Vec::new());
        let replayed = replay(folder, |state, counted| {
            if is_intact && state.trials > exported.games {
                unexported.push(counted);
            } else if is_intact && counted.trials.iter().any(|trial| trial.outcome.describe_fault().is_some()) {
                faulty.push(counted);
            }
            Ok(())
        })?;
        Ok((replayed, Self { exported, unexported: is_intact.then_some(unexported), faulty }))
    }

    /// How many more games the files hold than the journal does. Unless it was cut short, there are none.
    pub fn games_beyond(&self, state: &RunState) -> u64 {
        self.exported.games.saturating_sub(state.trials)
    }

    /// Brings the files up to the journal. The refreshed files follow with the first refresh.
    pub fn catch_up(mut self, folder: &Path, state: &RunState, warnings: Sender<String>) -> Result<DerivedFiles> {
        remove_drafts(folder);
        if self.games_beyond(state) > 0 {
            // These files cannot be derived again, so they are saved like a user's own.
            self = Self::default();
        }
        let mut files = DerivedFiles::new(folder, self.exported.clone(), warnings);
        if let Err(error) = self.write_to(&mut files, folder, state) {
            let Some(path) = held_file(&error) else { return Err(error) };
            files.warn_of_held(path);
            (files.growing, files.exported, files.held) = ([None, None], self.exported, Some(path.to_owned()));
        }
        Ok(files)
    }

    fn write_to(&self, files: &mut DerivedFiles, folder: &Path, state: &RunState) -> Result<()> {
        files.open_growing(&state.plan, self.unexported.is_some())?;
        let mut reader = DetailsReader::open(folder)?;
        let mut additions = |state: &RunState, pair: &Counted| Additions::of_stored_pair(state, pair, &mut reader);
        match &self.unexported {
            Some(pairs) => {
                self.faulty.iter().try_for_each(|pair| files.write_small(&additions(state, pair)?.fault_files))?;
                pairs.iter().try_for_each(|pair| files.append(additions(state, pair)?))?;
            }
            None => drop(replay(folder, |state, pair| files.append(additions(state, &pair)?))?),
        }
        for file in files.growing.iter_mut().flatten() {
            file.finish_check()?.into_iter().for_each(|warning| _ = files.warnings.send(warning));
        }
        Ok(())
    }
}

/// The names of the PGN and the CSV file.
fn growing_names(plan: &Plan) -> [Option<&'static str>; 2] {
    [report::pgn_file(plan), report::csv_file(plan)]
}

pub struct DerivedFiles {
    folder: PathBuf,
    /// The PGN file and the CSV file, if the run has them.
    growing: [Option<GrowingFile>; 2],
    /// Neither of them grows while another program holds one open, whose path this is.
    held: Option<PathBuf>,
    exported: Exported,
    warnings: Sender<String>,
    /// The files that were said to be held open.
    warned_of: HashSet<PathBuf>,
}

impl DerivedFiles {
    fn new(folder: &Path, exported: Exported, warnings: Sender<String>) -> Self {
        Self {
            folder: folder.to_owned(),
            growing: [None, None],
            held: None,
            exported,
            warnings,
            warned_of: HashSet::new(),
        }
    }

    /// Unless the growing files are intact, they are written from their start.
    fn open_growing(&mut self, plan: &Plan, is_intact: bool) -> Result<()> {
        let prefixes = self.exported.prefixes().unwrap_or_default();
        for (index, (name, prefix)) in growing_names(plan).into_iter().zip(prefixes).enumerate() {
            let Some(path) = name.map(|name| self.folder.join(name)) else { continue };
            if !is_intact && !prefix.is_start_of(&path) {
                self.keep(&path)?;
            }
            self.growing[index] = Some(GrowingFile::open(path, if is_intact { prefix } else { Prefix::default() })?);
        }
        if !is_intact {
            let mut header = Additions::default();
            report::write_csv_header(plan, &mut header.csv)?;
            self.exported.games = 0;
            self.append(header)?;
        }
        Ok(())
    }

    pub fn append(&mut self, additions: Additions) -> Result<()> {
        for (file, bytes) in self.growing.iter_mut().zip([&additions.pgn, &additions.csv]) {
            let warning = file.as_mut().map_or(Ok(None), |file| file.append(bytes))?;
            warning.into_iter().for_each(|warning| _ = self.warnings.send(warning));
        }
        if self.held.is_none() {
            self.exported.games += additions.trials;
        }
        self.write_small(&additions.fault_files)
    }

    /// Whether the PGN or the CSV file must be checked, by a new [`Backlog`], before anything is appended.
    pub fn are_disturbed(&self) -> bool {
        self.held.as_deref().is_some_and(can_be_changed) || self.growing.iter().flatten().any(GrowingFile::is_disturbed)
    }

    /// Replaces the small files, and records what all files hold.
    pub fn refresh(&mut self, files: &[NamedFile]) -> Result<()> {
        self.growing.iter().flatten().try_for_each(GrowingFile::sync)?;
        if self.held.is_none() {
            let written = self.growing.each_ref().map(|it| it.as_ref().map_or_else(Prefix::default, |it| it.written));
            self.exported.set_prefixes(written);
        }
        let mut outdated = Vec::new();
        for file in files {
            let Some(old) = self.unless_held(|files| files.make_way_for(file))? else { continue };
            let new = Prefix::of(&file.content);
            outdated.extend((old != Some(new)).then_some(file));
            self.exported.record_replacement(&file.name, old, new);
        }
        if self.unless_held(Self::write_record)?.is_some() {
            for file in outdated {
                self.unless_held(|files| replace_file(&files.folder.join(&file.name), &file.content))?;
            }
        }
        Ok(())
    }

    fn write_record(&self) -> Result<()> {
        let record = self.folder.join(EXPORTED_FILE);
        if Exported::read(&self.folder).is_none() && !record.metadata().is_ok_and(|file| file.len() == 0) {
            self.keep(&record)?;
        }
        replace_file(&record, &self.exported.to_json())
    }

    /// Writes files whose content never changes, and so needs no record.
    fn write_small(&mut self, files: &[NamedFile]) -> Result<()> {
        files.iter().try_for_each(|file| self.unless_held(|files| files.write_if_missing(file)).map(drop))
    }

    fn write_if_missing(&self, NamedFile { name, content }: &NamedFile) -> Result<()> {
        let path = self.folder.join(name);
        if Prefix::read(&path, u64::MAX) == Some(Prefix::of(content)) {
            return Ok(());
        }
        self.keep(&path)?;
        // If the run's folder has gone, it must not be made again.
        let subfolder = path.parent().filter(|folder| !folder.is_dir());
        subfolder.map_or(Ok(()), fs::create_dir).map_err(|error| unwritable(&path, error))?;
        replace_file(&path, content)
    }

    /// Returns `None`, with a warning, if the change fails because another program holds the file open.
    fn unless_held<T>(&mut self, change: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        change(self)
            .map(Some)
            .or_else(|error| held_file(&error).map(|path| self.warn_of_held(path)).ok_or(error).map(|()| None))
    }

    fn warn_of_held(&mut self, path: &Path) {
        if self.warned_of.insert(path.to_owned()) {
            let report = paste_command(["highlander", "report", &self.folder.to_string_lossy()]);
            let _ = self.warnings.send(format!(
                "{} is open in another program, so it is out of date; once that has closed it, \
                 the run or `{report}` catches up",
                path.display()
            ));
        }
    }

    /// Saves the present file unless it is ours. Returns what is then left at its path.
    fn make_way_for(&self, NamedFile { name, content }: &NamedFile) -> Result<Option<Prefix>> {
        let path = self.folder.join(name);
        let ours =
            Prefix::read(&path, u64::MAX).filter(|&it| self.exported.is_ours(name, it) || it == Prefix::of(content));
        if ours.is_none() {
            self.keep(&path)?;
        }
        Ok(ours)
    }

    fn keep(&self, path: &Path) -> Result<()> {
        if path.exists() {
            let _ = self.warnings.send(keep_under_other_name(path)?.1);
        }
        Ok(())
    }
}
