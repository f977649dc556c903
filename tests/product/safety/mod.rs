//! No verdict is about something else than what was asked, and no game or file of a user's is lost.

mod changed_inputs;
mod clocks;
mod files;
mod moved_runs;
mod output;
mod pauses;
mod random_steps;
mod repeats;
mod stops;
mod verdicts;
mod verification;

use highlander::internal::BUNDLED;

use crate::harness::{Finished, Running, SHORT_GAMES, Sandbox, mock};

/// A match of two different mocks.
fn match_of(games: u32) -> String {
    format!("match {} {} {SHORT_GAMES} --games {games} --seed 1", mock("a", "seed=1"), mock("b", "seed=2 skill=60"))
}

impl Sandbox {
    /// Programs are made by a shell: a file that this process holds open could not be executed meanwhile.
    fn shell(&self, script: &str) -> Finished {
        Running::of(self.command("sh", "-c").arg(script).env("highlander", crate::harness::HIGHLANDER)).wait()
    }

    fn write_script(&self, name: &str, body: &str) {
        self.shell(&format!("cat > {name} <<'END'\n#!/bin/sh\n{body}\nEND\nchmod +x {name}")).exits(0);
    }

    fn write_book(&self, name: &str, openings: usize) {
        self.write(name, BUNDLED.lines().take(openings).flat_map(|line| [line, "\n"]).collect::<String>());
    }

    fn file_names(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
