//! The findings that the first release reported from a stored tuner. These formulas must stay as they are, whatever
//! today's tuner does, so they share no code with it.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::journal::record::{FindingsRecord, ParameterRecord};
use crate::tuner::{Kind, Parameter, Values};

#[derive(Deserialize)]
pub struct OldGeneration {
    pub pairs: u64,
    number: u64,
    restarts: u32,
    champion: Values,
    uncertainty: Vec<Option<f64>>,
    remaining_elo: Option<f64>,
}

/// The parts of the first release's tuner that its reports used.
#[derive(Deserialize)]
pub struct Checkpoint {
    run: Progress,
    state: MethodState,
}

#[derive(Deserialize)]
struct Progress {
    parameters: Vec<Parameter>,
    budget: u64,
    issued: u64,
    counted: u64,
}

/// The field of the run's method is set. The other methods know no more than their champion.
#[derive(Deserialize)]
struct MethodState {
    highlander: Option<HighlanderState>,
    elitist: Option<ElitistState>,
}

#[derive(Deserialize)]
struct HighlanderState {
    reigning: Model,
}

#[derive(Deserialize)]
struct ElitistState {
    lines: Vec<IgnoredAny>,
    births: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Model {
    genes: Vec<ParameterModel>,
    /// It is zero until the model has been fitted.
    crowned_at: u64,
    already_tuned: Option<f64>,
}

#[derive(Deserialize)]
struct ParameterModel {
    anchor: f64,
    centre: f64,
    answer: f64,
    curve: Curve,
}

#[derive(Deserialize)]
struct Curve {
    slope: f64,
    curvature: f64,
    inert: f64,
}

impl Checkpoint {
    pub fn has_spent_budget(&self) -> bool {
        self.run.counted >= self.run.budget.max(self.run.issued)
    }

    pub fn has_converged(&self) -> bool {
        self.state.elitist.as_ref().is_some_and(|it| it.lines.is_empty() && it.births.is_empty())
    }

    pub fn findings(&self, generation: &OldGeneration) -> FindingsRecord {
        let model = self.state.highlander.as_ref().map(|it| &it.reigning);
        let fitted = model.filter(|model| model.crowned_at > 0).map_or(&[][..], |model| &model.genes);
        let parameters = self.run.parameters.iter().zip(generation.champion.iter()).enumerate();
        let parameters = parameters.map(|(index, (parameter, &best))| {
            let has_two_values = parameter.kind != Kind::Real && parameter.max - parameter.min < 2.0;
            let at_bound = !has_two_values && (best <= parameter.min || best >= parameter.max);
            let uncertainty = generation.uncertainty.get(index).copied().flatten();
            let found = fitted.get(index).map(|it| it.findings(scale(parameter)));
            ParameterRecord { uncertainty, at_bound, ..found.unwrap_or_default() }
        });
        FindingsRecord {
            best: generation.champion.clone(),
            generations: generation.number,
            restarts: generation.restarts,
            remaining_elo: generation.remaining_elo,
            already_tuned: model.and_then(|model| model.already_tuned),
            parameters: parameters.collect(),
        }
    }
}

impl ParameterModel {
    fn findings(&self, scale: f64) -> ParameterRecord {
        let Curve { slope, curvature, inert } = self.curve;
        let elo = |value: f64| {
            let offset = (value / 2.0 - self.centre / 2.0) / scale * 2.0;
            (slope - curvature * offset) * offset
        };
        let finite = |value: f64| value.is_finite().then_some(value);
        ParameterRecord {
            gain: Some((elo(self.answer) - elo(self.anchor)).max(0.0)),
            peak: finite(self.centre + slope / (2.0 * curvature) * scale),
            sensitivity: finite(curvature.sqrt().recip() * scale),
            no_effect: Some(inert >= 0.2),
            ..ParameterRecord::default()
        }
    }
}

/// The distance that is the unit of a parameter's stored curve.
fn scale(parameter: &Parameter) -> f64 {
    let (span, is_whole) = ((parameter.max - parameter.min).min(f64::MAX), parameter.kind != Kind::Real);
    let magnitude = parameter.start.abs().max(if is_whole { 4.0 } else { 0.0 });
    let unit = match (is_whole, parameter.is_bounded()) {
        (true, _) => 1.0,
        (false, true) => (span / 1000.0).clamp(f64::MIN_POSITIVE, 1.0),
        (false, false) => 0.01,
    };
    let scale = if is_whole && span <= 16.0 {
        span / 2.0
    } else if parameter.start == 0.0 {
        span.min(20_000.0 * unit) / 2.0
    } else if span <= 32.0 * magnitude {
        magnitude.max(span / 4.0).min(span / 2.0)
    } else {
        magnitude
    };
    scale.max(f64::MIN_POSITIVE)
}
