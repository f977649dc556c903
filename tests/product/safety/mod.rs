//! No verdict is about something else than what was asked, and no game or file of a user's is lost.

mod changed_inputs;
mod clocks;
mod files;
mod moved_runs;
mod output;
#[cfg(unix)]
mod pauses;
mod random_steps;
mod repeats;
mod stops;
mod verdicts;
mod verification;

use crate::harness::{SHORT_GAMES, Sandbox, mock};

/// A match of two different mocks.
fn match_of(games: u32) -> String {
    format!("match {} {} {SHORT_GAMES} --games {games} --seed 1", mock("a", "seed=1"), mock("b", "seed=2 skill=60"))
}

impl Sandbox {
    fn file_names(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
