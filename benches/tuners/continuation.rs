//! A tune that goes on from an earlier one after a patch, against a fresh one from the same values.

use highlander::internal::{GameSums, Method, Parameter, Values};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::experiment::{Experiment, Losses};
use crate::simulation::{SimulatedEngine, play, tune};

pub const COLUMNS: [&str; 5] =
    ["after the patch", "fresh, half the games", "fresh", "continued, half the games", "continued as at another limit"];
/// A patch moves an optimum by about as many scales as a `typical` engine starts away from it.
const MOVE: f64 = 0.35;

/// The first tune has the experiment's games, as has the longer of the fresh ones.
pub fn cells(experiment: &Experiment) -> Vec<String> {
    let (method, window) = (Method::default(), experiment.window());
    let half = Experiment { games: experiment.games / 2, ..experiment.clone() };
    let mut columns: [Vec<f64>; COLUMNS.len()] = Default::default();
    for (seed, engine) in &experiment.engines {
        let mut sums = GameSums::new(engine.parameters.len());
        let mut first = experiment.tuner(&method, engine.parameters.clone(), *seed);
        let result = play(engine, &mut first, window, *seed, Some(&mut sums)).best;
        let with_start = |(it, &start): (&Parameter, &f64)| Parameter { start, ..it.clone() };
        let parameters: Vec<_> = engine.parameters.iter().zip(result.iter()).map(with_start).collect();
        let (patched, seed) = (patched(engine, *seed), !*seed);
        let earlier =
            |is_same_limit| vec![sums.earlier_tune(&Values::start(&engine.parameters), &result, is_same_limit)];
        let tunes = [(&half, vec![]), (experiment, vec![]), (&half, earlier(true)), (&half, earlier(false))];
        columns[0].push(patched.loss(&result));
        for (column, (budget, earlier)) in columns[1..].iter_mut().zip(tunes) {
            let mut tuner = budget.tuner(&method, parameters.clone(), seed).after(&earlier);
            column.push(tune(&patched, &mut tuner, window, seed));
        }
    }
    columns.into_iter().map(|losses| Losses(losses).to_string()).collect()
}

/// Moves a tenth of the optima, rounded up or down at random.
fn patched(engine: &SimulatedEngine, seed: u64) -> SimulatedEngine {
    let (mut engine, mut rng) = (engine.clone(), Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32)));
    let count = engine.parameters.len();
    let moved = (count as f64 / 10.0 + rng.random::<f64>()) as usize;
    for index in sample(&mut rng, count, moved) {
        let (axis, Parameter { min, max, .. }) = (&mut engine.peak.axes[index], &engine.parameters[index]);
        let optimum = axis.optimum + MOVE * axis.scale * rng.sample::<f64, _>(StandardNormal);
        axis.optimum = optimum.round().clamp(*min, *max);
    }
    engine
}
