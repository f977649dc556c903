//! The flags that take several values.

use std::env;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::bytes::RegexBuilder;

use super::engine::EngineRequest;
use super::flag::{Flag, KeyValue, set};
use super::request::{LogLevel, MatchRequest, OutputFile, SaveRequest, Tool};
use crate::chess::book::{BookFormat, BookOrder, BookSource};
use crate::chess::{DrawRule, ResignRule};
use crate::platform::{CoreSet, has_folder, usable_cores};
use crate::report::Notation;
use crate::stats::{Model, Sprt};

/// The optional fields of a PGN comment, each with its key and its label, in the order in which they are written.
pub const COMMENT_FIELDS: [(&str, &str); 8] = [
    ("timeleft", "tl"),
    ("latency", "latency"),
    ("nodes", "n"),
    ("seldepth", "sd"),
    ("nps", "nps"),
    ("hashfull", "hashfull"),
    ("tbhits", "tbhits"),
    ("pv", "pv"),
];

pub fn quick(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    let (mut commands, mut book) = (Vec::<String>::new(), None::<PathBuf>);
    flag.read_keys(|value| {
        match value.key {
            "cmd" => commands.push(value.non_empty()?),
            "book" => book = Some(path::absolute(value.text)?),
            _ => return Err(value.unknown()),
        }
        Ok(())
    })?;
    ensure!(commands.len() == 2 && book.is_some(), "it needs cmd= twice, and book=");
    for (command, number) in commands.iter().zip(1..) {
        let name = if commands[0] == commands[1] { format!("{command}{number}") } else { command.clone() };
        let engine = request.engines.push_mut(EngineRequest::default());
        for (key, text) in [("cmd", command.as_str()), ("name", &name), ("tc", "10+0.1")] {
            engine.set(KeyValue { key, text }, request.tool)?;
        }
    }
    request.book = Some(BookSource { path: book, order: BookOrder::Random, ..BookSource::default() });
    (request.schedule.rounds, request.schedule.games) = (Some(25_000), Some(2));
    request.adjudication.draw = Some(DrawRule { from_move: 30, moves: 8, centipawns: 8 });
    request.execution.concurrency = Some((usable_cores() as i32 - 2).max(1));
    request.execution.recovers = true;
    request.reporting.format = Tool::Cutechess;
    Ok(())
}

pub fn sprt(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    let mut model = if request.tool == Tool::Fastchess { Model::Normalized } else { Model::Logistic };
    let (mut elo0, mut elo1, mut alpha, mut beta) = (0.0, 0.0, Sprt::DEFAULT_ERROR_RATE, Sprt::DEFAULT_ERROR_RATE);
    flag.read_keys(|value| match value.key {
        "elo0" => set(&mut elo0, value.number()?),
        "elo1" => set(&mut elo1, value.number()?),
        "alpha" => set(&mut alpha, value.number()?),
        "beta" => set(&mut beta, value.number()?),
        "model" => set(&mut model, value.text.parse()?),
        _ => Err(value.unknown()),
    })?;
    if request.tool == Tool::Cutechess && elo0 == elo1 {
        request.notices.push("-sprt has no effect: with equal bounds it can never decide.");
        return set(&mut request.sprt, None);
    }
    request.sprt = Some(Sprt::new(elo0, elo1, alpha, beta, model)?);
    Ok(())
}

pub fn openings(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    let formats = [("epd", BookFormat::Epd), ("pgn", BookFormat::Pgn)];
    let orders = [("sequential", BookOrder::Sequential), ("random", BookOrder::Random)];
    let policies = [("default", false), ("round", true), ("encounter", true)];
    let book = request.book.get_or_insert(BookSource { order: BookOrder::Sequential, ..BookSource::default() });
    flag.read_keys(|value| match value.key {
        "file" => set(&mut book.path, Some(path::absolute(value.text)?)),
        "format" => set(&mut book.format, Some(value.choice(&formats)?)),
        "order" => set(&mut book.order, value.choice(&orders)?),
        "plies" => set(&mut book.plies, value.number::<i64>()?.try_into().ok()),
        "start" => set(&mut book.start, value.positive()?.into()),
        "policy" => set(&mut request.schedule.one_opening_a_round, value.choice(&policies)?),
        _ => Err(value.unknown()),
    })?;
    ensure!(book.path.is_some(), "it needs file=");
    Ok(())
}

pub fn draw(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    let rule = request.adjudication.draw.get_or_insert(DrawRule { from_move: 0, moves: 1, centipawns: 0 });
    flag.read_keys(|value| match value.key {
        "movenumber" => set(&mut rule.from_move, value.number()?),
        "movecount" => set(&mut rule.moves, value.number()?),
        "score" => set(&mut rule.centipawns, value.number()?),
        _ => Err(value.unknown()),
    })
}

