//! A child process with pipes that never block.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};

use super::programs::program_flaw;
use super::{Exit, ProcessGroup};

const STDERR_TAIL_BYTES: usize = 8 * 1024;

/// A running child process. Dropping it kills the process and all that it started.
pub struct Child {
    group: ProcessGroup,
    program: PathBuf,
    stdin: Option<ChildStdin>,
    stdout: ChildStdout,
    stderr: Option<ChildStderr>,
    stderr_tail: Vec<u8>,
}

/// Which pipes can be used without waiting.
#[derive(Clone, Copy, Default)]
pub struct Ready {
    pub to_read: bool,
    pub to_write: bool,
}

impl Child {
    /// The end of stderr is kept, unless it goes to a file.
    pub fn spawn(mut command: Command, stderr: Option<File>) -> io::Result<Self> {
        let stderr = stderr.map_or_else(Stdio::piped, Stdio::from);
        let program = PathBuf::from(command.get_program());
        let mut group = ProcessGroup::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr))?;
        let (stdin, stderr) = (group.process.stdin.take(), group.process.stderr.take());
        let stdout = group.process.stdout.take().expect("stdout was piped");
        let child = Self { group, program, stdin, stdout, stderr, stderr_tail: Vec::new() };
        ioctl_fionbio(&child.stdout, true)?;
        child.stdin.iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
        child.stderr.iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
        Ok(child)
    }

    /// Writes as much as the pipe takes, which may be nothing.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write(bytes) {
            Err(error) if is_transient(&error) => Ok(0),
            result => result,
        }
    }

    /// Reads what has arrived, which may be nothing. The end of the output is an error.
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.stdout.read(buffer) {
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Err(error) if is_transient(&error) => Ok(0),
            result => result,
        }
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// Waits until stdout can be read or, if `writing`, stdin written. Drains stderr, so that it never fills up.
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
        let ready = Ready { to_read: woke(0), to_write: stdin.is_some() && woke(watched - 1) };
        if self.stderr.is_some() && woke(1) {
            self.drain_stderr();
        }
        Ok(ready)
    }

    /// This is not inlined, so that its buffer is not on the stack of every move.
    #[cold]
    #[inline(never)]
    fn drain_stderr(&mut self) {
        let Some(stderr) = &mut self.stderr else { return };
        let mut chunk = [0; 64 * 1024];
        match stderr.read(&mut chunk) {
            Err(error) if is_transient(&error) => {}
            Ok(0) | Err(_) => self.stderr = None,
            Ok(length) => {
                self.stderr_tail.extend_from_slice(&chunk[length.saturating_sub(STDERR_TAIL_BYTES)..length]);
                self.stderr_tail.drain(..self.stderr_tail.len().saturating_sub(STDERR_TAIL_BYTES));
            }
        }
    }

    /// What in the program's file would explain that the process ended at once.
    pub fn program_flaw(&self) -> Option<String> {
        program_flaw(&self.program)
    }

    /// The last few kilobytes of stderr.
    pub fn stderr_tail(&mut self) -> String {
        self.drain_stderr();
        String::from_utf8_lossy(&self.stderr_tail).into_owned()
    }

    pub fn exit(&self) -> Option<Exit> {
        self.group.exit()
    }

    pub fn exit_by(&self, deadline: Instant) -> Option<Exit> {
        self.group.exit_by(deadline)
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
