//! What is tuned: named numbers with a start and a range.

use std::ops::Deref;

use serde::{Deserialize, Serialize, Serializer};

/// A bound of this size stands for none. It is the largest number that a user can give, and JSON can hold it.
pub const UNBOUNDED: f64 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Integer,
    Real,
    /// Off or on, tuned as 0 or 1.
    Switch,
}

/// SPSA's final perturbation and learning rate, as fishtest and OpenBench define them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpsaGains {
    pub c_end: f64,
    pub r_end: f64,
}

/// A checked parameter: all numbers are finite, `min < max`, and the start lies between them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    pub start: f64,
    pub min: f64,
    pub max: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gains: Option<SpsaGains>,
}

impl Parameter {
    pub fn is_bounded(&self) -> bool {
        self.min != -UNBOUNDED && self.max != UNBOUNDED
    }

    /// A value as an engine or a command expects to read it.
    pub fn format(&self, value: f64) -> String {
        match self.kind {
            Kind::Integer => (value.round() as i64).to_string(),
            Kind::Real => (value + 0.0).to_string(),
            Kind::Switch => (value >= 0.5).to_string(),
        }
    }
}

/// One value for each parameter, in the parameters' order.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Values(pub Vec<f64>);

impl Values {
    pub fn start(parameters: &[Parameter]) -> Self {
        Self(parameters.iter().map(|parameter| parameter.start).collect())
    }
}

impl Deref for Values {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

/// Whole numbers are written without a point: the journal holds two lists of values for every pair.
impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Number {
            Whole(i32),
            Real(f64),
        }
        serializer.collect_seq(self.0.iter().map(|&value| match value as i32 {
            whole if f64::from(whole) == value => Number::Whole(whole),
            _ => Number::Real(value),
        }))
    }
}
