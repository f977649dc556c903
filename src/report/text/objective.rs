//! The parts of a tune's results that differ when an objective is tuned.

use super::tune::uncertainty;
use super::{assignments, columns, count};
use crate::plan::Direction;
use crate::report::{ObjectiveSummary, ParameterSummary};
use crate::tuner::Kind;

const FAILURES_SHOWN: usize = 3;

pub fn failures(objective: &ObjectiveSummary) -> String {
    let mut text = String::new();
    if objective.failures > 0 {
        let failures = count(objective.failures, "evaluation");
        text += &format!("\n{failures} failed, and counted as the worst value. The first:\n");
    }
    for it in objective.failed_evaluations.iter().take(FAILURES_SHOWN) {
        text += &format!("  evaluation {}, with {}, {}\n", it.evaluation, assignments(&it.values), it.failure);
    }
    text
}

/// States the result in a sentence or two.
pub fn verdict(objective: &ObjectiveSummary) -> String {
    let (Some(value), Some(start)) = (objective.value, objective.start_value) else {
        return "No estimate: the values below have not been evaluated afresh.".to_owned();
    };
    let (result, from) = (with_error(value, objective.value_error), with_error(start, objective.start_value_error));
    let measured = if objective.noisy {
        let evaluations = count(objective.fresh_evaluations, "fresh evaluation");
        format!("the result measures {result} in {evaluations}, and the start {from}")
    } else {
        let extreme = if objective.direction == Direction::Minimize { "lowest" } else { "highest" };
        format!("the {extreme} value found is {result}, and the start has {from}")
    };
    match objective.is_gain() {
        _ if objective.reproduced == Some(false) => format!(
            "Not reproduced: {measured}, but the same values then gave another result. If the objective is noisy, tune it with --noise on."
        ),
        Some(true) if objective.noisy => format!("A verified gain: {measured}."),
        Some(true) => format!("A gain: {measured}."),
        Some(false) => format!("A loss: {measured}. Keep the start values."),
        None => format!("No gain is proven: {measured}."),
    }
}

/// Shows at most ten significant digits, with an exponent where that is shorter.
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

pub fn table(parameters: &[ParameterSummary]) -> String {
    let has_model = parameters.iter().any(|it| it.no_effect.is_some());
    let header = ["Parameter", "Start", "Result"].into_iter().chain(has_model.then_some("Uncertainty"));
    let mut rows = vec![header.map(String::from).collect::<Vec<_>>()];
    for it in parameters {
        let shown =
            |value| if it.parameter.kind == Kind::Real { value_text(value) } else { it.parameter.format(value) };
        let mut row = vec![it.name.clone(), shown(it.parameter.start), shown(it.value)];
        row.extend(has_model.then(|| uncertainty(it)));
        row.extend(it.at_bound.then(|| "at its bound".to_owned()));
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
