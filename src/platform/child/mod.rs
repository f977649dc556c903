//! A child process with pipes that never block.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use system::Pipes;
pub use system::reserve_descriptors;

use super::{Exit, ProcessGroup, program_flaw};

const STDERR_TAIL_BYTES: usize = 8 * 1024;

/// A running child process. Dropping it kills the process and all that it started.
pub struct Child {
    group: ProcessGroup,
    pipes: Pipes,
    program: PathBuf,
    stderr_tail: Vec<u8>,
}

/// Which pipes can be used without waiting.
#[derive(Clone, Copy, Default)]
pub struct Ready {
    pub to_read: bool,
    pub to_write: bool,
    has_stderr: bool,
}

impl Child {
    /// The end of stderr is kept, unless it goes to a file.
    pub fn spawn(command: Command, stderr: Option<File>) -> io::Result<Self> {
        let program = PathBuf::from(command.get_program());
        let (group, pipes) = Pipes::spawn(command, stderr)?;
        Ok(Self { group, pipes, program, stderr_tail: Vec::new() })
    }

    /// Writes as much as the pipe takes, which may be nothing.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.pipes.write(bytes) {
            Err(error) if is_transient(&error) => Ok(0),
            result => result,
        }
    }

    /// Reads what has arrived, which may be nothing. The end of the output is an error.
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.pipes.read(buffer) {
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Err(error) if is_transient(&error) => Ok(0),
            result => result,
        }
    }

    pub fn close_stdin(&mut self) {
        self.pipes.close_stdin();
    }

    /// Waits until stdout can be read or, if `writing`, stdin written. Drains stderr, so that it never fills up.
    pub fn wait(&mut self, writing: bool, timeout: Duration) -> io::Result<Ready> {
        let ready = self.pipes.wait(writing, timeout)?;
        if ready.has_stderr {
            self.drain_stderr();
        }
        Ok(ready)
    }

    /// This is not inlined, so that its buffer is not on the stack of every move.
    #[cold]
    #[inline(never)]
    fn drain_stderr(&mut self) {
        let mut chunk = [0; 64 * 1024];
        match self.pipes.read_stderr(&mut chunk) {
            Err(error) if is_transient(&error) => {}
            Ok(0) | Err(_) => self.pipes.close_stderr(),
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
