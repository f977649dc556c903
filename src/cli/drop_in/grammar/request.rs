//! What a command line asks for, before any engine or book has been looked at.

use std::path::PathBuf;

use regex::bytes::Regex;

use super::engine::EngineRequest;
use super::flag::Flag;
use crate::chess::book::BookSource;
use crate::chess::{Adjudication, Seconds, TablebaseRule};
use crate::platform::CoreSet;
use crate::report::Notation;
use crate::stats::Sprt;

/// The manager that we stand in for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Fastchess,
    Cutechess,
}

#[derive(Default)]
pub struct Request {
    /// Whose defaults hold, and whose PGN is written.
    pub tool: Tool,
    pub engines: Vec<EngineRequest>,
    /// These apply after all `-engine` flags, wherever they stand.
    pub each: Vec<Flag>,
    pub rounds: Rounds,
    pub book: Option<BookSource>,
    pub seed: Option<u64>,
    pub chess960: bool,
    pub adjudication: Adjudication,
    /// It holds only if it has folders.
    pub tablebase: TablebaseRule,
    pub sprt: Option<Sprt>,
    pub machine: Machine,
    pub reporting: Reporting,
    pub pgn: PgnRequest,
    pub epd: Option<OutputFile>,
    pub log: LogRequest,
    pub saving: Saving,
}

#[derive(Default)]
pub struct Rounds {
    pub rounds: Option<u32>,
    pub games: Option<u32>,
    /// cutechess-cli's games for each opening.
    pub repeat: Option<u32>,
    pub one_opening_a_round: bool,
    pub is_gauntlet: bool,
    pub seeds: Option<u32>,
    pub no_swap: bool,
    pub reversed: bool,
}

#[derive(Default)]
pub struct Machine {
    /// Zero and below count back from the cores.
    pub concurrency: Option<i32>,
    pub may_crowd: bool,
    pub affinity: bool,
    pub cpus: Option<CoreSet>,
    pub pause: Seconds,
    pub startup_wait: Option<Seconds>,
    pub new_game_wait: Option<Seconds>,
    pub ping_wait: Option<Seconds>,
    pub recovers: bool,
}

#[derive(Default)]
pub struct Reporting {
    /// Whose result lines are printed.
    pub format: Tool,
    pub is_trinomial: bool,
    /// Zero is never.
    pub rating_interval: u64,
    pub score_interval: u64,
    pub checks_mates: bool,
    pub one_line_warnings: bool,
    pub is_strict: bool,
    pub shows_traffic: bool,
}

#[derive(Clone, Default)]
pub struct OutputFile {
    /// By default it is named after the start of the match.
    pub path: Option<PathBuf>,
    pub overwrites: bool,
}

#[derive(Default)]
pub struct PgnRequest {
    pub file: Option<OutputFile>,
    pub notation: Notation,
    pub is_minimal: bool,
    /// The keys of the fields that comments gain, such as `nodes`.
    pub fields: Vec<String>,
    pub line_patterns: Vec<Regex>,
    pub event: Option<String>,
    pub site: Option<String>,
    pub prints_checksum: bool,
}

#[derive(Default)]
pub struct LogRequest {
    pub file: OutputFile,
    pub level: Level,
    pub has_traffic: bool,
    pub has_latency: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Info,
    #[default]
    Warning,
    Error,
}

#[derive(Default)]
pub struct Saving {
    /// The saved match to go on from.
    pub source: Option<PathBuf>,
    pub discards_source: bool,
    pub discards_results: bool,
    pub target: Option<PathBuf>,
    pub only_at_end: bool,
    /// A run's folder, as our own commands write it.
    pub folder: Option<PathBuf>,
}

impl Request {
    pub fn defaults_of(tool: Tool) -> Self {
        let rating_interval = if tool == Tool::Fastchess { 10 } else { 0 };
        let reporting = Reporting { format: tool, rating_interval, score_interval: 1, ..Reporting::default() };
        Self { tool, reporting, ..Self::default() }
    }
}
