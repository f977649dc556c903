//! Named pipes with overlapped I/O, which report to a completion port. An anonymous pipe has no read with a deadline.
//!
//! mio keeps a read under way on each pipe, and learns that a read or a write has ended only when it is polled.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::FromRawHandle;
use std::process::Command;
use std::time::Duration;
use std::{process, ptr};

use mio::windows::NamedPipe;
use mio::{Events, Interest, Poll, Token};
use windows_sys::Win32::Foundation::{GENERIC_READ, GENERIC_WRITE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, FILE_READ_ATTRIBUTES, FILE_WRITE_ATTRIBUTES,
    PIPE_ACCESS_INBOUND, PIPE_ACCESS_OUTBOUND,
};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};

use super::Ready;
use crate::platform::ProcessGroup;

const PIPE_BYTES: u32 = 64 * 1024;
const WRITE_RETRY: Duration = Duration::from_millis(1);

pub struct Pipes {
    stdin: Option<NamedPipe>,
    stdout: NamedPipe,
    stderr: Option<NamedPipe>,
    /// This is dropped last, which frees what the pipes had under way.
    port: CompletionPort,
}

struct CompletionPort {
    poll: Poll,
    events: Events,
}

#[derive(Clone, Copy)]
enum Direction {
    ToChild,
    FromChild,
}

impl Pipes {
    /// The child's ends are closed with the command, so that ours see the end of the output.
    pub fn spawn(mut command: Command, stderr: Option<File>) -> io::Result<(ProcessGroup, Self)> {
        let port = CompletionPort { poll: Poll::new()?, events: Events::with_capacity(8) };
        let (stdin, its_stdin) = port.new_pipe(Direction::ToChild)?;
        let (stdout, its_stdout) = port.new_pipe(Direction::FromChild)?;
        let (stderr, its_stderr) = match stderr {
            Some(file) => (None, file),
            None => port.new_pipe(Direction::FromChild).map(|(ours, its)| (Some(ours), its))?,
        };
        let group = ProcessGroup::spawn(command.stdin(its_stdin).stdout(its_stdout).stderr(its_stderr))?;
        Ok((group, Self { stdin: Some(stdin), stdout, stderr, port }))
    }

    /// It takes all of the bytes, or none while an earlier write is under way.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let stdin = self.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        self.port.attempt(|| stdin.write(bytes))
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.port.attempt(|| read_some(&mut self.stdout, buffer))
    }

    /// It fills the buffer if it can, since one read holds only what had arrived when it ended.
    pub fn read_stderr(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(stderr), mut filled) = (&mut self.stderr, 0) else { return Ok(0) };
        while filled < buffer.len() {
            match self.port.attempt(|| read_some(stderr, &mut buffer[filled..])) {
                Ok(length @ 1..) => filled += length,
                _ if filled > 0 => break,
                nothing => return nothing,
            }
        }
        Ok(filled)
    }

    /// The handle stays open until the end of its last write has been collected.
    pub fn close_stdin(&mut self) {
        self.stdin = None;
        let _ = self.port.collect(Duration::ZERO);
    }

    pub fn close_stderr(&mut self) {
        self.stderr = None;
    }

    /// mio cannot say whether a write would be taken, so the caller is soon sent to try.
    pub fn wait(&mut self, writing: bool, timeout: Duration) -> io::Result<Ready> {
        let has_any = has_input(&self.stdout) || self.stderr.as_ref().is_some_and(has_input);
        let timeout = if writing { timeout.min(WRITE_RETRY) } else { timeout };
        self.port.collect(if has_any { Duration::ZERO } else { timeout })?;
        let has_stderr = self.stderr.as_ref().is_some_and(has_input);
        Ok(Ready { to_read: has_input(&self.stdout), to_write: writing, has_stderr })
    }
}

impl CompletionPort {
    /// Returns our end and the child's, on which reads and writes block as programs expect.
    #[allow(unsafe_code, reason = "mio's own constructor makes a two-way pipe that other machines can open")]
    fn new_pipe(&self, direction: Direction) -> io::Result<(NamedPipe, File)> {
        let name = format!(r"\\.\pipe\highlander-{}-{:032x}", process::id(), rand::random::<u128>());
        let wide_name: Vec<u16> = name.encode_utf16().chain([0]).collect();
        // The child gets the rights that `CreatePipe` would give it, with which it can ask for the pipe's state.
        let (access, its_access) = match direction {
            Direction::ToChild => (PIPE_ACCESS_OUTBOUND, GENERIC_READ | FILE_WRITE_ATTRIBUTES),
            Direction::FromChild => (PIPE_ACCESS_INBOUND, GENERIC_WRITE | FILE_READ_ATTRIBUTES),
        };
        let (flags, mode) = (access | FILE_FLAG_FIRST_PIPE_INSTANCE | FILE_FLAG_OVERLAPPED, PIPE_REJECT_REMOTE_CLIENTS);
        // SAFETY: the name ends with a NUL and outlives the call, and the security attributes may be null.
        let handle =
            unsafe { CreateNamedPipeW(wide_name.as_ptr(), flags, mode, 1, PIPE_BYTES, PIPE_BYTES, 0, ptr::null()) };
        if handle == INVALID_HANDLE_VALUE {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is a new overlapped pipe that nothing else owns.
        let mut ours = unsafe { NamedPipe::from_raw_handle(handle) };
        // The pipe has one instance, so this fails if anybody else has connected.
        let its = File::options().access_mode(its_access).open(name)?;
        self.poll.registry().register(&mut ours, Token(0), Interest::READABLE | Interest::WRITABLE)?;
        Ok((ours, its))
    }

    /// Waits until a read or a write has ended, and passes all that have to their pipes.
    fn collect(&mut self, timeout: Duration) -> io::Result<()> {
        self.poll.poll(&mut self.events, Some(timeout))
    }

    /// Tries once more after collecting, so that `WouldBlock` means what it does on Unix.
    fn attempt(&mut self, mut operation: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
        match operation() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                self.collect(Duration::ZERO).and_then(|()| operation())
            }
            done => done,
        }
    }
}

/// A child's write of no bytes reads as the end of the output does. Only the end does so twice.
fn read_some(pipe: &mut NamedPipe, buffer: &mut [u8]) -> io::Result<usize> {
    match pipe.read(buffer)? {
        0 => pipe.read(buffer),
        length => Ok(length),
    }
}

/// Whether a collected read waits to be taken, or the output has ended.
fn has_input(mut pipe: &NamedPipe) -> bool {
    !pipe.read(&mut []).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

/// A process may have millions of handles.
pub fn reserve_descriptors(_tables: usize, _files: usize) -> anyhow::Result<()> {
    Ok(())
}
