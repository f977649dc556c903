//! Whether results show that one side is the stronger. Every verdict that is no SPRT's is judged here.

use statrs::distribution::{Binomial, DiscreteCDF};

use super::{Counts, Estimate};

/// With fewer samples than this, their spread is too uncertain for the interval alone to be trusted.
const MIN_SAMPLES: u64 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead {
    Ahead,
    Behind,
    /// The 95% interval includes zero.
    WithinError,
    /// The samples are too few or too alike to show anything.
    Unknown,
}

impl Lead {
    /// Few samples must also pass a sign test, which alone judges those that are too lopsided for an interval.
    pub fn of(counts: Counts) -> Self {
        let Estimate { elo, elo_error, .. } = Estimate::of(counts);
        match elo.zip(elo_error) {
            Some((elo, error)) if elo.abs() <= error => Self::WithinError,
            Some((elo, _)) if counts.samples() >= MIN_SAMPLES => Self::of_sign(elo > 0.0),
            _ => Self::by_sign_test(counts),
        }
    }

    /// The test is exact and two-sided, at 5%.
    fn by_sign_test(counts: Counts) -> Self {
        let samples = |is_counted: fn(f64) -> bool| {
            counts.cells().filter(|&(score, _)| is_counted(score)).map(|(_, count)| count).fold(0, u64::saturating_add)
        };
        let (won, lost) = (samples(|score| score > 0.5), samples(|score| score < 0.5));
        let is_clear = Binomial::new(0.5, won.saturating_add(lost)).is_ok_and(|it| it.cdf(won.min(lost)) < 0.025);
        if is_clear { Self::of_sign(won > lost) } else { Self::Unknown }
    }

    fn of_sign(is_ahead: bool) -> Self {
        if is_ahead { Self::Ahead } else { Self::Behind }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_or_lopsided_pairs_need_a_sign_test() {
        for (pairs, lead) in [
            ([0, 0, 0, 0, 0], Lead::Unknown),
            ([0, 0, 50, 0, 0], Lead::Unknown),
            // Five heads in a row have a two-sided chance of 6.25%, and six of 3.1%.
            ([0, 0, 0, 0, 5], Lead::Unknown),
            ([0, 0, 0, 0, 6], Lead::Ahead),
            ([0, 6, 0, 0, 0], Lead::Behind),
            // This interval excludes zero.
            ([0, 0, 0, 2, 1], Lead::Unknown),
            ([5, 10, 20, 11, 5], Lead::WithinError),
            ([10, 20, 20, 5, 1], Lead::Behind),
        ] {
            assert_eq!(Lead::of(Counts::Pairs(pairs)), lead, "{pairs:?}");
        }
    }
}
