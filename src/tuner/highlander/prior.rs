//! The prior of a parameter's Elo curve: weights on the [grid](super::grid), for each class of engine.
//!
//! The class is inferred from all parameters together. So the values of a tuned engine move only on strong evidence,
//! and those of an untuned one move readily. A class is a pair of a [`CurvatureClass`] and a [`DistanceClass`].

use std::sync::LazyLock;

use super::grid::{self, DISTANCES, LOSSES, ROWS, log_normal};

/// The probability that a parameter has no effect at all.
pub(super) const NO_EFFECT: f64 = 0.25;
/// The probability that a start misleads about the scale.
pub(super) const MISLEADING_START: f64 = 0.015;
/// A few parameters are far from their optima, whatever the others are.
const BADLY_SET: Exceptions = Exceptions { share: 0.015, distance: 0.4, spread: 1.0 };
/// A patch moves a few optima far, whatever it does to the others.
const MOVED_FAR: Exceptions = Exceptions { share: 0.1, distance: 0.35, spread: 0.6 };
/// An engine whose parameters typically start this many scales from their optima, or fewer, is already tuned.
const TUNED_DISTANCE: f64 = 0.065;

/// The spreads are standard deviations of logarithms. These three hold within one engine, whose parameters differ
/// much or little in how much they matter.
const WIDE_SPREAD: f64 = 1.45;
const NARROW_SPREAD: f64 = 0.7;
const DISTANCE_SPREAD: f64 = 0.15;
/// The odds of the narrow spread against the wide one.
const NARROW_ODDS: f64 = 0.5;
/// These two say how the typical curvatures of all engines are distributed.
const USUAL_CURVATURE: f64 = 25.0;
const ENGINES_CURVATURE_SPREAD: f64 = 2.0;

/// The odds of each typical distance, from 0.011 scales to 0.7 in steps of √2. The first seven are chosen so that a
/// perfect engine is left alone, and one with a few Elo to gain is not. The last two let the first generations take the
/// long steps that can reach a higher peak.
const DISTANCE_ODDS: [f64; 13] = [1.2, 0.0, 0.0, 0.0, 0.5, 1.1, 1.0, 0.3, 0.2, 0.15, 0.2, 0.65, 0.65];
/// After an earlier tune, the distance is that by which the optima have moved since.
const MOVE_ODDS: [f64; 13] = [1.0, 0.0, 0.0, 0.1, 0.0, 0.05, 0.0, 0.02, 0.0, 0.01, 0.0, 0.01, 0.0];

pub(super) static PRIOR: LazyLock<Prior> = LazyLock::new(|| Prior::new(&DISTANCE_ODDS, BADLY_SET));
pub(super) static PRIOR_AFTER_TUNE: LazyLock<Prior> =
    LazyLock::new(|| Prior { is_of_moves: true, ..Prior::new(&MOVE_ODDS, MOVED_FAR) });

/// The parameters that do not have their engine's typical distance.
#[derive(Clone, Copy)]
struct Exceptions {
    share: f64,
    distance: f64,
    spread: f64,
}

/// Engines whose parameters matter about so much.
pub(super) struct CurvatureClass {
    typical: f64,
    log_prior: f64,
    pub weights: [f64; ROWS],
}

/// Engines whose parameters start about so far from their optima.
pub(super) struct DistanceClass {
    typical: f64,
    log_prior: f64,
    pub weights: [f64; DISTANCES],
}

pub(super) struct EngineClass {
    /// These two are indices into the prior's lists.
    pub curvatures: usize,
    pub distances: usize,
    /// The weights for a parameter whose scale is unknown. All its curvatures are equally likely.
    pub losses: [f64; LOSSES],
    pub log_prior: f64,
    pub is_tuned: bool,
}

pub(super) struct Prior {
    pub curvatures: Vec<CurvatureClass>,
    pub distances: Vec<DistanceClass>,
    pub classes: Vec<EngineClass>,
    /// Its distances are how far the optima have moved since an earlier search, and not how far the start is from them.
    pub is_of_moves: bool,
}

impl Prior {
    fn new(distance_odds: &[f64], exceptions: Exceptions) -> Self {
        let typical_curvatures = (0..11).map(|step| 0.7 * 2f64.powi(step));
        let spreads = [(WIDE_SPREAD, 1.0), (NARROW_SPREAD, NARROW_ODDS)];
        let curvatures: Vec<_> =
            typical_curvatures.flat_map(|typical| spreads.map(|it| CurvatureClass::new(typical, it))).collect();
        let columns = distance_odds.iter().enumerate().filter(|(_, odds)| **odds > 0.0);
        let distances: Vec<_> =
            columns.map(|(column, &odds)| DistanceClass::new(grid::distance(column), odds, exceptions)).collect();
        let mut classes = Vec::new();
        for (curvature_index, curvature) in curvatures.iter().enumerate() {
            classes.extend(distances.iter().enumerate().map(|(distance_index, distance)| EngineClass {
                curvatures: curvature_index,
                distances: distance_index,
                losses: log_normal(grid::loss, curvature.typical * distance.typical.powi(2), 2.0),
                log_prior: curvature.log_prior + distance.log_prior,
                is_tuned: distance.typical <= TUNED_DISTANCE,
            }));
        }
        Self { curvatures, distances, classes, is_of_moves: false }
    }
}

impl CurvatureClass {
    fn new(typical: f64, (spread, odds): (f64, f64)) -> Self {
        let log_prior = odds.ln() - ((typical / USUAL_CURVATURE).ln() / ENGINES_CURVATURE_SPREAD).powi(2) / 2.0;
        Self { typical, log_prior, weights: log_normal(grid::curvature, typical, spread) }
    }
}

impl DistanceClass {
    fn new(typical: f64, odds: f64, Exceptions { share, distance, spread }: Exceptions) -> Self {
        let near: [f64; DISTANCES] = log_normal(grid::distance, typical, DISTANCE_SPREAD);
        let far: [f64; DISTANCES] = log_normal(grid::distance, distance, spread);
        let weights = std::array::from_fn(|index| (1.0 - share) * near[index] + share * far[index]);
        Self { typical, log_prior: odds.ln(), weights }
    }
}
