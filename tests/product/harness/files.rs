//! Writing, changing and reading the files of a sandbox, without a shell.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use flate2::read::GzDecoder;
use highlander::internal::BUNDLED;
use serde_json::Value;

use super::{Row, Sandbox, test_data};

impl Sandbox {
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn append(&self, name: &str, content: &str) {
        File::options().append(true).open(self.path(name)).unwrap().write_all(content.as_bytes()).unwrap();
    }

    /// Replaces the first occurrence of `old`, which must be there.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "`{old}` is not in {name}");
        self.write(name, self.read(name).replacen(old, new, 1));
    }

    pub fn write_book(&self, name: &str, openings: usize) {
        self.write(name, BUNDLED.lines().take(openings).flat_map(|line| [line, "\n"]).collect::<String>());
    }

    /// Removes a file or a folder, which must be there.
    #[track_caller]
    pub fn remove(&self, name: &str) {
        let path = self.path(name);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    #[track_caller]
    pub fn rename(&self, old: &str, new: &str) {
        fs::rename(self.path(old), self.path(new)).unwrap();
    }

    /// Copies all files under a folder, and unpacks those that end in `.gz`.
    pub fn copy_folder(&self, folder: &Path, copy: &str) {
        for file in files_under(folder) {
            let (name, content) = (file.strip_prefix(folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
            match name.strip_suffix(".gz") {
                Some(stem) => {
                    self.write(&format!("{copy}/{stem}"), io::read_to_string(GzDecoder::new(&*content)).unwrap())
                }
                None => self.write(&format!("{copy}/{name}"), content),
            }
        }
    }

    /// Unpacks a stored run, such as `2/tune`: its journal into the folder `run`, and its other files beside that.
    pub fn unpack_stored_run(&self, name: &str) {
        self.copy_folder(&test_data("stored_runs").join(name), ".");
        for file in ["journal.jsonl", "moves.jsonl"].into_iter().filter(|file| self.path(file).exists()) {
            fs::create_dir_all(self.path("run")).unwrap();
            self.rename(file, &format!("run/{file}"));
        }
    }

    /// The paths from the sandbox of all files under a folder, with slashes and in order.
    pub fn files_under(&self, folder: &str) -> Vec<String> {
        let name =
            |file: PathBuf| file.strip_prefix(self.path("")).unwrap().to_str().unwrap().replace(MAIN_SEPARATOR, "/");
        files_under(&self.path(folder)).into_iter().map(name).collect()
    }

    /// Lists everything under a folder with its size and its time, to show that nothing has changed.
    pub fn fingerprint(&self, folder: &str) -> String {
        let line = |path: PathBuf| {
            let found = fs::metadata(&path).unwrap();
            format!("{} {} {:?}\n", path.display(), found.len(), found.modified().unwrap())
        };
        paths_under(&self.path(folder)).into_iter().map(line).collect()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}")))
            .into_owned()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Returns what the run's `summary.json` has for the key, or `null` while there is none.
    pub fn summary_key(&self, run: &str, key: &str) -> Value {
        let text = fs::read(self.path(run).join("summary.json")).unwrap_or_default();
        serde_json::from_slice::<Value>(&text).unwrap_or_default()[key].clone()
    }

    pub fn csv(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    pub fn column(&self, name: &str, column: &str) -> Vec<String> {
        self.csv(name).into_iter().map(|row| row[column].clone()).collect()
    }

    /// Compares two runs' results, their moves with scores and depths, and what a tune has found. Times and workers may
    /// differ.
    #[track_caller]
    pub fn assert_same_games(&self, one: &str, other: &str) {
        let games = |run: &str| {
            let mut rows = self.csv(&format!("{run}/games.csv"));
            rows.iter_mut().for_each(|row| drop(row.remove("worker")));
            let [pgn, best] = ["games.pgn", "best.toml"].map(|name| fs::read_to_string(self.path(run).join(name)).ok());
            let lines = pgn.iter().flat_map(|pgn| pgn.lines()).filter(|line| !line.starts_with('['));
            let moves =
                lines.flat_map(str::split_whitespace).filter(|word| !word.contains("s}") && !word.contains("s,"));
            let moves = moves.collect::<Vec<_>>().join(" ");
            assert!(!rows.is_empty() && moves.is_empty() == pgn.is_none(), "{run} has no games");
            (rows, moves, best)
        };
        assert!(games(one) == games(other), "{one} and {other} differ");
    }

    /// How many games the journal of a run holds, counted or not.
    pub fn journalled_games(&self, run: &str) -> usize {
        let journal = fs::read_to_string(self.path(run).join("journal.jsonl")).unwrap_or_default();
        journal.lines().filter(|line| line.contains(r#",{"game":"#) || line.contains(r#",{"evaluation":"#)).count()
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    paths_under(folder).into_iter().filter(|path| !path.is_dir()).collect()
}

/// The folder itself comes first, unless it is missing.
fn paths_under(folder: &Path) -> Vec<PathBuf> {
    walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path()).collect()
}
