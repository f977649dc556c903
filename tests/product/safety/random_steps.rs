//! Whatever is done to a run, no counted game and no byte of a user's own is lost, and the end is that of an
//! undisturbed run.

use std::fs;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::harness::{SHORT_GAMES, Sandbox, Signal, mock, wait_until};

const STEPS: usize = 30;
const GAMES: u32 = 90;

struct Experiment {
    sandbox: Sandbox,
    random: ChaCha8Rng,
    run: String,
    budget: u32,
    /// The games that `report` has shown as counted.
    counted: u64,
    /// Each file that the user saved, unless they deleted or replaced it themselves.
    users_files: Vec<Vec<u8>>,
}

impl Experiment {
    fn step(&mut self, number: usize) {
        match self.random.random_range(0..10) {
            0..3 => self.resume_and_kill(),
            3 => self.budget = GAMES.min(self.budget + 20),
            4 => self.report(""),
            5 => self.report("--out report"),
            6 | 7 => self.change_a_file(Some(number)),
            8 => self.change_a_file(None),
            _ => {
                let renamed = format!("run-{number}");
                fs::rename(self.sandbox.path(&self.run), self.sandbox.path(&renamed)).unwrap();
                self.run = renamed;
            }
        }
    }

    fn resume_and_kill(&mut self) {
        let manager = self.sandbox.start(&format!("resume {} --games {}", self.run, self.budget));
        thread::sleep(Duration::from_millis(self.random.random_range(0..900)));
        // Wine can hang when a console event ends a process that is still starting.
        let last = if cfg!(windows) { Signal::KILL } else { Signal::TERM };
        manager.signal(*[Signal::KILL, Signal::KILL, last].choose(&mut self.random).unwrap());
        assert!(matches!(manager.wait().code, None | Some(0 | 130)));
    }

    fn report(&mut self, flags: &str) {
        let reported = self.sandbox.run(&format!("report {} {flags} --json", self.run));
        // If the record of a report has gone with its summary, nothing shows that the other files are not the user's.
        if reported.code != Some(2) || !reported.stderr.contains("choose another --out") {
            let counted = reported.exits(0).json()["games"].as_u64().unwrap();
            assert!(counted >= std::mem::replace(&mut self.counted, counted));
        }
    }

    /// Saves a derived file with the note of this number in it, or else deletes it.
    fn change_a_file(&mut self, note: Option<usize>) {
        let files = [&self.run, "report"].into_iter().flat_map(|folder| self.sandbox.files_under(folder));
        let files = files.map(|name| self.sandbox.path(&name));
        let is_derived = |name: &str| ![".jsonl", ".kept-", "-draft-"].iter().any(|part| name.contains(part));
        let derived: Vec<_> = files.filter(|path| is_derived(path.to_str().unwrap())).collect();
        // The many files of faults must not crowd out the others.
        let weight = |path: &PathBuf| if path.parent().unwrap().ends_with("faults") { 1 } else { 10 };
        let Ok(path) = derived.choose_weighted(&mut self.random, weight) else { return };
        let old = fs::read_to_string(path).unwrap();
        self.users_files.retain(|saved| saved != old.as_bytes());
        let Some(note) = note.map(|number| format!("note {number:03}")) else { return fs::remove_file(path).unwrap() };
        let middle = old.floor_char_boundary(old.len() / 2);
        let new = match self.random.random_range(0..4) {
            0 => old + &note,
            1 => note + &old.replace('\n', "\r\n"),
            2 => old[..middle].to_owned() + &note,
            _ => [&old[..middle], &note, old.get(middle + note.len()..).unwrap_or_default()].concat(),
        };
        fs::write(path, &new).unwrap();
        self.users_files.push(new.into());
    }

    fn check_users_files(&self) {
        let files = [&self.run, "report"].into_iter().flat_map(|folder| self.sandbox.files_under(folder));
        let files = files.map(|name| self.sandbox.path(&name));
        let contents: Vec<_> = files.map(|path| fs::read(path).unwrap()).collect();
        assert!(self.users_files.iter().all(|saved| contents.contains(saved)), "a user's file is lost");
    }

    fn check_end(&self) {
        let sandbox = &self.sandbox;
        sandbox.summary(&format!("resume {} --games {GAMES}", self.run));
        sandbox.summary(&format!("report {} --out rebuilt", self.run));
        for path in sandbox.files_under("undisturbed") {
            let name = path.strip_prefix("undisturbed/").unwrap();
            let found = sandbox.read(&format!("{}/{name}", self.run));
            if [".csv", ".toml", ".uci"].iter().any(|extension| name.ends_with(extension)) {
                assert_eq!(found, sandbox.read(&path), "{name}");
            } else if [".pgn", ".txt", "summary.json"].iter().any(|extension| name.ends_with(extension)) {
                // These hold times, so they are compared with what the run's own journal gives.
                assert!(found == sandbox.read(&format!("rebuilt/{name}")), "{name}");
            }
        }
        self.check_users_files();
    }
}

/// The run begins with a budget of `first_budget` games, which some steps raise.
fn experiment(command: &str, first_budget: u32, seed: u64) {
    let (sandbox, command) =
        (Sandbox::new(), format!("{command} {SHORT_GAMES} --seed {seed} --concurrency 2 --preflight off"));
    sandbox.write_book("book.epd", 100);
    sandbox.summary(&format!("{command} --book book.epd --games {GAMES} --out undisturbed"));
    let manager = sandbox.start(&format!("{command} --book book.epd --games {first_budget} --out run"));
    wait_until("the run has begun", || sandbox.path("run/journal.jsonl").exists());
    drop(manager);
    let (random, run) = (ChaCha8Rng::seed_from_u64(seed), "run".to_owned());
    let mut experiment = Experiment { sandbox, random, run, budget: first_budget, counted: 0, users_files: Vec::new() };
    for number in 0..STEPS {
        experiment.step(number);
        experiment.check_users_files();
    }
    experiment.check_end();
}

#[test]
fn a_match_loses_nothing() {
    let engines = [mock("a", "delays=40,0 fault=exit at=12"), mock("b", "skill=60 delays=40,0")].join(" ");
    (1..=4).for_each(|seed| experiment(&format!("match {engines}"), 30, seed));
}

/// An extended tune differs from one that had the budget from its start, so this one is never extended.
#[test]
fn a_tune_loses_nothing() {
    let engine = mock("engine", "best-p=60 delays=40,0 fault=exit above-p=20");
    (5..=7).for_each(|seed| experiment(&format!("tune {engine} --param P"), GAMES, seed));
}
