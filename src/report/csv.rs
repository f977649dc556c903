//! The CSV files.

use std::borrow::Cow;

use anyhow::Result;
use serde::Serialize;

use super::objective::generation_value;
use super::{EngineSummary, HeadToHead, PlayedTrial, ScreenSummary};
use crate::chess::{GameResult, Side};
use crate::journal::state::RunState;
use crate::journal::{Evaluation, GameTermination, TrialOutcome};
use crate::plan::Plan;
use crate::plan::contest::{Generation, SeatRole};
use crate::stats::{Crosstable, Wdl};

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

pub fn write_csv_header(plan: &Plan, out: &mut Vec<u8>) -> Result<()> {
    match plan.objective() {
        Some(_) => write_row(objective_header(&["evaluation", "role", "value", "failure", "seconds"], plan), out),
        None => write_games_header(out),
    }
}

pub fn write_games_header(out: &mut Vec<u8>) -> Result<()> {
    write_row(["game", "pair", "white", "black", "result", "termination", "plies", "opening", "worker", "stage"], out)
}

pub fn write_game_row(row: &GameRow, out: &mut Vec<u8>) -> Result<()> {
    let &GameRow { game, pair, white, black, result, termination, plies, opening, worker, stage } = row;
    let [white, black, opening, worker] = [white, black, opening, worker].map(escape_formula);
    write_row((game, pair, white, black, result, termination, plies, opening, worker, stage), out)
}

impl PlayedTrial<'_> {
    pub fn write_csv_row(self, out: &mut Vec<u8>) -> Result<()> {
        let (result, termination, plies, opening, worker) = match self.outcome {
            TrialOutcome::Chess(it) => {
                (it.result, GameTermination::Chess(it.termination), it.plies, &it.opening, it.worker.as_deref())
            }
            TrialOutcome::ConnectFour(it) => (it.result, it.termination(), it.plies, &it.opening, None),
            TrialOutcome::Evaluation(evaluation) => return write_evaluation_row(self, evaluation, out),
            TrialOutcome::SavedResult(..) => return Ok(()),
        };
        let (game, pair, stage) = (self.number(), self.pair.place.pair, self.pair.stage.number());
        let (white, black, worker) = (&self.name(Side::White), &self.name(Side::Black), worker.unwrap_or_default());
        write_game_row(&GameRow { game, pair, white, black, result, termination, plies, opening, worker, stage }, out)
    }
}

fn write_evaluation_row(played: PlayedTrial, evaluation: &Evaluation, out: &mut Vec<u8>) -> Result<()> {
    let PlayedTrial { pair, leg, .. } = played;
    let role = match pair.role(leg) {
        SeatRole::Offspring => "offspring",
        SeatRole::Best => "best",
        SeatRole::Start => "start",
    };
    let (value, seconds) = (evaluation.value.as_ref(), evaluation.micros as f64 / 1e6);
    write_row((played.number(), role, value.ok(), value.err(), seconds, pair.values(leg)), out)
}

pub fn standings(engines: &[EngineSummary]) -> Result<Vec<u8>> {
    let header = ["name", "games", "wins", "draws", "losses", "points", "elo", "elo_error", "faults", "mean_depth"];
    let rating_heading = Vec::from_iter(engines.first().and_then(|it| it.anchored_rating).map(|_| "rating"));
    let rows = engines.iter().map(|it| {
        let [elo, error, depth] = [it.elo, it.elo_error, it.mean_depth].map(rounded);
        let (Wdl { wins, draws, losses }, rating) = (it.results, Vec::from_iter(it.anchored_rating.map(rounded)));
        let name = escape_formula(&it.name);
        (name, it.games, wins, draws, losses, it.results.points(), elo, error, it.faults, depth, rating)
    });
    file((header, rating_heading), rows)
}

