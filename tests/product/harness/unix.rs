//! The harness on Linux and macOS.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Child, ExitStatus};

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};

use super::{Finished, HIGHLANDER, Running, Sandbox};

/// This names the file of a wrapper, after the name that starts it.
pub const WRAPPER_SUFFIX: &str = "";

impl Sandbox {
    pub fn shell(&self, script: &str) -> Finished {
        Running::of(self.command("sh", "-c").arg(script).env("highlander", HIGHLANDER)).wait()
    }

    /// Programs are made by a shell: a file that this process holds open could not be executed meanwhile.
    pub fn write_script(&self, name: &str, body: &str) {
        self.shell(&format!("cat > {name} <<'END'\n#!/bin/sh\n{body}\nEND\nchmod +x {name}")).exits(0);
    }

    /// Writes a script that becomes the mock, with these arguments before its own.
    pub fn write_wrapper(&self, name: &str, arguments: &str) {
        self.write_script(name, &format!("exec ./mock {arguments} \"$@\""));
    }

    /// Makes a program available under this name.
    pub fn link_program(&self, program: &Path, name: &str) {
        symlink(program, self.path(name)).unwrap();
    }

    /// Makes a copy of the mock that is a file of its own.
    pub fn copy_mock(&self, name: &str) {
        Running::of(self.command("cp", "-L mock").arg(name)).wait().exits(0);
    }
}

pub fn send(process: &Child, signal: Signal) {
    let _ = kill_process(Pid::from_child(process), signal);
}

pub fn peak_memory(process: &Child) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next())?;
    Some(1000 * kilobytes.parse::<u64>().ok()?)
}

pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code()
}
