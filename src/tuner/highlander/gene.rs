//! What a line knows about one parameter.

use serde::{Deserialize, Serialize};

use super::mutation;
use super::prior::PRIOR;
use crate::tuner::{Parameter, ParameterFindings, Values};

/// Values and distances are in the parameter's own units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Gene {
    /// Where the line began.
    pub anchor: f64,
    /// The champion's value, not rounded.
    pub centre: f64,
    /// The value that the user would get now.
    pub answer: f64,
    pub mutation: f64,
    /// The limit that a failed audit has put on the mutation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ceiling: Option<f64>,
    pub curve: Curve,
}

/// The expected Elo `z` sizes from the centre is `slope · z - curvature · z²`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Curve {
    pub slope: f64,
    pub curvature: f64,
    /// The standard deviation of the slope.
    pub doubt: f64,
    /// The probability that the parameter has no effect.
    pub inert: f64,
}

impl Curve {
    pub fn elo(&self, z: f64) -> f64 {
        (self.slope - self.curvature * z) * z
    }

    pub fn peak(&self) -> f64 {
        self.slope / (2.0 * self.curvature)
    }
}

/// The genes of a line that begins at `anchor`.
pub(super) fn founders(parameters: &[Parameter], anchor: &Values) -> Vec<Gene> {
    let founder = |(parameter, &anchor): (&Parameter, &f64)| {
        let mutation = mutation::first(parameter);
        let curve = Curve { slope: 0.0, curvature: (parameter.size() / mutation).powi(2), doubt: 0.0, inert: 0.0 };
        Gene { anchor, centre: anchor, answer: anchor, mutation, ceiling: None, curve }
    };
    parameters.iter().zip(anchor.iter()).map(founder).collect()
}

impl Gene {
    /// Moves the champion, and with it the origin of the curve.
    pub fn move_to(&mut self, parameter: &Parameter, centre: f64) {
        self.curve.slope -= 2.0 * self.curve.curvature * parameter.offset(centre, self.centre);
        self.centre = centre;
    }

    /// The Elo expected from playing `value` in place of the anchor.
    pub fn gain(&self, parameter: &Parameter, value: f64) -> f64 {
        let elo = |value| self.curve.elo(parameter.offset(value, self.centre));
        (elo(value) - elo(self.anchor)).max(0.0)
    }

    /// The Elo that knowing the slope exactly would be expected to bring.
    pub fn remaining_elo(&self, parameter: &Parameter) -> f64 {
        let Curve { curvature, doubt, .. } = self.curve;
        (doubt * doubt / (4.0 * curvature)).min(doubt * (self.mutation / parameter.size()) / 2.0)
    }

    pub fn describe(&self, parameter: &Parameter, findings: &mut ParameterFindings) {
        let in_units = |z: f64| Some(z * parameter.size()).filter(|distance| distance.is_finite());
        let uncertainty = in_units(self.curve.doubt / (2.0 * self.curve.curvature));
        findings.uncertainty = uncertainty.filter(|&uncertainty| uncertainty <= self.mutation);
        findings.gain = Some(self.gain(parameter, self.answer));
        findings.peak = in_units(self.curve.peak()).map(|way| self.centre + way).filter(|peak| peak.is_finite());
        findings.sensitivity = in_units(self.curve.curvature.sqrt().recip());
        findings.mutation_size = Some(self.mutation);
        // The games have not made an effect any likelier than it was before them.
        findings.no_effect = Some(self.curve.inert >= PRIOR.assumptions.inert);
    }
}
