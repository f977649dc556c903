//! A command that is tuned for the number that it prints.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::chess::Seconds;

/// Values that differ by no more than this share are the same but for rounding, as when threads sum in any order.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ObjectiveSetup {
    /// The command as it was given, for people to read.
    pub command: String,
    pub program: PathBuf,
    /// These arguments precede the `NAME=VALUE` arguments.
    pub args: Vec<String>,
    pub dir: PathBuf,
    pub direction: Direction,
    /// The time limit of each evaluation.
    pub timeout: Seconds,
    pub is_noisy: bool,
    /// What the command printed for the start values in the pre-flight. These are the run's first evaluations.
    pub probes: Vec<f64>,
    /// The scripts among its arguments that the command was seen to write.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Minimize,
    Maximize,
}

impl Direction {
    /// The value with the sign that makes higher better.
    pub fn fitness(self, value: f64) -> f64 {
        if self == Self::Minimize { -value } else { value }
    }
}

pub fn are_same_value(one: f64, other: f64) -> bool {
    (one - other).abs() <= ROUNDING * one.abs()
}
