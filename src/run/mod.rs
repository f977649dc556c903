//! The runner, which is the one loop that connects a contest, an executor and the journal, and the [`folder`] that it
//! writes.

pub mod folder;
mod inputs;
mod pace;
mod runner;
mod traffic_log;

use anyhow::Result;
pub use inputs::{InputHasher, check_inputs, hash_file};
pub use runner::Run;
pub use traffic_log::open_traffic_log;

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

    fn warn(&mut self, warning: &str);
}
