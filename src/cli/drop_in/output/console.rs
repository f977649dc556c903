//! The terminal and the log file.
//!
//! Callers take a blank line for the end of the output, and count each lower-case `disconnect`, `stall`, `on time` and
//! `timeout` as an incident, so no message of ours has either.

use std::cell::Cell;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, IsTerminal, Write as _};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::files;
use crate::chess::uci::{Direction, Traffic, TrafficHook};
use crate::cli::drop_in::grammar::{Level, Request, Tool};
use crate::cli::terminal;
use crate::run::open_traffic_log;

pub struct Console {
    tool: Tool,
    log: Option<(File, Level)>,
    is_strict: bool,
    has_warned: Cell<bool>,
}

impl Console {
    pub fn new(tool: Tool) -> Self {
        Self { tool, log: None, is_strict: false, has_warned: Cell::new(false) }
    }

    pub fn configure(&mut self, Request { log, reporting, .. }: &Request) -> Result<()> {
        self.is_strict = reporting.is_strict;
        if let Some(path) = &log.file.path {
            self.log = Some((files::open(path, log.file.overwrites)?, log.level));
        }
        Ok(())
    }

    /// `lines` end with a newline, and appear together.
    pub fn say(&self, lines: &str) {
        terminal::print(lines);
        self.log(Level::Info, lines);
    }

    /// A warning that `-strict` lets pass.
    pub fn advise(&self, text: &str) {
        self.complain(Level::Warning, &format!("Warning: {}\n", ascii(text)));
    }

    pub fn warn(&self, text: &str) {
        self.has_warned.set(true);
        let prefix = if self.tool == Tool::Fastchess { "Warning;" } else { "Warning:" };
        self.complain(Level::Warning, &format!("{prefix} {}\n", ascii(text)));
    }

    pub fn error(&self, text: &str) {
        let text = format!("Error: {}", ascii(text));
        self.complain(Level::Error, &format!("{text}\n"));
        // A tuner that swallows our stdout would otherwise leave its user guessing.
        if self.tool == Tool::Fastchess && !io::stdout().is_terminal() && io::stderr().is_terminal() {
            terminal::note(&text);
        }
    }

    pub fn check_strictness(&self) -> Result<()> {
        ensure!(!(self.is_strict && self.has_warned.get()), "there was a warning, and -strict allows none");
        Ok(())
    }

    fn complain(&self, level: Level, lines: &str) {
        match self.tool {
            Tool::Fastchess => terminal::print(lines),
            Tool::Cutechess => terminal::note(lines.trim_end()),
        }
        self.log(level, lines);
    }

    pub fn log(&self, level: Level, lines: &str) {
        if let Some((file, _)) = self.log.as_ref().filter(|(_, least)| level >= *least) {
            let time = jiff::Timestamp::now().strftime("%H:%M:%S%.6f").to_string();
            let text: String = lines.lines().flat_map(|line| ["[", &time, "] ", line, "\n"]).collect();
            // A log that cannot be written is no reason to lose a game.
            let _ = (&*file).write_all(text.as_bytes());
        }
    }

    /// What sees the engines' traffic, for `-log engine=true` and `-debug`.
    pub fn hook(&self, Request { log, reporting, .. }: &Request) -> Result<Option<TrafficHook>> {
        let logged = log.file.path.as_deref().filter(|_| log.has_traffic).map(open_traffic_log).transpose()?;
        if !reporting.shows_traffic {
            return Ok(logged);
        }
        let began = Instant::now();
        Ok(Some(Arc::new(move |traffic: &Traffic| {
            logged.iter().for_each(|log| log(traffic));
            let millis = traffic.time.saturating_duration_since(began).as_millis();
            let arrow = if traffic.direction == Direction::ToEngine { '>' } else { '<' };
            let mut text = String::new();
            for line in String::from_utf8_lossy(traffic.lines).lines() {
                let _ = writeln!(text, "{millis} {arrow}{}({}): {}", traffic.engine, traffic.table, ascii(line));
            }
            terminal::print(&text);
        })))
    }
}

/// Some callers fail on any other byte, and engines can send anything.
fn ascii(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            ' '..='~' | '\n' | '\t' => escaped.push(character),
            '±' => escaped.push_str("+/-"),
            _ => escaped.extend(character.escape_default()),
        }
    }
    escaped
}
