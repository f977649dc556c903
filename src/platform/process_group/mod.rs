//! A child process that ends with all that it started, and that our terminal's Ctrl-C does not reach.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::path::Path;
use std::process::{self, Command};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use super::programs::explain_failed_start;

/// Dropping it kills the process and all that it started.
pub struct ProcessGroup {
    pub(super) process: process::Child,
    group: system::Group,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    /// The system ended the process. This holds the signal's number or, on Windows, the exception's code.
    Killed(i32),
}

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let spawned = system::Group::spawn(command);
        let (process, group) =
            spawned.map_err(|error| explain_failed_start(Path::new(command.get_program()), error))?;
        Ok(Self { process, group })
    }

    /// How the process ended, if it has.
    pub fn exit(&self) -> Option<Exit> {
        system::exit(&self.process)
    }

    pub fn exit_by(&self, deadline: Instant) -> Option<Exit> {
        let mut pause = Duration::from_micros(100);
        loop {
            let exit = self.exit();
            if exit.is_some() || Instant::now() >= deadline {
                return exit;
            }
            thread::sleep(pause);
            pause = (2 * pause).min(Duration::from_millis(10));
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.group.kill();
        let _ = self.process.wait();
    }
}

impl Exit {
    /// Whether the process was told to end from outside, as a shutdown or a batch system tells every process.
    pub fn was_requested(self) -> bool {
        matches!(self, Self::Killed(cause) if system::REQUESTS_TO_END.contains(&cause))
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Status(status) => write!(f, "exited with status {status}"),
            Self::Killed(cause) => {
                write!(f, "was killed by {}", system::describe(cause))?;
                let name = system::NAMES.iter().find(|&&(known, _)| known == cause);
                name.map_or(Ok(()), |(_, name)| write!(f, " ({name})"))
            }
        }
    }
}
