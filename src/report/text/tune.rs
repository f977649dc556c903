//! The results of a tune. The only Elo that it claims is the verification's.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::longer_games::longer_games_lines;
use super::{
    Finding, cautions, columns, count, duration, earlier_verifications, limit_results, objective, remaining_elo,
    rest_note, tune_conclusion, unused_steps, value_text, values_heading,
};
use crate::chess::Termination;
use crate::journal::state::RunState;
use crate::platform::paste_command;
use crate::report::{ParameterSummary, Summary, TuneSummary, TuneVerdict};
use crate::stats::{Wdl, percent_text};
use crate::tuner::Kind;

const FAULTY_VALUES_SHOWN: usize = 3;
const MAX_PARAMETERS: usize = 150;

pub fn results(state: &RunState, summary: &Summary, tune: &TuneSummary, run: &Path) -> String {
    let limits: String = limit_results(tune).map(|line| format!("  {line}\n")).collect();
    let caution = longer_games_lines(tune, run, false).map(|lines| lines + "\n");
    let earlier: String = earlier_verifications(tune).map(|it| format!("Note: {it}.\n")).collect();
    let mut text = format!("{}\n{limits}{earlier}{}\n", tune_conclusion(summary, tune), caution.unwrap_or_default());
    if tune.shortfall.is_none() {
        text += &(table(tune) + "\n");
    }
    let (trials, time) = (count(state.trials, state.plan.unit()), duration(summary.seconds));
    let (generations, restarts) = (count(tune.generations, "generation"), count(tune.restarts.into(), "restart"));
    text += &format!("{trials} in {time}, {generations}, {restarts}.\n");
    text.extend(unused_steps(&state.plan).map(|note| note + "\n"));
    if tune.verdict == TuneVerdict::TooFew {
        text += "`resume --games N` extends the run.\n";
    }
    text += &tune.objective.as_ref().map_or_else(|| remarks(summary, tune), objective::failures);
    let minimal = minimal_note(tune);
    text.extend(minimal.iter().map(|note| format!("{note}\n")));
    if state.plan.chess().is_some() && values_heading(tune).is_some() {
        let choice = if minimal.is_some() { " [--minimal]" } else { "" };
        let command = paste_command(["highlander", "apply", &run.to_string_lossy()]);
        text += &format!("To see the values as a diff of the source: {command} FILE...{choice}\n");
    }
    text.extend(values_heading(tune).map(|heading| match tune.parameters.len() {
        ..=MAX_PARAMETERS => format!("\n{heading}:\n{}", values(tune)),
        _ => format!("\n{heading}, are in best.toml.\n"),
    }));
    text
}

fn remarks(summary: &Summary, tune: &TuneSummary) -> String {
    let mut text: String = verification_scores(tune).map(|line| line + "\n").collect();
    if let Some(remaining) = tune.remaining_elo.filter(|_| tune.shortfall.is_none()) {
        let advice = if remaining < 2.0 { "more games would add little" } else { "`resume --games N` extends the run" };
        text += &format!("{}: {advice}.\n", remaining_elo(remaining));
    }
    text.extend(
        tune.verifications.iter().flat_map(|it| cautions(&it.games)).map(|it| format!("In the verification, {it}.\n")),
    );
    let faults = summary.stage.faults();
    if faults > 0 {
        let mut kinds = summary.stage.engines.iter().flat_map(|engine| engine.faults_by_kind.keys());
        let advice = match kinds.all(|&kind| kind == Termination::TimeForfeit) {
            true => "unless the parameters manage time, look at nodestime, the machine's load and --timemargin",
            false => "narrow the ranges to what the engine can play",
        };
        text += &format!("\n{} ended in a fault; {advice}. The first:\n", count(faults, "game"));
    }
    for faulty in tune.faulty_values.iter().take(FAULTY_VALUES_SHOWN) {
        text += &format!("  game {}: it {} with {}\n", faulty.game, faulty.fault, assignments(&faulty.values));
    }
    text
}

/// Says how many changes the minimal values have, if the values are worth having and those have fewer.
pub fn minimal_note(tune: &TuneSummary) -> Option<String> {
    let changes = |values: &IndexMap<String, Value>| {
        values.values().zip(tune.start.values()).filter(|(value, start)| value != start).count()
    };
    let (few, all) = (changes(tune.minimal.as_ref()?), changes(&tune.best));
    (few < all && values_heading(tune).is_some())
        .then(|| format!("minimal.toml keeps {few} of the {all} changes, with nine tenths of the estimated gain."))
}

/// Returns a sentence on each of the verification's two matches, or nothing if it has no reference.
pub fn verification_scores(tune: &TuneSummary) -> impl Iterator<Item = String> {
    let matches = tune.verification.iter().chain(&tune.reference).filter(|_| tune.reference.is_some());
    matches.filter_map(|stage| {
        let ([best, other], result) = (stage.engines.first_chunk()?, stage.head_to_head.as_ref()?);
        let score = percent_text(best.results.score());
        let Wdl { wins, draws, losses } = best.results;
        let results = format!("{wins} wins, {draws} draws and {losses} losses, a score of {score}");
        Some(format!("Against the {} values: {results} and {} Elo.", other.name, result.estimate.elo_text()))
    })
}

/// Returns a line `NAME = VALUE` for each parameter.
pub fn values(tune: &TuneSummary) -> String {
    tune.parameters.iter().map(|it| format!("{} = {}\n", it.name, it.parameter.format(it.value))).collect()
}

/// Shows the first values as `NAME=VALUE`, on one line.
pub fn assignments(values: &IndexMap<String, Value>) -> String {
    const SHOWN: usize = 24;
    let words = values.iter().take(SHOWN).map(|(name, value)| format!("{name}={value}"));
    words.chain((values.len() > SHOWN).then(|| "...".to_owned())).collect::<Vec<_>>().join(" ")
}

/// The parameters keep their order, unless they are too many to show.
fn table(tune: &TuneSummary) -> String {
    let findings = Finding::all_of(tune);
    let header = ["Parameter", "Start", "Result"].into_iter().chain(findings.iter().map(|it| it.heading()));
    let shown: Vec<&ParameterSummary> = match tune.parameters.len() {
        ..=MAX_PARAMETERS => tune.parameters.iter().collect(),
        _ => tune.by_importance().into_iter().map(|(_, it)| it).take(MAX_PARAMETERS).collect(),
    };
    let mut rows = vec![header.map(String::from).collect::<Vec<_>>()];
    for it in shown {
        let text = |value| if it.parameter.kind == Kind::Real { value_text(value) } else { it.parameter.format(value) };
        let mut row = vec![it.name.clone(), text(it.parameter.start), text(it.value)];
        row.extend(findings.iter().map(|finding| finding.cell(it)));
        row.push(it.remarks().join(", "));
        rows.push(row);
    }
    let notes = [rest_note(MAX_PARAMETERS, tune.parameters.len(), "summary.json"), Finding::legend(findings)];
    let notes: String = notes.into_iter().flatten().map(|note| note + "\n").collect();
    columns(&format!("<>>{}<", ">".repeat(findings.len())), &rows) + &notes
}
