//! Process groups and signals.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Mutex;

use libc::{SIGABRT, SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGKILL, SIGPIPE, SIGSEGV, SIGTERM};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};

use super::Exit;
use crate::platform::reaper::system as reaper;

pub const REQUESTS_TO_END: [i32; 3] = [SIGTERM, SIGINT, SIGHUP];
pub const NAMES: [(i32, &str); 8] = [
    (SIGSEGV, "SIGSEGV"),
    (SIGABRT, "SIGABRT"),
    (SIGKILL, "SIGKILL"),
    (SIGTERM, "SIGTERM"),
    (SIGILL, "SIGILL"),
    (SIGFPE, "SIGFPE"),
    (SIGBUS, "SIGBUS"),
    (SIGPIPE, "SIGPIPE"),
];

/// macOS cannot make a pipe and mark it close-on-exec in one call. A child that another thread started in between would
/// keep the pipe open.
static SPAWNING: Mutex<()> = Mutex::new(());

/// It has the number of its first process.
pub struct Group(Pid);

impl Group {
    /// Nothing runs between fork and exec, so std can use `posix_spawn`. A real fork would make every page that any
    /// table then writes fault, and with hundreds of tables that costs games on time.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let _turn = cfg!(target_os = "macos").then(|| SPAWNING.lock());
        reaper::mark(command.process_group(0));
        let process = command.spawn()?;
        let group = Pid::from_child(&process);
        reaper::watch(group);
        Ok((process, Self(group)))
    }

    pub fn kill(&mut self) {
        // These calls fail only when there is nothing left to kill. The second reaches a child that left its group.
        let _ = kill_process_group(self.0, Signal::KILL);
        let _ = kill_process(self.0, Signal::KILL);
        reaper::forget(self.0);
    }
}

/// The process stays unreaped, so that its group's number cannot be reused.
pub fn exit(process: &Child) -> Option<Exit> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let status = waitid(WaitId::Pid(Pid::from_child(process)), options).ok()??;
    // macOS gives more bits than a status has.
    status.exit_status().map(|code| Exit::Status(code & 0xFF)).or(status.terminating_signal().map(Exit::Killed))
}

pub fn describe(signal: i32) -> String {
    format!("signal {signal}")
}
