//! The mean of repeated measurements, and its error.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A running mean and variance. They are kept by Welford's recurrence, which loses no digits to a large mean.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    count: u64,
    mean: f64,
    squared_deviations: f64,
}

impl Sample {
    pub fn add(&mut self, value: f64) {
        let deviation = value - self.mean;
        self.count += 1;
        self.mean += deviation / self.count as f64;
        self.squared_deviations += deviation * (value - self.mean);
    }

    pub fn count(self) -> u64 {
        self.count
    }

    pub fn mean(self) -> Option<f64> {
        Some(self.mean).filter(|mean| self.count > 0 && mean.is_finite())
    }

    /// The half-width of the mean's 95% interval.
    pub fn error(self) -> Option<f64> {
        let freedom = self.count as f64 - 1.0;
        let quantile = StudentsT::new(0.0, 1.0, freedom.min(1e4)).ok()?.inverse_cdf(0.975);
        Some(quantile * (self.squared_deviations / freedom / self.count as f64).sqrt()).filter(|it| it.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_follows_students_distribution() {
        let mut sample = Sample::default();
        sample.add(1e9 + 1.0);
        assert_eq!(sample.error(), None);
        [2.0, 3.0, 4.0, 5.0].into_iter().for_each(|value| sample.add(1e9 + value));
        assert_eq!(sample.mean(), Some(1e9 + 3.0));
        // The tables give 2.776 for four degrees of freedom, and the standard error is √0.5.
        assert!((sample.error().unwrap() - 1.963).abs() < 1e-3);
    }
}
