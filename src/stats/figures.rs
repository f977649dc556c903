//! Figures as text, which never shows NaN, `-0.00` or `± 0.00`.

use std::fmt;

const UNDEFINED: &str = "n/a";

/// A figure to two decimals, or `n/a`.
pub fn decimal_text(value: Option<f64>) -> String {
    match value.filter(|value| value.is_finite()) {
        None => UNDEFINED.to_owned(),
        Some(value) if value.abs() < 0.005 => "0.00".to_owned(),
        Some(value) => format!("{value:.2}"),
    }
}

/// A fraction as a percentage, such as `99.47%`, or `n/a`.
pub fn percent_text(fraction: Option<f64>) -> String {
    match fraction.filter(|fraction| fraction.is_finite()) {
        None => UNDEFINED.to_owned(),
        Some(fraction) => decimal_text(Some(100.0 * fraction)) + "%",
    }
}

/// `1.47 ± 1.13`, `190.85 ± n/a` or `n/a`. A tiny error is rounded up, since no match measures exactly.
pub fn interval_text(value: Option<f64>, error: Option<f64>) -> String {
    if !value.is_some_and(f64::is_finite) {
        return UNDEFINED.to_owned();
    }
    let error = error.filter(|&error| error > 0.0).map(|error| error.max(0.01));
    format!("{} ± {}", decimal_text(value), decimal_text(error))
}

/// A bound on the Elo of a player who won or lost every game: the Elo if one of those games had been drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Above(f64),
    Below(f64),
}

impl fmt::Display for Bound {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, elo) = match *self {
            Self::Above(elo) => ('>', elo),
            Self::Below(elo) => ('<', elo),
        };
        formatter.pad(&format!("{sign} {}", decimal_text(Some(elo))))
    }
}

/// A quotient of two counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ratio {
    Finite(f64),
    Infinite,
    Undefined,
}

impl Ratio {
    pub(super) fn new(numerator: f64, denominator: f64) -> Self {
        if denominator > 0.0 {
            Self::Finite(numerator / denominator)
        } else if numerator > 0.0 {
            Self::Infinite
        } else {
            Self::Undefined
        }
    }

    /// The ratio if it is finite, since JSON has no other numbers.
    pub fn value(self) -> Option<f64> {
        match self {
            Self::Finite(value) => Some(value),
            Self::Infinite | Self::Undefined => None,
        }
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Infinite => formatter.pad("inf"),
            _ => formatter.pad(&decimal_text(self.value())),
        }
    }
}
