//! The flags that take several values.

use std::env;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use regex::bytes::RegexBuilder;

use super::engine::EngineRequest;
use super::flag::{Flag, Value};
use super::request::{Level, OutputFile, Request, Saving, Tool};
use crate::chess::book::{BookFormat, BookOrder, BookSource};
use crate::chess::{DrawRule, ResignRule};
use crate::platform::{CoreSet, usable_cores};
use crate::report::Notation;
use crate::stats::{Model, Sprt};

/// What a PGN comment can gain: each field's key and its label, in the order in which they are written.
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

/// The value of a flag that has only this key.
pub fn sole<'a>(flag: &'a Flag, key: &str) -> Result<Value<'a>> {
    let value = Value::of(flag.value()?.text);
    if value.key == key { Ok(value) } else { Err(value.unknown()) }
}

pub fn quick(request: &mut Request, flag: &Flag) -> Result<()> {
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
            engine.set(Value { key, text })?;
        }
    }
    request.book = Some(BookSource { path: book, order: BookOrder::Random, ..BookSource::default() });
    (request.rounds.rounds, request.rounds.games) = (Some(25_000), Some(2));
    request.adjudication.draw = Some(DrawRule { from_move: 30, moves: 8, centipawns: 8 });
    request.machine.concurrency = Some((usable_cores() as i32 - 2).max(1));
    request.machine.recovers = true;
    request.reporting.format = Tool::Cutechess;
    Ok(())
}

pub fn sprt(request: &mut Request, flag: &Flag) -> Result<()> {
    let mut model = if request.tool == Tool::Fastchess { Model::Normalized } else { Model::Logistic };
    let (mut elo0, mut elo1, mut alpha, mut beta) = (0.0, 0.0, Sprt::DEFAULT_ERROR_RATE, Sprt::DEFAULT_ERROR_RATE);
    flag.read_keys(|value| {
        match value.key {
            "elo0" => elo0 = value.number()?,
            "elo1" => elo1 = value.number()?,
            "alpha" => alpha = value.number()?,
            "beta" => beta = value.number()?,
            "model" => model = value.text.parse()?,
            _ => return Err(value.unknown()),
        }
        Ok(())
    })?;
    request.sprt = Some(Sprt::new(elo0, elo1, alpha, beta, model)?);
    Ok(())
}

pub fn openings(request: &mut Request, flag: &Flag) -> Result<()> {
    let book = request.book.get_or_insert(BookSource { order: BookOrder::Sequential, ..BookSource::default() });
    flag.read_keys(|value| {
        match value.key {
            "file" => book.path = Some(path::absolute(value.text)?),
            "format" => book.format = Some(value.choice(&[("epd", BookFormat::Epd), ("pgn", BookFormat::Pgn)])?),
            "order" => {
                book.order = value.choice(&[("sequential", BookOrder::Sequential), ("random", BookOrder::Random)])?
            }
            "plies" => book.plies = value.number::<i64>()?.try_into().ok(),
            "start" => book.start = value.positive()?.into(),
            "policy" => request.rounds.one_opening_a_round = value.choice(&[("default", false), ("round", true)])?,
            _ => return Err(value.unknown()),
        }
        Ok(())
    })?;
    ensure!(book.path.is_some(), "it needs file=");
    Ok(())
}

pub fn draw(request: &mut Request, flag: &Flag) -> Result<()> {
    let rule = request.adjudication.draw.get_or_insert(DrawRule { from_move: 0, moves: 1, centipawns: 0 });
    flag.read_keys(|value| {
        match value.key {
            "movenumber" => rule.from_move = value.number()?,
            "movecount" => rule.moves = value.number()?,
            "score" => rule.centipawns = value.number()?,
            _ => return Err(value.unknown()),
        }
        Ok(())
    })
}

pub fn resign(request: &mut Request, flag: &Flag) -> Result<()> {
    let rule = request.adjudication.resign.get_or_insert(ResignRule { moves: 1, centipawns: 0, two_sided: false });
    flag.read_keys(|value| {
        match value.key {
            "movecount" => rule.moves = value.positive()?,
            "score" => rule.centipawns = value.number()?,
            "twosided" => rule.two_sided = value.truth()?,
            _ => return Err(value.unknown()),
        }
        Ok(())
    })
}

