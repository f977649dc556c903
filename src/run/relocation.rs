//! Finding a stored run's engines, books and scripts after their folder was renamed or moved. They are looked for
//! relative to the run, and known by their hashes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::journal::state::RunState;
use crate::journal::{FileHash, Header};
use crate::plan::{DataPlan, Goal, Plan, Program, Subject, named_path};
use crate::platform::{canonical_path, is_same_file, with_slashes};
use crate::trial::hash_file;

/// Returns the stored plan with the paths at which its files are now. A path that cannot be found stays as it was.
pub fn relocated_plan(run: &Path, header: &Header, state: &RunState) -> Plan {
    let (places, mut plan) = (Places::of(run, header, state), Plan::clone(&state.plan));
    match &mut plan.subject {
        Subject::Chess(setup) => {
            // The files that patches name lie where those of the base do, which is the first engine.
            let mut of_patches = setup.patches.iter_mut().flat_map(|patch| &mut patch.settings);
            for engine in &mut setup.engines {
                if let Program::Path(program) = &mut engine.program {
                    places.move_file(program);
                }
                engine.commit.iter_mut().for_each(|commit| places.move_command(&mut commit.repository, Vec::new()));
                engine.cutechess.own_book.iter_mut().for_each(|book| places.move_file(&mut book.path));
                let settings = engine.settings.iter_mut().chain(engine.later_settings.iter_mut().flatten());
                let values = settings.chain(&mut of_patches).filter_map(|setting| setting.value.as_mut());
                places.move_command(&mut engine.dir, values.chain(&mut engine.args).collect());
            }
            setup.book.iter_mut().flat_map(|book| &mut book.path).for_each(|path| places.move_file(path));
            for folder in setup.adjudication.tablebase.iter_mut().flat_map(|rule| &mut rule.folders) {
                places.move_command(folder, Vec::new());
            }
        }
        Subject::Objective(setup) => {
            places.move_file(&mut setup.program);
            places.move_command(&mut setup.dir, setup.args.iter_mut().collect());
        }
        Subject::ConnectFour { .. } => {}
    }
    // A copy of a run goes on with the copy of its data, and leaves the original alone.
    if let Goal::Data(DataPlan { file, .. }) = &mut plan.goal
        && let Some(beside_run) = places.relative_to_run(file).filter(|path| path.is_file())
    {
        *file = beside_run;
    }
    plan
}

struct Places<'a> {
    /// Where the run's folder was made, which the first release did not record.
    old_run: Option<&'a Path>,
    run: PathBuf,
    /// Where each recorded file is now.
    files: HashMap<&'a Path, PathBuf>,
    /// The old and new paths of the folders that those files have moved with.
    moves: IndexSet<(&'a Path, PathBuf)>,
}

impl<'a> Places<'a> {
    fn of(run: &Path, header: &'a Header, state: &'a RunState) -> Self {
        let run = canonical_path(run).unwrap_or_default();
        let mut places = Self { old_run: header.folder.as_deref(), run, files: HashMap::new(), moves: IndexSet::new() };
        for FileHash { path, sha256, .. } in &state.hashes {
            let Some((old, new)) = path.as_deref().and_then(|old| Some((old, places.find(old, sha256)?))) else {
                continue;
            };
            let moved = old.ancestors().zip(new.ancestors()).find(|(old, new)| old.file_name() != new.file_name());
            places.moves.extend(moved.map(|(old, new)| (old, new.to_owned())));
            places.files.insert(old, new);
        }
        places
    }

    /// Prefers a file with the recorded hash. Any other is then reported as changed.
    fn find(&self, old: &Path, sha256: &str) -> Option<PathBuf> {
        let parted = &with_slashes(old);
        let tails: Vec<&Path> =
            parted.ancestors().skip(1).filter_map(|folder| parted.strip_prefix(folder).ok()).collect();
        let near_run =
            tails.into_iter().rev().flat_map(|tail| self.run.ancestors().map(move |folder| folder.join(tail)));
        let candidates = [old.to_owned()].into_iter().chain(self.relative_to_run(old)).chain(near_run);
        let candidates: IndexSet<PathBuf> = candidates.filter(|path| path.is_file()).collect();
        let is_right = |path: &&PathBuf| candidates.len() == 1 || hash_file(path).is_ok_and(|found| found == sha256);
        candidates.iter().find(is_right).or(candidates.first()).cloned()
    }

    fn relative_to_run(&self, old: &Path) -> Option<PathBuf> {
        let (old, old_run) = (with_slashes(old), with_slashes(self.old_run?));
        let mut folders = old_run.ancestors().zip(self.run.ancestors());
        folders.find_map(|(old_folder, folder)| Some(folder.join(old.strip_prefix(old_folder).ok()?)))
    }

    /// Where a path without a hash may be now, the most likely place first.
    fn guesses(&self, old: &Path) -> Vec<PathBuf> {
        let moved = self.moves.iter().filter_map(|(from, to)| Some(to.join(old.strip_prefix(from).ok()?)));
        moved.chain([old.to_owned()]).chain(self.relative_to_run(old)).collect()
    }

    fn move_file(&self, path: &mut PathBuf) {
        let guess = || self.guesses(path).into_iter().find(|guess| !path.exists() && guess.is_file());
        if let Some(new) = self.files.get(path.as_path()).cloned().or_else(guess) {
            *path = new;
        }
    }

    /// Moves a working directory to where the recorded files that its words name are, and moves the absolute paths
    /// among those words.
    fn move_command(&self, dir: &mut PathBuf, words: Vec<&mut String>) {
        let holds_files = |new: &PathBuf| {
            let relative = words.iter().map(|word| Path::new(named_path(word))).filter(|path| path.is_relative());
            let mut found =
                relative.filter_map(|path| Some((new.join(path), self.files.get(dir.join(path).as_path())?)));
            new.is_dir() && found.all(|(expected, file)| is_same_file(&expected, file))
        };
        if let Some(new) = self.guesses(dir).into_iter().find(holds_files) {
            *dir = new;
        }
        for word in words.into_iter().filter(|word| Path::new(named_path(word)).is_absolute()) {
            let old = Path::new(named_path(word));
            let guess = || self.guesses(old).into_iter().find(|guess| !old.exists() && guess.exists());
            if let Some(new) = self.files.get(old).cloned().or_else(guess) {
                word.replace_range(word.len() - old.as_os_str().len().., &new.to_string_lossy());
            }
        }
    }
}
