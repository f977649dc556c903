//! Lines from stdin.
//!
//! The thread that searches also reads, so a short search costs no hand-over between threads. Only a search that
//! lasts long enough to be interrupted has a second thread wait for the next line.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

/// Far more than the moves of the longest legal game take.
const LINE_LIMIT: u64 = 1 << 20;

#[derive(Default)]
pub struct Input {
    /// Commands that came during a search, to be executed after it.
    pub postponed: VecDeque<String>,
    listener: Option<Listener>,
}

/// A thread that reads one line for each request.
struct Listener {
    requests: Sender<()>,
    lines: Receiver<String>,
    reading: bool,
}

impl Input {
    /// The next command to execute.
    pub fn next(&mut self) -> String {
        self.postponed.pop_front().unwrap_or_else(|| self.wait())
    }

    /// Waits for a new line.
    pub fn wait(&mut self) -> String {
        match self.listener.as_mut().filter(|listener| listener.reading) {
            Some(listener) => {
                listener.reading = false;
                listener.lines.recv().unwrap_or_else(|_| "quit".into())
            }
            None => read_line(),
        }
    }

    /// A new line, if one has come.
    pub fn poll(&mut self) -> Option<String> {
        if self.listener.is_none() {
            self.listener = Listener::start().ok();
        }
        let listener = self.listener.as_mut()?;
        if !listener.reading {
            listener.reading = listener.requests.send(()).is_ok();
        }
        listener.lines.try_recv().ok().inspect(|_| listener.reading = false)
    }
}

impl Listener {
    fn start() -> io::Result<Self> {
        let (requests, requested) = mpsc::channel();
        let (sender, lines) = mpsc::channel();
        thread::Builder::new().spawn(move || requested.iter().try_for_each(|()| sender.send(read_line())))?;
        Ok(Self { requests, lines, reading: false })
    }
}

/// The end of the input reads as `quit`.
fn read_line() -> String {
    let mut bytes = Vec::with_capacity(1024);
    match io::stdin().lock().take(LINE_LIMIT).read_until(b'\n', &mut bytes) {
        Ok(1..) => String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()),
        _ => "quit".into(),
    }
}
