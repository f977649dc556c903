//! Positions reduced, once, to the rows of a sparse regression.

use std::ops::Range;

use shakmaty::{Chess, Position};

use crate::engines::chess::eval::{Counter, FEATURES, Taper, count_features};

/// Each feature's weights in centipawns, for the middlegame and the endgame.
pub type FloatWeights = [[f32; 2]];

#[derive(Default)]
pub struct FeatureMatrix {
    pub rows: Vec<FeatureRow>,
    /// Each feature that one side has more of, and how many more White has.
    entries: Vec<(u16, i16)>,
}

pub struct FeatureRow {
    entries: Range<usize>,
    /// How much the middlegame and the endgame count in this position.
    shares: [f32; 2],
    pub target: f32,
}

struct FeatureCounts([i16; FEATURES]);

impl Counter for FeatureCounts {
    fn add(&mut self, feature: usize, count: i32) {
        self.0[feature] += count as i16;
    }
}

impl FeatureMatrix {
    pub fn push(&mut self, position: &Chess, target: f32) {
        let mut counts = FeatureCounts([0; FEATURES]);
        count_features(position, &mut counts);
        let start = self.entries.len();
        self.entries.extend((0..).zip(counts.0).filter(|&(_, count)| count != 0));
        let taper = Taper::of(position.board());
        let shares = [taper.middlegame, taper.endgame].map(|share| share as f32 / Taper::WHOLE as f32);
        self.rows.push(FeatureRow { entries: start..self.entries.len(), shares, target });
    }

    /// Returns the evaluation in centipawns for White.
    pub fn evaluate(&self, row: &FeatureRow, values: &FloatWeights) -> f32 {
        let mut sums = [0.0; 2];
        for &(feature, count) in &self.entries[row.entries.clone()] {
            let [middlegame, endgame] = values[usize::from(feature)];
            sums = [sums[0] + middlegame * f32::from(count), sums[1] + endgame * f32::from(count)];
        }
        sums[0] * row.shares[0] + sums[1] * row.shares[1]
    }

    /// Adds `factor` times the gradient of [`Self::evaluate`].
    pub fn add_gradient(&self, row: &FeatureRow, factor: f32, gradient: &mut FloatWeights) {
        let factors = row.shares.map(|share| share * factor);
        for &(feature, count) in &self.entries[row.entries.clone()] {
            let slopes = &mut gradient[usize::from(feature)];
            *slopes = [slopes[0] + factors[0] * f32::from(count), slopes[1] + factors[1] * f32::from(count)];
        }
    }

    /// Counts the rows in which each feature occurs.
    pub fn occurrences(&self) -> Vec<f32> {
        let mut occurrences = vec![0u64; FEATURES];
        self.entries.iter().for_each(|&(feature, _)| occurrences[usize::from(feature)] += 1);
        occurrences.into_iter().map(|count| count as f32).collect()
    }
}
