//! All the games of a line, reduced to a weighted regression for each parameter.
//!
//! With `z` the distance from the champion in sizes, a parameter is worth `slope·z - curvature·z² + skew·lopsided(z)`
//! Elo. The skew is a nuisance: a lopsided peak looks like a slope to a wide chord, and the term keeps the tuner from
//! believing it.

use std::f64::consts::LN_10;

use super::brood::Brood;
use super::gene::Gene;
use crate::tuner::Parameter;

/// The Elo that a pair's score of 1 stands for, between nearly equal players.
const ELO_PER_SCORE: f64 = 800.0 / LN_10;
/// The parabola is trusted to about this many mutations from the champion.
const TRUSTED_MUTATIONS: f64 = 4.0;

pub(super) const SLOPE: usize = 0;
pub(super) const CURVATURE: usize = 1;
pub(super) const SKEW: usize = 2;
pub(super) const ELO: usize = 3;

/// Weighted sums, over all chords, of the products of the three terms and the Elo observed.
pub(super) type Evidence = [[f64; 4]; 4];

pub(super) fn gather(broods: &[Brood], index: usize, parameter: &Parameter, gene: &Gene) -> Evidence {
    let trusted = TRUSTED_MUTATIONS * (gene.mutation / parameter.size());
    let remoteness = |z: f64| z * z / (z * z + trusted * trusted);
    let lopsided = |z: f64| z * z.abs() * remoteness(z).sqrt();
    let misfit = |z: f64| (gene.curve.curvature * (z * remoteness(z)).powi(2)).powi(2);

    let mut sums = Evidence::default();
    for brood in broods.iter().filter(|brood| !brood.void) {
        let variance = brood.variance();
        // Lopsided pairs saturate, so that a score stands for more Elo.
        let elo_per_score = ELO_PER_SCORE / ((1.0 - variance) / 0.65).min(1.0);
        for chord in brood.chords[index].iter().filter(|chord| chord.pairs > 0) {
            let [top, bottom] = [chord.top, chord.bottom].map(|value| parameter.offset(value, gene.centre));
            let pairs = chord.pairs as f64;
            let elo = elo_per_score * chord.score / pairs;
            let terms = [top - bottom, bottom * bottom - top * top, lopsided(top) - lopsided(bottom), elo];
            let weight = 1.0 / (variance * elo_per_score.powi(2) / pairs + misfit(top) + misfit(bottom));
            for (row, left) in sums.iter_mut().zip(terms) {
                for (sum, right) in row.iter_mut().zip(terms) {
                    *sum += weight * left * right;
                }
            }
        }
    }
    sums
}
