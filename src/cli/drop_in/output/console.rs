//! The terminal and the log file.
//!
//! Callers take a blank line for the end of the output, and count each lower-case `disconnect`, `stall`, `on time` and
//! `timeout` as an incident, so no message of ours has either.

use std::cell::Cell;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::files;
use crate::chess::uci::{Direction, Traffic, TrafficHook};
use crate::cli::drop_in::grammar::{LogLevel, MatchRequest, Tool};
use crate::cli::terminal;
use crate::run::{LogFile, traffic_log};

#[derive(Default)]
pub struct Console {
    tool: Tool,
    log: Option<(Arc<LogFile>, LogLevel)>,
    is_strict: bool,
    has_warned: Cell<bool>,
}

impl Console {
    pub fn new(tool: Tool) -> Self {
        Self { tool, ..Self::default() }
    }

    pub fn configure(&mut self, MatchRequest { log, reporting, .. }: &MatchRequest) -> Result<()> {
        self.is_strict = reporting.is_strict;
        if let Some(path) = &log.file.path {
            if log.file.overwrites {
                files::make_empty(path)?;
            }
            let warn = |text: &str| terminal::note(&format!("Warning: {}", ascii(text)));
            self.log = Some((Arc::new(LogFile::open(path, warn)?), log.level));
        }
        Ok(())
    }

    /// `lines` must end with a newline. They are written in one piece.
    pub fn print(&self, lines: &str) {
        terminal::print(lines);
        self.log(LogLevel::Info, lines);
    }

    /// Prints a warning that does not fail a `-strict` match.
    pub fn notice(&self, text: &str) {
        self.print_diagnostic(LogLevel::Warning, &format!("Warning: {}\n", ascii(text)));
    }

    pub fn warn(&self, text: &str) {
        self.has_warned.set(true);
        let prefix = if self.tool == Tool::Fastchess { "Warning;" } else { "Warning:" };
        self.print_diagnostic(LogLevel::Warning, &format!("{prefix} {}\n", ascii(text)));
    }

    pub fn error(&self, text: &str) {
        let text = format!("Error: {}", ascii(text));
        self.print_diagnostic(LogLevel::Error, &format!("{text}\n"));
        // A tuner that swallows our stdout would otherwise leave its user guessing.
        if self.tool == Tool::Fastchess && !io::stdout().is_terminal() && io::stderr().is_terminal() {
            terminal::note(&text);
        }
    }

    pub fn check_strictness(&self) -> Result<()> {
        ensure!(!(self.is_strict && self.has_warned.get()), "there was a warning, and -strict allows none");
        Ok(())
    }

    fn print_diagnostic(&self, level: LogLevel, lines: &str) {
        match self.tool {
            Tool::Fastchess => terminal::print(lines),
            Tool::Cutechess => terminal::note(lines.trim_end()),
        }
        self.log(level, lines);
    }

    pub fn log(&self, level: LogLevel, lines: &str) {
        if let Some((file, _)) = self.log.as_ref().filter(|(_, threshold)| level >= *threshold) {
            let (hour, minute, second, micros) = time::UtcDateTime::now().as_hms_micro();
            let time = format!("{hour:02}:{minute:02}:{second:02}.{micros:06}");
            let text: String = lines.lines().flat_map(|line| ["[", &time, "] ", line, "\n"]).collect();
            file.append(&text);
        }
    }

    /// Returns the hook that sees the engines' traffic, for `-log engine=true` and `-debug`.
    pub fn traffic_hook(&self, MatchRequest { log, reporting, .. }: &MatchRequest) -> Option<TrafficHook> {
        let logged = self.log.as_ref().filter(|_| log.has_traffic).map(|(file, _)| traffic_log(file.clone()));
        if !reporting.shows_traffic {
            return logged;
        }
        let began = Instant::now();
        Some(Arc::new(move |traffic: &Traffic| {
            logged.iter().for_each(|log| log(traffic));
            let millis = traffic.time.saturating_duration_since(began).as_millis();
            let arrow = if traffic.direction == Direction::ToEngine { '>' } else { '<' };
            let prefix = format!("{millis} {arrow}{}({})", traffic.engine, traffic.table);
            let lines = String::from_utf8_lossy(traffic.lines);
            terminal::print(&lines.lines().map(|line| format!("{prefix}: {}\n", ascii(line))).collect::<String>());
        }))
    }
}

/// Escapes all but printable ASCII. Some callers fail on any other byte, and engines can send anything.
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