/// A cell holds the points of its row's engine against its column's, since a spreadsheet reads `3-2-1` as a date.
pub fn crosstable(engines: &[EngineSummary], results: &Crosstable) -> Result<Vec<u8>> {
    let names: Vec<_> = engines.iter().map(|engine| escape_formula(&engine.name)).collect();
    let rows = names.iter().enumerate().map(|(player, name)| {
        let games = (0..names.len()).map(|opponent| results.tally(player, opponent).games);
        (name, games.map(|it| (it.total() > 0).then(|| it.points())).collect::<Vec<_>>())
    });
    file(("name", &names), rows)
}

/// A row for each patch is followed by one for any confirmation, and one for the whole run with its `games`.
pub fn patches(screen: &ScreenSummary, games: u64) -> Result<Vec<u8>> {
    let header = (
        ["row", "name", "games", "verdict", "elo", "elo_error", "llr"],
        ["state", "confirmed", "faults", "excludes", "failure", "games_saved"],
    );
    let figures = |result: &HeadToHead| {
        let (test, estimate) = (result.sprt.map(|sprt| sprt.status), result.estimate);
        (test.map(|it| it.verdict), [estimate.elo, estimate.elo_error, test.map(|it| it.llr)].map(rounded))
    };
    let text = |text: &str| escape_formula(text).into_owned();
    let of_patches = screen.patches.iter().map(|it| {
        let (excludes, failure) = (text(&it.excludes.join("; ")), it.failure.as_deref().map(text));
        let details = (Some(it.state), Some(it.confirmed), Some(it.faults), Some(excludes), failure);
        ("patch", text(&it.name), it.games, figures(&it.result), details, None)
    });
    let of_confirmation = screen.confirmation.iter().filter_map(|it| {
        let (stage, details) = (&it.stage, (None, Some(screen.is_confirmed()), Some(it.stage.faults()), None, None));
        let name = text(&stage.engines[0].name);
        Some(("confirmation", name, stage.games, figures(stage.head_to_head.as_ref()?), details, None))
    });
    let of_run =
        ("run", String::new(), games, (screen.outcome, [None; 3]), Default::default(), Some(screen.games_saved));
    file(header, of_patches.chain(of_confirmation).chain([of_run]))
}

pub fn generations(RunState { plan, generations, .. }: &RunState) -> Result<Vec<u8>> {
    let names: Vec<_> = plan.parameters().iter().map(|parameter| escape_formula(&parameter.name)).collect();
    let rows = generations.iter().map(|Generation { pairs, findings: it }| {
        (it.generations, 2 * pairs, it.restarts, rounded(it.remaining_elo), &it.best)
    });
    file((["generation", "games", "restarts", "remaining_elo"], names), rows)
}

pub fn objective_generations(RunState { plan, generations, evaluations, .. }: &RunState) -> Result<Vec<u8>> {
    let rows = generations.iter().zip(&evaluations.history).map(|(Generation { findings: it, .. }, snapshot)| {
        (it.generations, snapshot.evaluations, it.restarts, generation_value(plan, snapshot), &it.best)
    });
    file(objective_header(&["generation", "evaluations", "restarts", "value"], plan), rows)
}

/// A parameter that is named like one of the `fixed` columns gets a prefix, so that all columns have distinct names.
fn objective_header(fixed: &[&str], plan: &Plan) -> impl Serialize {
    let names = plan.parameters().iter().map(|it| match it.name.as_str() {
        name if fixed.contains(&name) => format!("param.{name}").into(),
        name => escape_formula(name),
    });
    (fixed, names.collect::<Vec<_>>())
}

pub(super) fn file(header: impl Serialize, rows: impl Iterator<Item: Serialize>) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    writer.serialize(header)?;
    for row in rows {
        writer.serialize(row)?;
    }
    Ok(writer.into_inner()?)
}

fn write_row(row: impl Serialize, out: &mut Vec<u8>) -> Result<()> {
    Ok(csv::WriterBuilder::new().has_headers(false).buffer_capacity(256).from_writer(out).serialize(row)?)
}

pub(super) fn rounded(value: Option<f64>) -> Option<f64> {
    value.map(|value| (value * 1000.0).round() / 1000.0 + 0.0)
}

/// A spreadsheet would evaluate a cell that starts like a formula. An apostrophe before it keeps it text.
pub(super) fn escape_formula(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