pub fn tablebases(request: &mut Request, flag: &Flag) -> Result<()> {
    let list: &str = flag.value()?.non_empty()?;
    request.tablebase.folders = env::split_paths(list).filter_map(|folder| path::absolute(folder).ok()).collect();
    Ok(())
}

pub fn affinity(request: &mut Request, flag: &Flag) -> Result<()> {
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(usize::from(first.parse::<u16>().ok()?)..=last.parse::<u16>().ok()?.into()).filter(|it| !it.is_empty())
    };
    let cpus = |list: &str| {
        let ranges: Option<Vec<_>> = list.split(',').map(range).collect();
        let cpus = ranges.and_then(|ranges| CoreSet::of(ranges.into_iter().flatten().collect()));
        cpus.with_context(|| format!("`{list}` is not a list of CPUs such as 0,2,4-7"))
    };
    request.machine.affinity = true;
    request.machine.cpus = flag.optional_value()?.map(|value| cpus(value.text)).transpose()?;
    Ok(())
}

pub fn log(request: &mut Request, flag: &Flag) -> Result<()> {
    use Level::{Error, Info, Warning};
    let levels = [("trace", Info), ("info", Info), ("warn", Warning), ("err", Error), ("fatal", Error)];
    let log = &mut request.log;
    flag.read_keys(|value| {
        match value.key {
            "level" => log.level = value.choice(&levels)?,
            "engine" => log.has_traffic = value.truth()?,
            // `false` permits a delay, of which we have no need.
            "realtime" => _ = value.truth()?,
            "compress" => ensure!(!value.truth()?, "a compressed log is not supported"),
            _ => log.file.set(value)?,
        }
        Ok(())
    })?;
    ensure!(log.file.path.is_some(), "it needs file=");
    Ok(())
}

pub fn pgn(request: &mut Request, flag: &Flag) -> Result<()> {
    let notations = [("san", Notation::Standard), ("lan", Notation::Long), ("uci", Notation::Uci)];
    let (file, flag) = OutputFile::named_first_in(flag);
    let pgn = &mut request.pgn;
    let file = pgn.file.insert(file);
    (pgn.fields, pgn.line_patterns) = Default::default();
    flag.read_keys(|value| {
        match value.key {
            "notation" => pgn.notation = value.choice(&notations)?,
            "min" => pgn.is_minimal = value.text.is_empty() || value.truth()?,
            // It asks for finished games only, and no others are ever written.
            "fi" => {}
            "match_line" => pgn.line_patterns.push(RegexBuilder::new(value.text).unicode(false).build()?),
            key if COMMENT_FIELDS.iter().any(|&(field, _)| field == key) => {
                pgn.fields.retain(|field| field != key);
                pgn.fields.extend(value.truth()?.then(|| key.to_owned()));
            }
            _ => file.set(value)?,
        }
        Ok(())
    })
}

pub fn epd(request: &mut Request, flag: &Flag) -> Result<()> {
    let (file, flag) = OutputFile::named_first_in(flag);
    let file = request.epd.insert(file);
    flag.read_keys(|value| file.set(value))
}

pub fn config(saving: &mut Saving, flag: &Flag) -> Result<()> {
    flag.read_keys(|value| {
        match value.key {
            "file" => saving.source = Some(value.non_empty()?),
            "outname" => saving.target = Some(value.non_empty()?),
            "discard" => saving.discards_source = value.truth()?,
            "stats" => saving.discards_results = !value.truth()?,
            _ => return Err(value.unknown()),
        }
        Ok(())
    })
}

impl OutputFile {
    /// cutechess-cli gives the path without a key, and a path may well hold an `=` after a folder or a dot.
    /// Returns the rest of the flag too.
    fn named_first_in(flag: &Flag) -> (Self, Flag) {
        let mut rest = flag.clone();
        let is_path = |word: &String| word.split_once('=').is_none_or(|(key, _)| key.contains(['/', '.']));
        let path = flag.values.first().is_some_and(is_path).then(|| rest.values.remove(0).into());
        (Self { path, overwrites: false }, rest)
    }

    fn set(&mut self, value: Value) -> Result<()> {
        match value.key {
            "file" => self.path = Some(value.non_empty()?),
            "append" => self.overwrites = !value.truth()?,
            _ => bail!(value.unknown()),
        }
        Ok(())
    }
}
