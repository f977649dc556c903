//! Progress while a run plays: one live line on a terminal, and ever sparser plain lines elsewhere.

use std::time::{Duration, Instant};

use anyhow::Result;
use console::Term;
use indicatif::{ProgressBar, ProgressStyle};

use super::screen;
use super::status::status_line;
use crate::journal::state::{Counted, FinishedTrial, RunState};
use crate::plan::contest::Pair;
use crate::report::{StageSummary, text};
use crate::run::Observer;

const FIRST_LINE_AFTER: Duration = Duration::from_secs(2);
const MAX_PAUSE: Duration = Duration::from_secs(300);
/// The live line waits this many times as long as it took to compute, because a large tournament's ratings are slow.
const PAUSE_FACTOR: u32 = 50;
/// More warnings than this would hide all other output. The summary still counts every fault.
const FAULTS_SHOWN: usize = 5;

pub struct Progress {
    live_line: Option<ProgressBar>,
    is_quiet: bool,
    began: Instant,
    next_line: Duration,
    faults: usize,
}

impl Progress {
    pub fn new(is_quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
        let is_live = !is_quiet && super::is_interactive(&std::io::stderr());
        Self {
            live_line: is_live.then(|| ProgressBar::no_length().with_style(style)),
            is_quiet,
            began: Instant::now(),
            next_line: if is_live { Duration::ZERO } else { FIRST_LINE_AFTER },
            faults: 0,
        }
    }

    fn print_above_live_line(&self, write: impl FnOnce()) {
        match &self.live_line {
            Some(line) => line.suspend(write),
            None => write(),
        }
    }

    fn report_faults(&mut self, state: &RunState, Counted { pair, trials, .. }: &Counted) {
        for FinishedTrial { leg, outcome, .. } in trials {
            let Some(description) = outcome.describe_fault() else { continue };
            self.faults += 1;
            if self.faults <= FAULTS_SHOWN {
                let side = outcome.chess().and_then(|game| game.fault.as_ref()).map(|fault| fault.side);
                let name = side.map_or("the objective".into(), |it| state.plan.seat_name(pair, Pair::seat(*leg, it)));
                let (unit, number) = (state.plan.unit(), pair.game_number(*leg));
                let more = if self.faults == FAULTS_SHOWN { "; further faults are only counted" } else { "" };
                self.warn(&format!("{unit} {number}: {name} {description} (see faults/{unit}-{number}.txt){more}"));
            }
        }
    }
}

impl Observer for Progress {
    fn counted(&mut self, state: &RunState, counted: &Counted) -> Result<()> {
        self.report_faults(state, counted);
        let stage = counted.pair.stage;
        if state.plan.screen().is_some() {
            screen::news(state, counted).iter().for_each(|news| self.note(news));
        } else if state.contest.stage() != stage && !state.contest.is_finished() {
            let message = match state.contest.stage().is_verification() {
                true if stage.is_verification() => "Verifying the result at the next limit.".to_owned(),
                true => "Tuning is done. Verifying the result against the start.".to_owned(),
                false => {
                    format!("Stage {}: {}", stage.index + 1, text::conclusion(&StageSummary::of_stage(state, stage)))
                }
            };
            self.note(&message);
        }
        Ok(())
    }

    fn tick(&mut self, state: &RunState) {
        let elapsed = self.began.elapsed();
        if self.is_quiet || elapsed < self.next_line {
            return;
        }
        let line = status_line(state);
        let pause = match &self.live_line {
            Some(live_line) => {
                live_line.set_message(line.within(Term::stderr().size().1.into()));
                (self.began.elapsed() - elapsed) * PAUSE_FACTOR
            }
            None => {
                super::note(&line.within(usize::MAX));
                elapsed.min(MAX_PAUSE)
            }
        };
        self.next_line = elapsed + pause;
    }

    fn note(&mut self, note: &str) {
        if !self.is_quiet {
            self.print_above_live_line(|| super::note(note));
        }
    }

    fn warn(&mut self, warning: &str) {
        self.print_above_live_line(|| super::warning(warning));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.live_line.iter().for_each(ProgressBar::finish_and_clear);
    }
}
