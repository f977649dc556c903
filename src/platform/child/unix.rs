//! Non-blocking pipes under `poll`, and the limit on open files that they count against.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::Ready;
use crate::platform::ProcessGroup;

pub struct Pipes {
    stdin: Option<ChildStdin>,
    stdout: ChildStdout,
    stderr: Option<ChildStderr>,
}

impl Pipes {
    pub fn spawn(mut command: Command, stderr: Option<File>) -> io::Result<(ProcessGroup, Self)> {
        let stderr = stderr.map_or_else(Stdio::piped, Stdio::from);
        let mut group = ProcessGroup::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr))?;
        let (stdin, stderr) = (group.process.stdin.take(), group.process.stderr.take());
        let stdout = group.process.stdout.take().expect("stdout was piped");
        ioctl_fionbio(&stdout, true)?;
        stdin.iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
        stderr.iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
        Ok((group, Self { stdin, stdout, stderr }))
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write(bytes)
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stdout.read(buffer)
    }

    pub fn read_stderr(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stderr.as_mut().map_or(Ok(0), |pipe| pipe.read(buffer))
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    pub fn close_stderr(&mut self) {
        self.stderr = None;
    }

    pub fn wait(&mut self, writing: bool, timeout: Duration) -> io::Result<Ready> {
        let output = PollFd::new(&self.stdout, PollFlags::IN);
        let mut pipes = [output.clone(), output.clone(), output];
        let mut watched = 1;
        if let Some(stderr) = &self.stderr {
            pipes[watched] = PollFd::new(stderr, PollFlags::IN);
            watched += 1;
        }
        let stdin = self.stdin.as_ref().filter(|_| writing);
        if let Some(stdin) = stdin {
            pipes[watched] = PollFd::new(stdin, PollFlags::OUT);
            watched += 1;
        }
        match poll(&mut pipes[..watched], Timespec::try_from(timeout).ok().as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let woke = |index: usize| !pipes[index].revents().is_empty();
        let (to_write, has_stderr) = (stdin.is_some() && woke(watched - 1), self.stderr.is_some() && woke(1));
        Ok(Ready { to_read: woke(0), to_write, has_stderr })
    }
}

/// A table needs three pipes for each of two engines, and their other ends while an engine is being started.
const PER_TABLE: u64 = 11;
/// The standard streams, the run's files, the reaper and the async runtime need at most this many.
const FIXED: u64 = 32;

/// Raises the soft limit to what `tables` tables and `files` further files need.
pub fn reserve_descriptors(tables: usize, files: usize) -> Result<()> {
    let needed = FIXED + PER_TABLE * tables as u64 + files as u64;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_none_or(|current| current >= needed) {
        return Ok(());
    }
    if let Some(maximum) = maximum.filter(|&maximum| maximum < needed) {
        bail!(
            "{tables} games at once need {needed} file descriptors, but the hard limit is {maximum}; \
             raise it (ulimit -n {needed}) or lower the concurrency"
        );
    }
    setrlimit(Resource::Nofile, Rlimit { current: Some(needed), maximum })
        .with_context(|| format!("cannot raise the limit on open files; run `ulimit -n {needed}` first"))
}
