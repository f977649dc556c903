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
    reader: Option<ReaderThread>,
}

/// A thread that reads one line for each request.
struct ReaderThread {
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
        match self.reader.as_mut().filter(|reader| reader.reading) {
            Some(reader) => {
                reader.reading = false;
                reader.lines.recv().unwrap_or_else(|_| "quit".into())
            }
            None => read_line(),
        }
    }

    /// A new line, if one has come.
    pub fn poll(&mut self) -> Option<String> {
        if self.reader.is_none() {
            self.reader = ReaderThread::start().ok();
        }
        let reader = self.reader.as_mut()?;
        if !reader.reading {
            reader.reading = reader.requests.send(()).is_ok();
        }
        reader.lines.try_recv().ok().inspect(|_| reader.reading = false)
    }
}

impl ReaderThread {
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
