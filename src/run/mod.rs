//! The runner, which is the one loop that connects a contest, an executor and the journal, and the [`folder`] that it
//! writes.

mod clock_advice;
pub mod folder;
pub mod history;
mod inputs;
mod log_file;
mod pace;
pub mod plan_warnings;
mod play_time;
pub mod queue;
mod relocation;
mod runner;

use anyhow::Result;
pub use inputs::{CheckedInputs, check_inputs, input_hashes};
pub use log_file::{LogFile, traffic_log};
pub use relocation::relocated_plan;
pub use runner::Run;

use crate::journal::state::{Counted, RunState};
use crate::trial::{Played, Task};

/// How a front end follows a run. Its methods are called on the runner's thread, and an error ends the run.
pub trait Observer {
    fn started(&mut self, _state: &RunState, _task: &Task) -> Result<()> {
        Ok(())
    }

    /// Trials are reported in the order in which they finish, before they are counted.
    fn finished(&mut self, _state: &RunState, _task: &Task, _played: &Played) -> Result<()> {
        Ok(())
    }

    /// Pairs are reported in scheduled order.
    fn counted(&mut self, _state: &RunState, _counted: &Counted) -> Result<()> {
        Ok(())
    }

    /// This is called a few times a second.
    fn tick(&mut self, _state: &RunState) {}

    /// Shows what the run is waiting for, or that its wait is over.
    fn note(&mut self, _note: &str) {}

    fn warn(&mut self, warning: &str);

    /// Shows a warning that casts no doubt on the games.
    fn advise(&mut self, advice: &str) {
        self.warn(advice);
    }
}
