//! The results of tuning an objective.

use super::{assignments, columns, count, duration, rough, values};
use crate::plan::Direction;
use crate::report::{ObjectiveSummary, Summary, TuneSummary};
use crate::tuner::Parameter;

const FAILURES_SHOWN: usize = 3;

pub fn results(parameters: &[Parameter], summary: &Summary, tuned: &TuneSummary, found: &ObjectiveSummary) -> String {
    let mut text = format!("{}\n\n{}\n", verdict(found), table(parameters, tuned));
    let (evaluations, time) = (found.evaluations, duration(summary.seconds));
    let (generations, restarts) = (count(tuned.generations, "generation"), count(tuned.restarts.into(), "restart"));
    text += &format!("{evaluations} evaluations in {time}, {generations}, {restarts}.\n");
    if found.failures > 0 {
        text +=
            &format!("\n{} failed, and counted as the worst value. The first:\n", count(found.failures, "evaluation"));
    }
    for failed in found.failed_evaluations.iter().take(FAILURES_SHOWN) {
        text +=
            &format!("  evaluation {}, with {}, {}\n", failed.evaluation, assignments(&failed.values), failed.failure);
    }
    text + "\nThe values, ready to paste:\n" + &values(parameters, &tuned.findings.best)
}

/// The result in a sentence or two.
pub fn verdict(found: &ObjectiveSummary) -> String {
    let (Some(value), Some(start)) = (found.value, found.start_value) else {
        return "No estimate: the values below have not been evaluated afresh.".to_owned();
    };
    let (result, from) = (with_error(value, found.value_error), with_error(start, found.start_value_error));
    let measured = if found.noisy {
        format!(
            "the result measures {result} in {}, and the start {from}",
            count(found.fresh_evaluations, "fresh evaluation")
        )
    } else {
        let extreme = if found.direction == Direction::Minimize { "lowest" } else { "highest" };
        format!("the {extreme} value found is {result}, and the start has {from}")
    };
    match found.is_gain() {
        _ if found.reproduced == Some(false) => format!(
            "Not reproduced: {measured}, but the same values then gave another result. If the objective is noisy, tune it with --noise on."
        ),
        Some(true) if found.noisy => format!("A verified gain: {measured}."),
        Some(true) => format!("A gain: {measured}."),
        Some(false) => format!("A loss: {measured}. Keep the start values."),
        None => format!("No gain is proven: {measured}."),
    }
}

/// Ten significant digits at most, with an exponent where that is shorter.
pub fn value_text(value: f64) -> String {
    let value = format!("{value:.9e}").parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-4..1e10).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

/// The value gets as many digits as its error warrants.
pub fn with_error(value: f64, error: Option<f64>) -> String {
    let Some(error) = error.filter(|error| error.is_normal()) else { return value_text(value) };
    let unit = 10f64.powf(error.log10().floor() - 1.0);
    let [value, error] = [value, error].map(|number| value_text((number / unit).round() * unit));
    format!("{value} ± {error}")
}

fn table(parameters: &[Parameter], tuned: &TuneSummary) -> String {
    let has_model = tuned.parameters.iter().any(|found| found.no_effect.is_some());
    let header = ["Parameter", "Start", "Result"].into_iter().chain(has_model.then_some("Uncertainty"));
    let mut rows = vec![header.map(String::from).collect::<Vec<_>>()];
    for ((parameter, found), &best) in parameters.iter().zip(&tuned.parameters).zip(tuned.findings.best.iter()) {
        let shown = |value| if found.best.is_f64() { value_text(value) } else { parameter.format(value) };
        let mut row = vec![parameter.name.clone(), shown(parameter.start), shown(best)];
        row.extend(
            has_model.then(|| found.uncertainty.map_or("undetermined".to_owned(), |it| format!("± {}", rough(it)))),
        );
        row.extend(found.at_bound.then(|| "at its bound".to_owned()));
        rows.push(row);
    }
    columns("<", &rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_follow_the_error() {
        assert_eq!(with_error(12.345_678, Some(0.0567)), "12.346 ± 0.057");
        assert_eq!(with_error(-1.234_56e-9, Some(2.04e-11)), "-1.235e-9 ± 2e-11");
        assert_eq!(with_error(0.1 + 0.2, None), "0.3");
    }
}
