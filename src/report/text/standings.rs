//! The tables of a match or a test. They are cut to what a person can read.

use super::{columns, fault_kinds, rest_note};
use crate::report::{EngineSummary, GauntletSummary, StageSummary};
use crate::stats::{Bound, Crosstable, Wdl, decimal_text, percent_text};

const MAX_ROWS: usize = 40;
const MAX_CROSSTABLE_ENGINES: usize = 16;
const RESULT_HEADINGS: [&str; 5] = ["Games", "Wins", "Draws", "Losses", "Score"];

/// Returns the engines' indices in the order in which they are listed: a round-robin's best first, others as given.
pub fn listing_order(stage: &StageSummary) -> Vec<usize> {
    let engines = &stage.engines;
    let is_comparable =
        engines.iter().all(|it| it.rating.group.is_some() && it.rating.group == engines[0].rating.group);
    let strength = |engine: &EngineSummary| match (engine.rating.bound, engine.elo) {
        (Some(Bound::Above(elo) | Bound::Below(elo)), _) | (None, Some(elo)) if is_comparable => elo,
        _ => engine.results.score().unwrap_or(-1.0),
    };
    let mut order: Vec<usize> = (0..engines.len()).collect();
    if stage.is_ranked() {
        order.sort_by(|&one, &other| strength(&engines[other]).total_cmp(&strength(&engines[one])));
    }
    order
}

pub fn score(results: Wdl) -> String {
    percent_text(results.score())
}

pub fn depth(engine: &EngineSummary) -> String {
    engine.mean_depth.map_or("n/a".to_owned(), |depth| format!("{depth:.1}"))
}

/// The rows have no Elo, since the difference would stand in both and look twice as large.
pub fn of_two(engines: &[EngineSummary]) -> String {
    let mut rows = vec![headings(&[&["Engine"], &RESULT_HEADINGS, last_headings(engines)])];
    rows.extend(engines.iter().map(|it| [vec![it.name.clone()], result_cells(it.results), last_cells(it)].concat()));
    columns("<", &rows)
}

pub fn of_gauntlet(stage: &StageSummary) -> String {
    let opponents = |gauntlet: &GauntletSummary| {
        let mut rows = vec![headings(&[&[&format!("{} against", gauntlet.name), "Elo"], &RESULT_HEADINGS])];
        let shown = gauntlet.rows(MAX_ROWS);
        rows.extend(shown.map(|it| [vec![it.name.clone(), it.estimate.elo_text()], result_cells(it.results)].concat()));
        columns("<", &rows) + &rest_line(MAX_ROWS, gauntlet.opponents.len(), "summary.json") + "\n"
    };
    let mut rows = vec![headings(&[&["Engine"], last_headings(&stage.engines)])];
    rows.extend(stage.engines.iter().take(MAX_ROWS).map(|it| [vec![it.name.clone()], last_cells(it)].concat()));
    let searches = columns("<", &rows) + &rest_line(MAX_ROWS, stage.engines.len(), "standings.csv");
    stage.gauntlet.iter().map(opponents).collect::<String>() + &searches
}

pub fn of_round_robin(stage: &StageSummary, table: &Crosstable) -> String {
    let order = listing_order(stage);
    let mut rows = vec![headings(&[&["#", "Engine", "Elo"], &RESULT_HEADINGS, last_headings(&stage.engines)])];
    for (engine, rank) in order.iter().map(|&index| &stage.engines[index]).zip(1..=MAX_ROWS) {
        let rating = vec![format!("{rank}"), engine.name.clone(), engine.rating.elo_text()];
        rows.push([rating, result_cells(engine.results), last_cells(engine)].concat());
    }
    let crosstable = match order.len() {
        ..=MAX_CROSSTABLE_ENGINES => crosstable(&stage.engines, &order, table),
        _ => "The crosstable is in crosstable.csv.\n".to_owned(),
    };
    format!("{}{}\n{crosstable}", columns("><", &rows), rest_line(MAX_ROWS, order.len(), "standings.csv"))
}

fn rest_line(shown: usize, total: usize, file: &str) -> String {
    rest_note(shown, total, file).map(|note| note + "\n").unwrap_or_default()
}

fn headings(groups: &[&[&str]]) -> Vec<String> {
    groups.concat().into_iter().map(String::from).collect()
}

fn result_cells(results: Wdl) -> Vec<String> {
    let counts = [results.total(), results.wins, results.draws, results.losses];
    counts.iter().map(u64::to_string).chain([score(results)]).collect()
}

/// Every table of engines ends with these columns.
fn last_headings(engines: &[EngineSummary]) -> &'static [&'static str] {
    let is_anchored = engines.iter().any(|engine| engine.anchored_rating.is_some());
    if is_anchored { &["Rating", "Depth", "Faults"] } else { &["Depth", "Faults"] }
}

fn last_cells(engine: &EngineSummary) -> Vec<String> {
    let rating = engine.anchored_rating.map(decimal_text);
    rating.into_iter().chain([depth(engine), fault_kinds(&engine.faults_by_kind)]).collect()
}

fn crosstable(engines: &[EngineSummary], order: &[usize], table: &Crosstable) -> String {
    let ranks = (1..=order.len()).map(|rank| rank.to_string());
    let mut rows = vec![["#".to_owned(), "Wins-draws-losses".to_owned()].into_iter().chain(ranks).collect()];
    for (&player, rank) in order.iter().zip(1..) {
        let cells = order.iter().map(|&opponent| match table.tally(player, opponent).games {
            games if games.total() == 0 => ".".to_owned(),
            games => format!("{}-{}-{}", games.wins, games.draws, games.losses),
        });
        rows.push([format!("{rank}"), engines[player].name.clone()].into_iter().chain(cells).collect());
    }
    columns("><", &rows)
}
