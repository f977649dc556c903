//! Talking to the user. Results go to stdout and all else to stderr, and a closed pipe is nobody's error.

mod progress;
mod status;

use std::env;
use std::io::{self, IsTerminal, Write};

pub use progress::Progress;
pub use status::introduction;

pub fn print(text: &str) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
}

pub fn note(text: &str) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn warning(text: &str) {
    note(&format!("{} {text}", coloured("warning:", YELLOW)));
}

pub fn error(text: &str) {
    note(&format!("{} {text}", coloured("error:", RED)));
}

const RED: u8 = 31;
const YELLOW: u8 = 33;

fn is_interactive() -> bool {
    io::stderr().is_terminal() && env::var_os("TERM").is_some_and(|kind| kind != "dumb")
}

fn coloured(text: &str, colour: u8) -> String {
    let is_wanted = is_interactive() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if is_wanted { format!("\x1b[1;{colour}m{text}\x1b[0m") } else { text.to_owned() }
}
