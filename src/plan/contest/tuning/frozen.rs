//! Hides a tune's frozen parameters from its tuner. They keep their start in every game and in the result.

use crate::plan::TunePlan;
use crate::tuner::{EarlierTune, Findings, Parameter, ParameterFindings, Values};

pub(super) struct ActiveParameters {
    /// The indices in the plan of those that are not frozen.
    indices: Vec<usize>,
    start: Values,
}

impl ActiveParameters {
    pub fn of(tune: &TunePlan) -> Self {
        let indices = (0..tune.parameters.len()).filter(|&index| !tune.is_frozen(index)).collect();
        Self { indices, start: Values::start(&tune.parameters) }
    }

    pub fn among(&self, parameters: &[Parameter]) -> Vec<Parameter> {
        self.indices.iter().map(|&index| parameters[index].clone()).collect()
    }

    pub fn in_games(&self, earlier: &[EarlierTune]) -> Vec<EarlierTune> {
        earlier.iter().map(|games| games.reordered(self.indices.iter().copied().map(Some))).collect()
    }

    /// Adds the frozen parameters to a tuner's values.
    pub fn all_values(&self, active: &Values) -> Values {
        Values(self.spread(self.start.0.clone(), active.0.iter().copied()))
    }

    pub fn all_findings(&self, active: Findings) -> Findings {
        let unknown = vec![ParameterFindings::default(); self.start.len()];
        let best = self.all_values(&active.best);
        Findings { best, parameters: self.spread(unknown, active.parameters.into_iter()), ..active }
    }

    fn spread<T>(&self, mut all: Vec<T>, active: impl Iterator<Item = T>) -> Vec<T> {
        self.indices.iter().zip(active).for_each(|(&index, item)| all[index] = item);
        all
    }
}
