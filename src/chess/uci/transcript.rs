//! Records one game's traffic with an engine at little cost, as evidence in case the game ends in a fault.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Only this many bytes from the end of each reply are kept.
const MAX_REPLY_BYTES: usize = 1024;
/// Once the text has grown this long, replies are no longer kept. Commands always are.
const MAX_TEXT_BYTES: usize = 256 * 1024;
/// In the evidence, earlier searches are left out beyond this size, which only games of 900 plies or so reach.
const MAX_SCRIPT_BYTES: usize = 1 << 20;

/// What is saved after a fault, so that the engine's author can reproduce it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    /// The commands alone, to be piped into the engine.
    pub script: String,
    /// The commands, each after `> `, and the replies, each after `< `.
    pub dialogue: String,
    pub stderr: String,
    /// How the process ended, if it did.
    pub exit: Option<String>,
}

#[derive(Default)]
pub struct Transcript {
    entries: Vec<Entry>,
    text: Vec<u8>,
    /// The latest `position` command. Within a game the earlier ones are its prefixes, so their lengths suffice.
    position: Vec<u8>,
}

enum Entry {
    Sent(Range<usize>),
    Position(usize),
    Received(Range<usize>),
}

impl Transcript {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.text.clear();
        self.position.clear();
    }

    pub fn sent(&mut self, commands: &[u8]) {
        let range = self.store(commands);
        self.entries.push(Entry::Sent(range));
    }

    pub fn sent_position(&mut self, command: &[u8]) {
        match command.strip_prefix(self.position.as_slice()) {
            Some(new_moves) => {
                self.position.extend_from_slice(new_moves);
                self.entries.push(Entry::Position(command.len()));
            }
            None => self.sent(command),
        }
    }

    pub fn received(&mut self, lines: &[u8]) {
        if self.text.len() < MAX_TEXT_BYTES {
            let range = self.store(tail(lines, MAX_REPLY_BYTES));
            self.entries.push(Entry::Received(range));
        }
    }

    fn store(&mut self, bytes: &[u8]) -> Range<usize> {
        self.text.extend_from_slice(bytes);
        self.text.len() - bytes.len()..self.text.len()
    }

    /// Renders the record, with the `setup` commands before it and the unrecorded `last_output` after it.
    pub fn evidence(&self, setup: &str, last_output: &[u8]) -> Evidence {
        let mut size = 0;
        let fitting = self.entries.iter().rev().take_while(|entry| {
            size += self.bytes(entry).len();
            size < MAX_SCRIPT_BYTES
        });
        let recent = &self.entries[self.entries.len() - fitting.count()..];
        let mut evidence = Evidence::default();
        evidence.add(true, setup.as_bytes());
        recent.iter().for_each(|entry| evidence.add(!matches!(entry, Entry::Received(_)), self.bytes(entry)));
        evidence.add(false, tail(last_output, 8 * MAX_REPLY_BYTES));
        evidence
    }

    fn bytes(&self, entry: &Entry) -> &[u8] {
        match entry {
            Entry::Sent(range) | Entry::Received(range) => &self.text[range.clone()],
            Entry::Position(length) => &self.position[..*length],
        }
    }
}

impl Evidence {
    fn add(&mut self, is_command: bool, lines: &[u8]) {
        for line in String::from_utf8_lossy(lines).lines() {
            self.dialogue.extend([if is_command { "> " } else { "< " }, line, "\n"]);
            if is_command {
                self.script.extend([line, "\n"]);
            }
        }
    }

    /// The last few lines of the engine's stdout and stderr, indented, to end an error message with.
    pub fn output_tail(&self) -> String {
        let output: Vec<_> = self.dialogue.lines().rev().map_while(|line| line.strip_prefix("< ")).take(6).collect();
        let errors: Vec<_> = self.stderr.lines().rev().take(6).collect();
        let lines = output.iter().rev().chain(errors.iter().rev());
        lines.map(|line| format!("\n    {:.200}", line.replace(char::is_control, " "))).collect()
    }
}

/// At most `length` bytes from the end, in whole lines where there are any.
fn tail(lines: &[u8], length: usize) -> &[u8] {
    let end = &lines[lines.len().saturating_sub(length)..];
    match memchr::memchr(b'\n', end) {
        Some(at) if end.len() < lines.len() && at + 1 < end.len() => &end[at + 1..],
        _ => end,
    }
}
