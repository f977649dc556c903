//! Figures as text, which never shows NaN, `-0.00` or `± 0.00`.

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
pub(super) fn interval_text(value: Option<f64>, error: Option<f64>) -> String {
    if !value.is_some_and(f64::is_finite) {
        return UNDEFINED.to_owned();
    }
    let error = error.filter(|&error| error > 0.0).map(|error| error.max(0.01));
    format!("{} ± {}", decimal_text(value), decimal_text(error))
}

/// A bound on the Elo of a player who won or lost every game: the Elo if one of those games had been drawn.
#[derive(Clone, Copy, Debug)]
pub enum Bound {
    Above(f64),
    Below(f64),
}

/// The bound if there is one, such as `> 511.50`, and otherwise the interval.
pub(super) fn elo_text(elo: Option<f64>, error: Option<f64>, bound: Option<Bound>) -> String {
    match bound {
        Some(Bound::Above(elo)) => format!("> {}", decimal_text(Some(elo))),
        Some(Bound::Below(elo)) => format!("< {}", decimal_text(Some(elo))),
        None => interval_text(elo, error),
    }
}
