//! A chart's axis, which maps values to positions and chooses round numbers for its ticks.

use crate::text::round_to_digits;

#[derive(Clone, Copy)]
pub struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    /// Spans the finite ones among the values, and is never empty.
    pub fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        if low > high {
            Self { low: 0.0, high: 1.0 }
        } else if high - low <= 1e-9 * low.abs().max(1e-200) {
            let margin = if low == 0.0 { 1.0 } else { low.abs() / 10.0 };
            Self { low: low - margin, high: high + margin }
        } else {
            Self { low, high }
        }
    }

    /// Adds a margin at both ends.
    pub fn padded(self) -> Self {
        let margin = 0.08 * (self.high - self.low);
        Self { low: self.low - margin, high: self.high + margin }
    }

    /// Returns how far along a value lies, from 0 to 1 if it is on the axis.
    pub fn fraction(self, value: f64) -> f64 {
        let fraction = (value - self.low) / (self.high - self.low);
        if fraction.is_nan() { 0.0 } else { fraction.clamp(-5.0, 5.0) }
    }

    /// Returns at most about `wanted` round values, with their labels.
    pub fn ticks(self, wanted: u32) -> Vec<(f64, String)> {
        let least = (self.high - self.low) / f64::from(wanted);
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|it| it * power).find(|&step| step >= least).unwrap_or(10.0 * power);
        let first = (self.low / step).ceil();
        let values = (0..=wanted).map(|index| (first + f64::from(index)) * step + 0.0);
        values.take_while(|&value| value <= self.high).map(|value| (value, label(value, step))).collect()
    }
}

fn label(value: f64, step: f64) -> String {
    match step {
        _ if value == 0.0 => "0".to_owned(),
        ..1e-5 | 1e10.. => format!("{:e}", round_to_digits(value, 7)),
        1e6.. => format!("{}M", value / 1e6),
        1e3.. => format!("{}k", value / 1e3),
        _ => format!("{value:.*}", (-step.log10() - 1e-9).ceil().max(0.0) as usize),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64]) -> Vec<String> {
        Axis::over(values.iter().copied()).ticks(5).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_numbers_on_the_axis() {
        assert_eq!(labels(&[-3.2, 3.2]), ["-2", "0", "2"]);
        assert_eq!(labels(&[0.0, 20_000.0]), ["0", "5k", "10k", "15k", "20k"]);
        assert_eq!(labels(&[0.05, 0.42]), ["0.1", "0.2", "0.3", "0.4"]);
        assert_eq!(labels(&[0.5e-7, 3.5e-7]), ["1e-7", "2e-7", "3e-7"]);
    }

    #[test]
    fn an_axis_without_a_span_still_places_its_values() {
        for values in [&[][..], &[0.0], &[7.0, 7.0], &[f64::NAN, f64::INFINITY]] {
            let axis = Axis::over(values.iter().copied());
            assert!(axis.low < axis.high && !axis.ticks(5).is_empty(), "{values:?}");
        }
    }
}
