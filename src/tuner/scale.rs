//! What a parameter's start and range say of its scale, and which values it can take.

use super::{Kind, Parameter};

/// Whole-numbered ranges up to this span are coarse: every value in them is a candidate.
const COARSE_SPAN: f64 = 16.0;
/// A longer range, in units, says no more of the scale than this one does.
const LONGEST_TELLING_SPAN: f64 = 20_000.0;

impl Parameter {
    pub(super) fn is_whole(&self) -> bool {
        self.kind != Kind::Real
    }

    pub(super) fn has_two_values(&self) -> bool {
        self.is_whole() && self.span() < 2.0
    }

    pub(super) fn span(&self) -> f64 {
        (self.max - self.min).min(f64::MAX)
    }

    /// A start of zero in a long range gives no hint of the scale.
    pub(super) fn is_blind(&self) -> bool {
        self.start == 0.0 && !self.is_coarse()
    }

    fn is_coarse(&self) -> bool {
        self.is_whole() && self.span() <= COARSE_SPAN
    }

    /// The distance over which the parameter is expected to matter.
    pub(super) fn size(&self) -> f64 {
        let span = self.span();
        let magnitude = if self.is_whole() { self.start.abs().max(4.0) } else { self.start.abs() };
        let size = if self.is_blind() {
            self.telling_span() / 2.0
        } else if self.is_coarse() {
            span / 2.0
        } else if span <= 32.0 * magnitude {
            // A range this close to the start was chosen with care, so it is a hint too.
            magnitude.clamp(span / 4.0, span / 2.0)
        } else {
            magnitude
        };
        size.max(f64::MIN_POSITIVE)
    }

    /// For a blind parameter, the middle of all plausible scales: the geometric mean of its unit and its span.
    pub(super) fn blind_scale(&self) -> f64 {
        self.unit().sqrt() * self.telling_span().sqrt()
    }

    fn unit(&self) -> f64 {
        match self.kind {
            Kind::Real if self.is_bounded() => (self.span() / 1000.0).clamp(f64::MIN_POSITIVE, 1.0),
            // With no range to go by, this puts the blind scale near 1.
            Kind::Real => 0.01,
            Kind::Integer | Kind::Switch => 1.0,
        }
    }

    fn telling_span(&self) -> f64 {
        self.span().min(LONGEST_TELLING_SPAN * self.unit())
    }

    /// The distance from `origin` to `value` in units of the size. Halving first keeps the widest ranges finite.
    pub(super) fn offset(&self, value: f64, origin: f64) -> f64 {
        (value / 2.0 - origin / 2.0) / self.size() * 2.0
    }

    pub(super) fn clamp(&self, value: f64) -> f64 {
        value.clamp(self.min, self.max) + 0.0
    }

    /// The nearest value in the range that is whole or, for a real, has no more digits than a move by `step` needs.
    pub(super) fn snap(&self, value: f64, step: f64) -> f64 {
        if self.is_whole() {
            return self.clamp(value.round());
        }
        let exponent = step.log10().floor().clamp(-305.0, 305.0) as i32 - 2;
        let digits = (value / 10f64.powi(exponent)).round();
        // Parsing gives the number that prints as these digits; multiplying may give its neighbour.
        let short = format!("{digits}e{exponent}").parse().unwrap_or(value);
        self.clamp(short)
    }

    /// The nearest other value, in the given direction unless the range ends there.
    pub(super) fn neighbour(&self, value: f64, upwards: bool) -> f64 {
        let upwards = value <= self.min || (upwards && value < self.max);
        let step = if self.is_whole() { 1.0 } else { 0.0 };
        self.clamp(if upwards { (value + step).max(value.next_up()) } else { (value - step).min(value.next_down()) })
    }
}
