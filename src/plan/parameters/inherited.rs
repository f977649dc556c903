//! The parameters that a tune takes over from an earlier one, and the values at which they start.

use super::ParameterRequest;
use crate::tuner::{Parameter, Values};

pub struct Inherited {
    /// These have the earlier tune's starts.
    pub parameters: Vec<Parameter>,
    pub result: Values,
    pub minimal: Values,
    /// A result says nothing of the best values at another limit, so there the tune starts from the engine's own.
    pub is_same_limit: bool,
}

impl Inherited {
    /// Returns a request for each parameter. `present` gives its value in the engine, if that is known.
    pub fn requests(&self, present: impl Fn(&str) -> Option<f64>) -> Vec<ParameterRequest> {
        let starts_at_result = self.starts_at_result(&present);
        let request = |(parameter, &result): (&Parameter, &f64)| {
            let &Parameter { ref name, kind, start, min, max, gains } = parameter;
            let own = present(name).unwrap_or(if self.is_same_limit { result } else { start });
            let start = if starts_at_result { result } else { own };
            let [start, min, max] = [start, min.min(start), max.max(start)].map(Some);
            ParameterRequest { name: name.clone(), kind: Some(kind), start, min, max, gains, ..Default::default() }
        };
        self.parameters.iter().zip(self.result.iter()).map(request).collect()
    }

    /// An engine that has all the minimal changes has had the result applied, perhaps only in part. Its own values are
    /// then the start, so that the next result can be applied in turn.
    fn starts_at_result(&self, present: impl Fn(&str) -> Option<f64>) -> bool {
        let changes = self.parameters.iter().zip(self.minimal.iter()).filter(|(it, value)| it.start != **value);
        let applied: Vec<bool> = changes.filter_map(|(it, &value)| Some(present(&it.name)? == value)).collect();
        self.is_same_limit && (applied.is_empty() || applied.contains(&false))
    }
}
