//! The scale of a parameter: the distance over which it is expected to matter, judged from its start and its range.

use super::{Kind, Parameter};

/// A range of integers up to this span is coarse: every value in it is a candidate.
const COARSE_SPAN: f64 = 16.0;
/// A range of more units than this says no more about the scale than one of this many.
const MAX_INFORMATIVE_SPAN: f64 = 20_000.0;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The scale in the parameter's own units.
    pub length: f64,
    /// The parameter starts at zero in a long range, so that `length` is only a rough guess.
    pub starts_at_zero: bool,
}

impl Scale {
    pub fn of(parameter: &Parameter) -> Self {
        Self::with_typical_value(parameter, parameter.start)
    }

    pub fn with_typical_value(parameter: &Parameter, value: f64) -> Self {
        let span = parameter.span();
        let is_coarse = parameter.is_whole() && span <= COARSE_SPAN;
        let starts_at_zero = value == 0.0 && !is_coarse;
        let magnitude = if parameter.is_whole() { value.abs().max(4.0) } else { value.abs() };
        let length = if starts_at_zero {
            informative_span(parameter) / 2.0
        } else if is_coarse {
            span / 2.0
        } else if span <= 32.0 * magnitude {
            // A range this close to the start was chosen with care, so it is a hint too.
            magnitude.clamp(span / 4.0, span / 2.0)
        } else {
            magnitude
        };
        Self { length: length.max(f64::MIN_POSITIVE), starts_at_zero }
    }

    /// The distance from `origin` to `value` in scales. Halving first keeps the widest ranges finite.
    pub fn offset(self, value: f64, origin: f64) -> f64 {
        (value / 2.0 - origin / 2.0) / self.length * 2.0
    }
}

/// The middle of all plausible scales of a parameter that starts at zero: the geometric mean of its unit and its span.
pub(super) fn guess_from_range(parameter: &Parameter) -> f64 {
    unit(parameter).sqrt() * informative_span(parameter).sqrt()
}

/// The smallest plausible scale.
fn unit(parameter: &Parameter) -> f64 {
    match parameter.kind {
        Kind::Real if parameter.is_bounded() => (parameter.span() / 1000.0).clamp(f64::MIN_POSITIVE, 1.0),
        // With no range to go by, this puts the guessed scale near 1.
        Kind::Real => 0.01,
        Kind::Integer | Kind::Switch => 1.0,
    }
}

fn informative_span(parameter: &Parameter) -> f64 {
    parameter.span().min(MAX_INFORMATIVE_SPAN * unit(parameter))
}
