//! The results of a tune. The only Elo that it claims is the verification's.

use indexmap::IndexMap;
use serde_json::Value;

use super::{cautions, columns, count, duration, objective, three_digits};
use crate::journal::state::RunState;
use crate::report::{HeadToHead, ParameterSummary, Summary, TuneSummary};
use crate::stats::{Wdl, percent_text};

const FAULTY_VALUES_SHOWN: usize = 3;

pub fn results(state: &RunState, summary: &Summary, tune: &TuneSummary) -> String {
    let (verdict, table, remarks) = match &tune.objective {
        Some(it) => (objective::verdict(it), objective::table(&tune.parameters), objective::failures(it)),
        None => (verdict(tune), table(tune), remarks(summary, tune)),
    };
    let (trials, unit, time) = (state.trials, state.plan.unit(), duration(summary.seconds));
    let (generations, restarts) = (count(tune.generations, "generation"), count(tune.restarts.into(), "restart"));
    let effort = format!("{trials} {unit}s in {time}, {generations}, {restarts}.");
    format!("{verdict}\n\n{table}\n{effort}\n{remarks}\nThe values, ready to paste:\n{}", values(tune))
}

fn remarks(summary: &Summary, tune: &TuneSummary) -> String {
    let mut text: String = verification_scores(tune).map(|line| line + "\n").collect();
    if let Some(remaining) = tune.remaining_elo {
        let advice = if remaining < 2.0 { "more games would add little" } else { "`resume --games N` extends the run" };
        text +=
            &format!("By the tuner's estimate {} Elo remain near these values: {advice}.\n", three_digits(remaining));
    }
    text.extend(tune.verification.iter().flat_map(cautions).map(|it| format!("In the verification, {it}.\n")));
    let faults: u64 = summary.stage.engines.iter().map(|engine| engine.faults).sum();
    if faults > 0 {
        text +=
            &format!("\n{faults} games ended in a fault; narrow the ranges to what the engine can play. The first:\n");
    }
    for faulty in tune.faulty_values.iter().take(FAULTY_VALUES_SHOWN) {
        text += &format!("  game {}: it {} with {}\n", faulty.game, faulty.fault, assignments(&faulty.values));
    }
    text
}

/// Returns a sentence on each of the verification's two matches, or nothing if it has no reference.
pub fn verification_scores(tune: &TuneSummary) -> impl Iterator<Item = String> {
    let matches = tune.verification.iter().chain(&tune.reference).filter(|_| tune.reference.is_some());
    matches.filter_map(|stage| {
        let ([best, other], result) = (stage.engines.first_chunk()?, stage.head_to_head.as_ref()?);
        let score = percent_text(Some(result.counts.as_games().points() / stage.games as f64));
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

/// States the result in one sentence, which leads with a loss if there is one.
pub fn verdict(tune: &TuneSummary) -> String {
    let Some((stage, HeadToHead { estimate, counts, .. })) = tune.verified() else {
        return "Not verified: the values below have not played a match against the start.".to_owned();
    };
    let measured =
        format!("the tuned values measure {} Elo against the start in {} games", estimate.elo_text(), stage.games);
    let Wdl { wins, losses, .. } = counts.as_games();
    let is_clear = match (estimate.elo, estimate.elo_error) {
        (Some(elo), Some(error)) => elo.abs() > error,
        // Scores too lopsided for an error bar are judged by a sign test.
        _ => wins.abs_diff(losses) as f64 > 2.0 * ((wins + losses) as f64).sqrt(),
    };
    match (wins < losses, is_clear) {
        _ if tune.best == tune.start => "No change: the tuner found nothing better than the start values.".to_owned(),
        (true, true) => format!("A loss: {measured}. Keep the start values."),
        (true, false) => format!("A loss, though within the error: {measured}."),
        (false, true) => format!("A verified gain: {measured}."),
        (false, false) => format!("No gain is proven: {measured}."),
    }
}

fn table(tune: &TuneSummary) -> String {
    let has_model = tune.remaining_elo.is_some();
    let model_header = ["Uncertainty", "Share of gain"].into_iter().filter(|_| has_model);
    let mut rows = vec![["Parameter", "Start", "Result"].into_iter().chain(model_header).map(String::from).collect()];
    for it in &tune.parameters {
        let mut row = vec![it.name.clone(), it.parameter.format(it.parameter.start), it.parameter.format(it.value)];
        if has_model {
            row.push(uncertainty(it));
            row.push(it.gain_share.map_or("n/a".to_owned(), |share| format!("{:.0}%", 100.0 * share)));
        }
        row.push(it.remarks().join(", "));
        rows.push(row);
    }
    columns(if has_model { "<>>>><" } else { "<>><" }, &rows)
}

pub fn uncertainty(parameter: &ParameterSummary) -> String {
    parameter.uncertainty.map_or("undetermined".to_owned(), |it| format!("± {}", three_digits(it)))
}
