//! The results of a tune. The only Elo that it claims is the verification's.

use indexmap::IndexMap;
use serde_json::Value;

use super::{cautions, columns, count, duration, rough};
use crate::report::{Summary, TuneSummary};
use crate::stats::percent_text;
use crate::tuner::Parameter;

const FAULTY_VALUES_SHOWN: usize = 3;

pub fn results(parameters: &[Parameter], summary: &Summary, tuned: &TuneSummary) -> String {
    let mut text = format!("{}\n\n{}\n", verdict(tuned), table(parameters, tuned));
    let (games, time) = (summary.stage.games, duration(summary.seconds));
    let (generations, restarts) = (count(tuned.generations, "generation"), count(tuned.restarts.into(), "restart"));
    text += &format!("{games} games in {time}, {generations}, {restarts}.\n");
    text.extend(verification_scores(tuned).map(|line| line + "\n"));
    if let Some(remaining) = tuned.remaining_elo {
        let advice = if remaining < 2.0 { "more games would add little" } else { "`resume --games N` extends the run" };
        text += &format!("By the tuner's estimate {} Elo remain near these values: {advice}.\n", rough(remaining));
    }
    text.extend(
        tuned.verification.iter().flat_map(cautions).map(|caution| format!("In the verification, {caution}.\n")),
    );
    let faults: u64 = summary.stage.engines.iter().map(|engine| engine.faults).sum();
    if faults > 0 {
        text +=
            &format!("\n{faults} games ended in a fault; narrow the ranges to what the engine can play. The first:\n");
    }
    for faulty in tuned.faulty_values.iter().take(FAULTY_VALUES_SHOWN) {
        text += &format!("  game {}: it {} with {}\n", faulty.game, faulty.fault, assignments(&faulty.values));
    }
    text + "\nThe values, ready to paste:\n" + &values(parameters, &tuned.findings.best)
}

/// Where the result met a reference too, a sentence on each of the two matches.
pub fn verification_scores(tuned: &TuneSummary) -> impl Iterator<Item = String> {
    let matches = tuned.verification.iter().chain(&tuned.reference).filter(|_| tuned.reference.is_some());
    matches.filter_map(|stage| {
        let ([best, other], pairing) = (stage.engines.first_chunk()?, stage.head_to_head.as_ref()?);
        let score = percent_text(Some(pairing.counts.as_games().points() / stage.games as f64));
        Some(format!(
            "Against the {} values: {} wins, {} draws and {} losses, a score of {score} and {} Elo.",
            other.name,
            best.wins,
            best.draws,
            best.losses,
            pairing.estimate.elo_text()
        ))
    })
}

/// A line of `NAME = VALUE` for each parameter.
pub fn values(parameters: &[Parameter], values: &[f64]) -> String {
    parameters.iter().zip(values).map(|(it, &value)| format!("{} = {}\n", it.name, it.format(value))).collect()
}

/// The first values as `NAME=VALUE`, on one line.
pub fn assignments(values: &IndexMap<String, Value>) -> String {
    const SHOWN: usize = 24;
    let words = values.iter().take(SHOWN).map(|(name, value)| format!("{name}={value}"));
    words.chain((values.len() > SHOWN).then(|| "...".to_owned())).collect::<Vec<_>>().join(" ")
}

/// The result in one sentence, which leads with a loss if there is one.
pub fn verdict(tuned: &TuneSummary) -> String {
    let Some((games, pairing)) = tuned.verification.as_ref().and_then(|it| Some((it.games, it.head_to_head.as_ref()?)))
    else {
        return "Not verified: the values below have not played a match against the start.".to_owned();
    };
    let measured = format!("{} Elo against the start in {games} games", pairing.estimate.elo_text());
    let results = pairing.counts.as_games();
    let is_clear = match (pairing.estimate.elo, pairing.estimate.elo_error) {
        (Some(elo), Some(error)) => elo.abs() > error,
        // Scores too lopsided for an error bar are judged by a sign test.
        _ => results.wins.abs_diff(results.losses) as f64 > 2.0 * ((results.wins + results.losses) as f64).sqrt(),
    };
    match (results.wins.cmp(&results.losses), is_clear) {
        _ if tuned.best == tuned.start => "No change: the tuner found nothing better than the start values.".to_owned(),
        (std::cmp::Ordering::Less, true) => {
            format!("A loss: the tuned values measure {measured}. Keep the start values.")
        }
        (std::cmp::Ordering::Less, false) => {
            format!("A loss, though within the error: the tuned values measure {measured}.")
        }
        (_, true) => format!("A verified gain: the tuned values measure {measured}."),
        (_, false) => format!("No gain is proven: the tuned values measure {measured}."),
    }
}

fn table(parameters: &[Parameter], tuned: &TuneSummary) -> String {
    let has_model = tuned.remaining_elo.is_some();
    let model_header = ["Uncertainty", "Share of gain"].into_iter().filter(|_| has_model);
    let mut rows = vec![["Parameter", "Start", "Result"].into_iter().chain(model_header).map(String::from).collect()];
    for ((parameter, found), &best) in parameters.iter().zip(&tuned.parameters).zip(tuned.findings.best.iter()) {
        let mut row = vec![parameter.name.clone(), parameter.format(parameter.start), parameter.format(best)];
        if has_model {
            row.push(found.uncertainty.map_or("undetermined".to_owned(), |it| format!("± {}", rough(it))));
            row.push(found.gain_share.map_or("n/a".to_owned(), |share| format!("{:.0}%", 100.0 * share)));
        }
        let flags = [(found.at_bound, "at its bound"), (found.no_effect == Some(true), "no effect seen")];
        row.push(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| *flag).collect::<Vec<_>>().join(", "));
        rows.push(row);
    }
    columns(if has_model { "<>>>><" } else { "<>><" }, &rows)
}