pub fn resign(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    let rule = request.adjudication.resign.get_or_insert(ResignRule { moves: 1, centipawns: 0, two_sided: false });
    flag.read_keys(|value| match value.key {
        "movecount" if request.tool == Tool::Cutechess => set(&mut rule.moves, value.number()?),
        "movecount" => set(&mut rule.moves, value.positive()?),
        "score" => set(&mut rule.centipawns, value.number()?),
        "twosided" => set(&mut rule.two_sided, value.boolean()?),
        _ => Err(value.unknown()),
    })?;
    // For cutechess-cli, a count of 0 turns the rule off.
    request.adjudication.resign.take_if(|rule| rule.moves == 0);
    Ok(())
}

pub fn tablebases(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    let list: &str = flag.value()?.non_empty()?;
    request.tablebase.folders = env::split_paths(list).filter_map(|folder| path::absolute(folder).ok()).collect();
    Ok(())
}

pub fn affinity(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(usize::from(first.parse::<u16>().ok()?)..=last.parse::<u16>().ok()?.into()).filter(|it| !it.is_empty())
    };
    let cpus = |list: &str| {
        let ranges: Option<Vec<_>> = list.split(',').map(range).collect();
        let cpus = ranges.and_then(|ranges| CoreSet::of(ranges.into_iter().flatten().collect()));
        cpus.with_context(|| format!("`{list}` is not a list of CPUs such as 0,2,4-7"))
    };
    request.execution.affinity = true;
    request.execution.cpus = flag.optional_value()?.map(|value| cpus(value.text)).transpose()?;
    Ok(())
}

pub fn log(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    use LogLevel::{Error, Info, Warning};
    let levels = [("trace", Info), ("info", Info), ("warn", Warning), ("err", Error), ("fatal", Error)];
    let log = &mut request.log;
    flag.read_keys(|value| {
        match value.key {
            "level" => log.level = value.choice(&levels)?,
            "engine" => log.has_traffic = value.boolean()?,
            // `false` only permits buffering, and the log is never buffered.
            "realtime" => _ = value.boolean()?,
            "compress" => ensure!(!value.boolean()?, "a compressed log is not supported"),
            _ => log.file.set(value)?,
        }
        Ok(())
    })?;
    request.notices.extend(log.file.path.is_none().then_some("-log has no effect without file=."));
    Ok(())
}

pub fn pgn(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    let notations = [("san", Notation::Standard), ("lan", Notation::Long), ("uci", Notation::Uci)];
    let (file, flag) = OutputFile::from_first_value(flag);
    let pgn = &mut request.pgn;
    let file = pgn.file.insert(file);
    (pgn.fields, pgn.line_patterns) = Default::default();
    flag.read_keys(|value| {
        match value.key {
            "notation" => pgn.notation = value.choice(&notations)?,
            "min" => pgn.is_minimal = value.text.is_empty() || value.boolean()?,
            // `fi` asks for finished games only, and no others are ever written.
            "fi" => {}
            "match_line" => pgn.line_patterns.push(RegexBuilder::new(value.text).unicode(false).build()?),
            key if COMMENT_FIELDS.iter().any(|&(field, _)| field == key) => {
                pgn.fields.retain(|field| field != key);
                pgn.fields.extend(value.boolean()?.then(|| key.to_owned()));
            }
            _ => file.set(value)?,
        }
        Ok(())
    })
}

pub fn epd(request: &mut MatchRequest, flag: &Flag) -> Result<()> {
    let (file, flag) = OutputFile::from_first_value(flag);
    let file = request.epd.insert(file);
    flag.read_keys(|value| file.set(value))
}

pub fn config(saving: &mut SaveRequest, flag: &Flag) -> Result<()> {
    flag.read_keys(|value| match value.key {
        "file" => set(&mut saving.source, Some(value.non_empty()?)),
        "outname" => set(&mut saving.target, Some(value.non_empty()?)),
        "discard" => set(&mut saving.discards_source, value.boolean()?),
        "stats" => set(&mut saving.discards_results, !value.boolean()?),
        _ => Err(value.unknown()),
    })
}

impl OutputFile {
    /// cutechess-cli gives the path without a key, and a path may well hold an `=` after a folder or a dot.
    /// Returns the rest of the flag too.
    fn from_first_value(flag: &Flag) -> (Self, Flag) {
        let mut rest = flag.clone();
        let is_path = |word: &String| word.split_once('=').is_none_or(|(key, _)| has_folder(key) || key.contains('.'));
        let path = flag.values.first().is_some_and(is_path).then(|| rest.values.remove(0).into());
        (Self { path, overwrites: false }, rest)
    }

    fn set(&mut self, value: KeyValue) -> Result<()> {
        match value.key {
            "file" => set(&mut self.path, Some(value.non_empty()?)),
            "append" => set(&mut self.overwrites, !value.boolean()?),
            _ => Err(value.unknown()),
        }
    }
}
