//! A pair of games that a tuner asks for.

use super::Values;

/// Two settings that are to play each other, once with each colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub first: Values,
    pub second: Values,
    pub(super) purpose: Purpose,
}

/// Why a pair was proposed, which the method needs to know when the result comes back.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Purpose {
    /// The default method's main search tests a mirrored pair from the generation with this index.
    MainSearch(usize),
    /// The default method's restart tests a mirrored pair from the generation with this index.
    RestartSearch(usize),
    /// The default method's champion plays one of its offspring.
    TieCheck,
    /// The answer of the default method's restart plays that of the main search.
    Playoff,
    /// The classic method plays the phase with this number.
    Phase(u64),
    /// The elitist method evaluates two offspring of the lineage with this number.
    Lineage(u32),
    /// SPSA tests a perturbation, drawn when `counted` pairs had been counted. Each sign is 1 or -1.
    Perturbation { counted: u64, signs: Vec<i8> },
}
