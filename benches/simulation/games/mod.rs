//! Simulated engines whose true strength is known, and tunes that are played on them.

mod engine;
mod landscape;
mod peak;

use std::collections::VecDeque;

use highlander::internal::{Findings, GameSums, Tuner};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

pub use self::engine::SimulatedEngine;
pub use self::landscape::Landscape;

/// Plays a tune to its end with at most `window` pairs in flight, and returns the Elo by which its answer falls short
/// of the best possible.
pub fn tune(engine: &SimulatedEngine, tuner: &mut Tuner, window: u64, seed: u64) -> f64 {
    engine.loss(&play(engine, tuner, window, seed, None).best)
}

/// As [`tune`], but it returns the findings, and adds the pairs to `sums`.
pub fn play(
    engine: &SimulatedEngine,
    tuner: &mut Tuner,
    window: u64,
    seed: u64,
    mut sums: Option<&mut GameSums>,
) -> Findings {
    let (mut in_flight, mut rng) = (VecDeque::new(), Xoshiro256PlusPlus::seed_from_u64(seed));
    loop {
        while (in_flight.len() as u64) < window
            && let Some(proposal) = tuner.propose()
        {
            tuner.issue(&proposal);
            in_flight.push_back(proposal);
        }
        let Some(proposal) = in_flight.pop_front() else { return tuner.findings() };
        let score = engine.play_pair(&proposal.first, &proposal.second, &mut rng);
        tuner.count(&proposal, score);
        if let Some(sums) = &mut sums {
            sums.add([&proposal.first, &proposal.second], score);
        }
    }
}
