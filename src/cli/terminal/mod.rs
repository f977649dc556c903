//! Terminal output. Results go to stdout and everything else to stderr. A closed pipe is not an error.

mod builds;
mod line;
mod progress;
mod screen;
mod status;

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

pub use builds::{BuildProgress, step_text};
pub use progress::Progress;
pub use status::introduction;

use crate::platform::takes_escape_codes;

static HAS_LOST_OUTPUT: AtomicBool = AtomicBool::new(false);

pub fn print(text: &(impl AsRef<[u8]> + ?Sized)) {
    let mut stdout = io::stdout().lock();
    check_output(stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()));
}

/// Reports the first write to stdout that fails. The command goes on, since a run's games are worth more.
pub fn check_output(written: io::Result<()>) {
    if let Some(cause) = written.err().filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe)
        && !HAS_LOST_OUTPUT.swap(true, Ordering::Relaxed)
    {
        error(&format!("cannot write to stdout: {cause}"));
    }
}

pub fn has_lost_output() -> bool {
    HAS_LOST_OUTPUT.load(Ordering::Relaxed)
}

pub fn note(text: &str) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn warning(text: &str) {
    note(&format!("{} {text}", Colour::Yellow.paint("warning:", &io::stderr())));
}

pub fn error(text: &str) {
    note(&format!("{} {text}", Colour::Red.paint("error:", &io::stderr())));
}

/// Each colour's value is its ANSI code.
#[derive(Clone, Copy)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
    Blue = 34,
}

impl Colour {
    /// Leaves the text plain unless `stream` is a terminal that wants colour.
    pub fn paint(self, text: &str, stream: &impl IsTerminal) -> String {
        let is_wanted = is_interactive(stream) && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        if is_wanted { format!("\x1b[1;{}m{text}\x1b[0m", self as u8) } else { text.to_owned() }
    }
}

fn is_interactive(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && takes_escape_codes()
}
