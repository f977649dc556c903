//! Progress while engines are built: a line for each step and, on a terminal, a live line for each engine.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::build::Step;
use crate::report::text::duration;
use crate::text::excerpt;

const REDRAW_EVERY: Duration = Duration::from_millis(250);

pub struct BuildProgress {
    is_quiet: bool,
    /// This is `None` unless stderr is a terminal.
    live: Option<MultiProgress>,
    lines: Mutex<HashMap<String, ProgressBar>>,
}

/// A build's own output is no step to announce.
pub fn step_text(name: &str, step: &Step) -> Option<String> {
    match step {
        Step::Waiting => Some(format!("Waiting for another command that is building {name}")),
        Step::Building(command) => Some(format!("Building {name}: {command}")),
        Step::Output(_) => None,
        Step::Built(time) => Some(format!("Built {name} in {}", duration(time.as_secs_f64()))),
        Step::Bench => Some(format!("Running the bench of {name}")),
    }
}

impl BuildProgress {
    pub fn new(is_quiet: bool) -> Self {
        let live = (!is_quiet && super::is_interactive(&std::io::stderr())).then(MultiProgress::new);
        Self { is_quiet, live, lines: Mutex::default() }
    }

    pub fn show(&self, name: &str, step: Step) {
        match step {
            Step::Output(line) => self.update_live_line(name, line),
            Step::Built(_) => drop(self.lines.lock().unwrap_or_else(PoisonError::into_inner).remove(name)),
            _ => {}
        }
        step_text(name, &step).iter().for_each(|text| self.note(text));
    }

    fn note(&self, text: &str) {
        match &self.live {
            Some(live) => live.suspend(|| super::note(text)),
            None if self.is_quiet => {}
            None => super::note(text),
        }
    }

    /// A line clears itself when it is dropped.
    fn update_live_line(&self, name: &str, text: &str) {
        let Some(live) = &self.live else { return };
        let new_line = || {
            let style =
                ProgressStyle::with_template("{prefix} | {elapsed} | {wide_msg}").expect("the template is valid");
            let line = live.add(ProgressBar::no_length().with_style(style).with_prefix(name.to_owned()));
            line.enable_steady_tick(REDRAW_EVERY);
            line
        };
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        lines.entry(name.to_owned()).or_insert_with(new_line).set_message(excerpt(text));
    }
}
