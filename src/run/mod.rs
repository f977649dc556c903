//! The runner: the one loop that connects a contest, an executor and the journal, for every command.

pub mod folder;
mod hashes;
mod pace;
mod runner;
mod traffic_log;

use anyhow::Result;
pub use hashes::{changed_files, hash_file, hash_inputs};
pub use runner::Run;
pub use traffic_log::open_traffic_log;

use crate::journal::state::{Counted, RunState};
use crate::trial::{Played, Task};

/// A front end's view of a run. All is called on the runner's thread, and an error ends the run.
pub trait Observer {
    fn started(&mut self, _state: &RunState, _task: &Task) -> Result<()> {
        Ok(())
    }

    /// In finishing order, and before the game is counted.
    fn finished(&mut self, _state: &RunState, _task: &Task, _played: &Played) -> Result<()> {
        Ok(())
    }

    /// In scheduled order.
    fn counted(&mut self, _state: &RunState, _counted: &Counted) -> Result<()> {
        Ok(())
    }

    /// A few times a second.
    fn tick(&mut self, _state: &RunState) {}

    fn warn(&mut self, warning: &str);
}
