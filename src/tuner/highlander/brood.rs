//! One generation's offspring, and the tally of their games.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::gene::Gene;
use crate::tuner::{Parameter, Proposal, Values};

/// How far a chord reaches on its long and on its short side, in mutations.
const LONG_REACH: f64 = 1.165;
const SHORT_REACH: f64 = 0.725;

/// Two values of a parameter that twins are given, one each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(f64, f64, u64, f64)", into = "(f64, f64, u64, f64)")]
pub(super) struct Chord {
    pub top: f64,
    pub bottom: f64,
    pub pairs: u64,
    /// The sum of the scores of the twin that had the top.
    pub score: f64,
}

// A checkpoint holds two chords for every parameter and generation, so they are stored without field names.
impl From<(f64, f64, u64, f64)> for Chord {
    fn from((top, bottom, pairs, score): (f64, f64, u64, f64)) -> Self {
        Self { top, bottom, pairs, score }
    }
}

impl From<Chord> for (f64, f64, u64, f64) {
    fn from(chord: Chord) -> Self {
        (chord.top, chord.bottom, chord.pairs, chord.score)
    }
}

/// One chord leans up and one down: their mean measures the slope and their difference the curvature.
/// `dither`, within ±0.5, lets whole values average to a centre that lies between them.
pub(super) fn chords(parameter: &Parameter, gene: &Gene, dither: f64) -> [Chord; 2] {
    let centre = if parameter.is_whole() { gene.centre + dither } else { gene.centre };
    let level = |reach: f64| parameter.snap(centre + reach * gene.mutation, gene.mutation);
    [(LONG_REACH, SHORT_REACH), (SHORT_REACH, LONG_REACH)].map(|(up, down)| {
        let (top, mut bottom) = (level(up), level(-down));
        if top == bottom {
            bottom = parameter.neighbour(top, up > down);
        }
        Chord { top: top.max(bottom), bottom: top.min(bottom), pairs: 0, score: 0.0 }
    })
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Brood {
    /// The champion that bred it.
    pub centres: Vec<f64>,
    pub mutations: Vec<f64>,
    pub chords: Vec<[Chord; 2]>,
    pub pairs: u64,
    pub squared_scores: f64,
    /// An audit found its offspring broken, so their games say nothing.
    pub void: bool,
}

impl Brood {
    pub fn new(parameters: &[Parameter], genes: &[Gene], rng: &mut impl Rng) -> Self {
        let chords =
            parameters.iter().zip(genes).map(|(parameter, gene)| chords(parameter, gene, rng.random_range(-0.5..0.5)));
        Self {
            centres: genes.iter().map(|gene| gene.centre).collect(),
            mutations: genes.iter().map(|gene| gene.mutation).collect(),
            chords: chords.collect(),
            pairs: 0,
            squared_scores: 0.0,
            void: false,
        }
    }

    /// Two offspring that differ in every parameter. One coin picks its chord, another who gets the top.
    pub fn twins(&self, rng: &mut impl Rng) -> (Values, Values) {
        let (first, second) = (self.chords.iter())
            .map(|chords| {
                let coins = rng.next_u32() as usize;
                let Chord { top, bottom, .. } = chords[coins & 1];
                let ends = [top, bottom];
                (ends[(coins >> 1) & 1], ends[(!coins >> 1) & 1])
            })
            .unzip();
        (Values(first), Values(second))
    }

    pub fn count(&mut self, twins: &Proposal, score: f64) {
        for ((chords, &first), &second) in self.chords.iter_mut().zip(twins.first.iter()).zip(twins.second.iter()) {
            let is_second_chord = (first.max(second) != chords[0].top) | (first.min(second) != chords[0].bottom);
            let chord = &mut chords[usize::from(is_second_chord)];
            chord.pairs += 1;
            chord.score += score * (first - second).signum();
        }
        self.pairs += 1;
        self.squared_scores += score * score;
    }

    pub fn mean_squared_score(&self) -> f64 {
        self.squared_scores / self.pairs.max(1) as f64
    }

    /// The variance of a pair's score, drawn towards the usual 0.3 while there are few pairs.
    pub fn variance(&self) -> f64 {
        (self.squared_scores + 2.4) / (self.pairs as f64 + 8.0)
    }
}
