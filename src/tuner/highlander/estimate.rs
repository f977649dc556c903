//! What a search knows about one parameter.

use super::belief::Belief;
use super::interval::{self, PossiblePeak};
use super::mutation;
use super::prior::NO_EFFECT;
use crate::tuner::scale::Scale;
use crate::tuner::{Parameter, ParameterFindings};

/// Values and distances are in the parameter's own units.
pub(super) struct ParameterEstimate {
    pub parameter: Parameter,
    pub scale: Scale,
    /// The value at which the search began.
    pub origin: f64,
    pub belief: Belief,
    /// The champion's value, not rounded.
    pub centre: f64,
    /// The value that the user would get now.
    pub answer: f64,
    pub mutation: f64,
    /// The limit that a failed tie check has put on the mutation.
    pub mutation_cap: Option<f64>,
    pub curve: EloCurve,
    pub peaks: Vec<PossiblePeak>,
}

/// The expected Elo `z` scales from the centre is `slope · z - curvature · z²`.
pub(super) struct EloCurve {
    pub slope: f64,
    pub curvature: f64,
    /// The standard error of the slope.
    pub slope_error: f64,
    /// The probability that the parameter has no effect.
    pub no_effect: f64,
}

impl EloCurve {
    fn elo(&self, z: f64) -> f64 {
        (self.slope - self.curvature * z) * z
    }

    /// The `z` with the highest expected Elo.
    pub fn peak(&self) -> f64 {
        self.slope / (2.0 * self.curvature)
    }
}

impl ParameterEstimate {
    pub fn new(parameter: &Parameter, scale: Scale, origin: f64) -> Self {
        let (parameter, mutation) = (parameter.clone(), mutation::initial(parameter, scale));
        let curve =
            EloCurve { slope: 0.0, curvature: (scale.length / mutation).powi(2), slope_error: 0.0, no_effect: 0.0 };
        let (belief, peaks) = (Belief::without_games(origin, 0.0), Vec::new());
        Self {
            parameter,
            scale,
            origin,
            belief,
            centre: origin,
            answer: origin,
            mutation,
            mutation_cap: None,
            curve,
            peaks,
        }
    }

    pub fn at_start(parameter: &Parameter) -> Self {
        Self::new(parameter, Scale::of(parameter), parameter.start)
    }

    /// The distance from the centre to `value`, in scales.
    pub fn offset(&self, value: f64) -> f64 {
        self.scale.offset(value, self.centre)
    }

    /// The value so many scales from the centre.
    pub fn value_at(&self, offset: f64) -> f64 {
        (self.centre + self.scale.length * offset).clamp(f64::MIN, f64::MAX)
    }

    /// Moves the centre, and restates the curve so that its peak stays where it is.
    pub fn move_to(&mut self, centre: f64) {
        self.curve.slope -= 2.0 * self.curve.curvature * self.offset(centre);
        self.centre = centre;
    }

    /// The Elo expected from playing `value` in place of the origin.
    pub fn gain(&self, value: f64) -> f64 {
        (self.curve.elo(self.offset(value)) - self.curve.elo(self.offset(self.origin))).max(0.0)
    }

    /// The Elo that knowing the slope exactly would be expected to bring.
    pub fn remaining_elo(&self) -> f64 {
        let EloCurve { curvature, slope_error: error, .. } = self.curve;
        (error * error / (4.0 * curvature)).min(error * (self.mutation / self.scale.length) / 2.0)
    }

    pub fn describe(&self, findings: &mut ParameterFindings) {
        let in_units = |z: f64| Some(z * self.scale.length).filter(|distance| distance.is_finite());
        findings.uncertainty = interval::uncertainty(&self.peaks, self.answer, self.mutation);
        findings.gain = Some(self.gain(self.answer));
        findings.peak = in_units(self.curve.peak()).map(|offset| self.centre + offset).filter(|peak| peak.is_finite());
        findings.sensitivity = in_units(self.curve.curvature.sqrt().recip());
        // The games have not made an effect any likelier than it was before them.
        findings.no_effect = Some(self.curve.no_effect >= NO_EFFECT);
    }
}
