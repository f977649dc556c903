//! A child process in a process group of its own, which ends with all that it started.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Command};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};

use super::programs::explain_failed_start;
use super::reaper;

/// Dropping it kills the process and all that it started.
pub struct ProcessGroup {
    pub(super) process: process::Child,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    Signal(i32),
}

impl ProcessGroup {
    /// Nothing runs between fork and exec, so std can use `posix_spawn`. A real fork would make every page that any
    /// table then writes fault, and with hundreds of tables that costs games on time.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        reaper::mark(command.process_group(0));
        let process = command.spawn().map_err(|error| explain_failed_start(Path::new(command.get_program()), error))?;
        reaper::watch(process.id());
        Ok(Self { process })
    }

    /// How the process ended, if it has. It stays unreaped, so that its group's number cannot be reused.
    pub fn exit(&self) -> Option<Exit> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(Pid::from_child(&self.process)), options).ok()??;
        status.exit_status().map(Exit::Status).or(status.terminating_signal().map(Exit::Signal))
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
        let pid = Pid::from_child(&self.process);
        // These calls fail only when there is nothing left to kill. The second reaches a child that left its group.
        let _ = kill_process_group(pid, Signal::KILL);
        let _ = kill_process(pid, Signal::KILL);
        reaper::forget(self.process.id());
        let _ = self.process.wait();
    }
}

impl Exit {
    /// Whether the process was told to end from outside, as a shutdown or a batch system tells every process.
    pub fn was_requested(self) -> bool {
        [Signal::TERM, Signal::INT, Signal::HUP].iter().any(|signal| self == Self::Signal(signal.as_raw()))
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const NAMES: [(Signal, &str); 8] = [
            (Signal::SEGV, "SIGSEGV"),
            (Signal::ABORT, "SIGABRT"),
            (Signal::KILL, "SIGKILL"),
            (Signal::TERM, "SIGTERM"),
            (Signal::ILL, "SIGILL"),
            (Signal::FPE, "SIGFPE"),
            (Signal::BUS, "SIGBUS"),
            (Signal::PIPE, "SIGPIPE"),
        ];
        match *self {
            Self::Status(status) => write!(f, "exited with status {status}"),
            Self::Signal(number) => {
                write!(f, "was killed by signal {number}")?;
                let name = NAMES.iter().find(|(signal, _)| signal.as_raw() == number);
                name.map_or(Ok(()), |(_, name)| write!(f, " ({name})"))
            }
        }
    }
}
