//! A value for every feature in both phases: first the terms, then a piece-square table for each role.

use std::fmt;
use std::ops::{Index, IndexMut, Range, RangeInclusive};

use shakmaty::Role;

use super::{Term, TermSpec};

const TERMS: usize = Term::DECLARATIONS.len();
pub const FEATURES: usize = TERMS + 6 * 64;

/// The features of a role's piece-square table, from a8 to h1 as a diagram shows them.
pub fn table(role: Role) -> Range<usize> {
    let start = TERMS + (role as usize - 1) * 64;
    start..start + 64
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Middlegame,
    Endgame,
}

impl Phase {
    pub const ALL: [Self; 2] = [Self::Middlegame, Self::Endgame];

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Middlegame => "Mg",
            Self::Endgame => "Eg",
        }
    }
}

/// Centipawns, by feature and then by [`Phase`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weights(pub [[i32; 2]; FEATURES]);

impl Weights {
    pub fn naive() -> Self {
        Self(std::array::from_fn(|feature| [Term::DECLARATIONS.get(feature).map_or(0, |term| term.naive); 2]))
    }

    pub fn shipped() -> Self {
        Self::naive().overlaid(include_str!("weights.toml")).expect("the shipped weights are valid")
    }

    /// The values that a feature's weights may take.
    pub fn range(feature: usize) -> RangeInclusive<i32> {
        Term::DECLARATIONS.get(feature).map_or(-1000..=1000, |term| term.min..=term.max)
    }

    /// Whether a feature is a square of a piece-square table.
    pub fn is_square(feature: usize) -> bool {
        feature >= TERMS
    }
}

/// One term's weight in one phase: a UCI option, displayed as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    term: usize,
    phase: Phase,
}

impl Scalar {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TERMS).flat_map(|term| Phase::ALL.map(|phase| Self { term, phase }))
    }

    /// Ignores case, as UCI does.
    pub fn named(name: &str) -> Option<Self> {
        let (prefix, rest) = name.split_at_checked(4)?;
        let (stem, suffix) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
        let term = Term::DECLARATIONS.iter().position(|term| term.name.eq_ignore_ascii_case(stem))?;
        let phase = Phase::ALL.into_iter().find(|phase| phase.suffix().eq_ignore_ascii_case(suffix))?;
        prefix.eq_ignore_ascii_case("Eval").then_some(Self { term, phase })
    }

    pub fn declaration(self) -> &'static TermSpec {
        &Term::DECLARATIONS[self.term]
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Eval{}{}", self.declaration().name, self.phase.suffix())
    }
}

impl Index<Scalar> for Weights {
    type Output = i32;

    fn index(&self, scalar: Scalar) -> &i32 {
        &self.0[scalar.term][scalar.phase as usize]
    }
}

impl IndexMut<Scalar> for Weights {
    fn index_mut(&mut self, scalar: Scalar) -> &mut i32 {
        &mut self.0[scalar.term][scalar.phase as usize]
    }
}
