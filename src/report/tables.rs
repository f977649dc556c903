//! The CSV files.

use std::borrow::Cow;

use anyhow::Result;

use super::EngineSummary;
use crate::chess::GameResult;
use crate::journal::GameTermination;
use crate::stats::Crosstable;
use crate::tuner::{Generation, Parameter};

/// A row of `games.csv`.
pub struct GameRow<'a> {
    pub game: u64,
    pub pair: u64,
    pub white: &'a str,
    pub black: &'a str,
    pub result: GameResult,
    pub termination: GameTermination,
    pub plies: u32,
    pub opening: &'a str,
    pub worker: &'a str,
    /// Stages are counted from 1 here.
    pub stage: usize,
}

pub(super) fn writer(out: &mut Vec<u8>) -> csv::Writer<&mut Vec<u8>> {
    csv::WriterBuilder::new().has_headers(false).buffer_capacity(256).from_writer(out)
}

pub fn write_games_header(out: &mut Vec<u8>) -> Result<()> {
    let header = ["game", "pair", "white", "black", "result", "termination", "plies", "opening", "worker", "stage"];
    Ok(writer(out).write_record(header)?)
}

pub fn write_game_row(row: &GameRow, out: &mut Vec<u8>) -> Result<()> {
    let &GameRow { game, pair, white, black, result, termination, plies, opening, worker, stage } = row;
    let (white, black, opening, worker) = (as_text(white), as_text(black), as_text(opening), as_text(worker));
    Ok(writer(out).serialize((game, pair, white, black, result, termination, plies, opening, worker, stage))?)
}

pub fn standings(engines: &[EngineSummary]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    let mut table = writer(&mut out);
    table.write_record([
        "name",
        "games",
        "wins",
        "draws",
        "losses",
        "points",
        "elo",
        "elo_error",
        "faults",
        "mean_depth",
    ])?;
    for it in engines {
        let points = it.wins as f64 + it.draws as f64 / 2.0;
        let (elo, error, depth) = (rounded(it.elo), rounded(it.elo_error), rounded(it.mean_depth));
        table.serialize((
            as_text(&it.name),
            it.games,
            it.wins,
            it.draws,
            it.losses,
            points,
            elo,
            error,
            it.faults,
            depth,
        ))?;
    }
    drop(table);
    Ok(out)
}

/// The points of each row's engine against each column's. A cell such as `3-2-1` would turn into a date.
pub fn crosstable(engines: &[EngineSummary], results: &Crosstable) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    let mut table = writer(&mut out);
    let names: Vec<_> = engines.iter().map(|engine| as_text(&engine.name)).collect();
    table.serialize(("name", &names))?;
    for (player, name) in names.iter().enumerate() {
        let games = (0..names.len()).map(|opponent| results.tally(player, opponent).games);
        table.serialize((name, games.map(|it| (it.total() > 0).then(|| it.points())).collect::<Vec<_>>()))?;
    }
    drop(table);
    Ok(out)
}

pub fn generations(parameters: &[Parameter], generations: &[Generation]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    let mut table = writer(&mut out);
    let names: Vec<_> = parameters.iter().map(|parameter| as_text(&parameter.name)).collect();
    table.serialize((["generation", "games", "restarts", "remaining_elo"], names))?;
    for it in generations {
        table.serialize((it.number, 2 * it.pairs, it.restarts, rounded(it.remaining_elo), &it.champion))?;
    }
    drop(table);
    Ok(out)
}

fn rounded(value: Option<f64>) -> Option<f64> {
    value.map(|value| (value * 1000.0).round() / 1000.0 + 0.0)
}

/// A spreadsheet would evaluate a cell that starts like a formula. An apostrophe before it keeps it text.
pub(super) fn as_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
