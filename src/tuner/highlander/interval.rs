//! The interval that holds a parameter's optimum. Its posterior is a mixture, whose tails are longer than a Gaussian's.

use crate::stats::{Z_95, normal_cdf};

/// The optimum if the parameter has one of the grid's curvatures, in the parameter's own units.
pub(super) struct PossiblePeak {
    pub probability: f64,
    pub mean: f64,
    pub deviation: f64,
}

/// Returns the deviation that a Gaussian would need for its 95% interval around `value` to be that of the mixture. It
/// is `None` if that is above `most`.
pub(super) fn uncertainty(peaks: &[PossiblePeak], value: f64, most: f64) -> Option<f64> {
    let total: f64 = peaks.iter().map(|peak| peak.probability).sum();
    let covers = |deviation: f64| {
        let beyond = |peak: &PossiblePeak| {
            let tail = |offset: f64| normal_cdf(-(Z_95 * deviation + offset) / peak.deviation);
            peak.probability * (tail(peak.mean - value) + tail(value - peak.mean))
        };
        peaks.iter().map(beyond).sum::<f64>() < 0.05 * total
    };
    // Each step halves the logarithm of the ratio within which the answer lies.
    let ratios = (0..12).map(|step| 2f64.powf(16.0 / f64::from(1 << step)));
    covers(most).then(|| ratios.fold(most, |known, ratio| if covers(known / ratio) { known / ratio } else { known }))
}
