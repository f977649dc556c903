//! A pair of games that a tuner asks for.

use serde::{Deserialize, Serialize};

use super::Values;

/// Two settings that are to play each other, once with each colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub first: Values,
    pub second: Values,
    pub(super) purpose: Purpose,
}

/// What the tuner must be reminded of when the result comes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Purpose {
    /// Mirrored offspring from this brood of the reigning line.
    Twins(usize),
    /// Mirrored offspring from this brood of a rival line.
    RivalTwins(usize),
    /// The champion against one of its offspring.
    Audit,
    /// A rival line's answer against the reigning one.
    Duel,
    /// A pair of the classic method's contest with this number.
    Contest(u64),
    /// Offspring of the elitist method's line with this number.
    Offspring(u32),
    /// SPSA's perturbation, a `+` or `-` for each parameter, drawn when `finished` pairs had been counted.
    Perturbation { finished: u64, signs: String },
}
