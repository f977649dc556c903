//! The parts of a tune's results that differ when an objective is tuned.

use super::{assignments, count};
use crate::report::ObjectiveSummary;
use crate::text::round_to_digits;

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

/// Shows at most ten significant digits, with an exponent where that is shorter.
pub fn value_text(value: f64) -> String {
    let value = round_to_digits(value, 10) + 0.0;
    if value == 0.0 || (1e-4..1e10).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

/// The value gets as many digits as its error warrants.
pub fn with_error(value: f64, error: Option<f64>) -> String {
    let Some(error) = error.filter(|error| error.is_normal()) else { return value_text(value) };
    let unit = 10f64.powf(error.log10().floor() - 1.0);
    let [value, error] = [value, error].map(|number| value_text((number / unit).round() * unit));
    format!("{value} ± {error}")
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
