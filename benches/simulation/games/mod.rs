//! Simulated engines whose true strength is known, and tunes that are played on them.

mod engine;
mod landscape;
mod peak;

use std::collections::VecDeque;

use highlander::internal::Tuner;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

pub use self::engine::SimulatedEngine;
pub use self::landscape::Landscape;

/// Plays a tune to its end with at most `window` pairs in flight, and returns the Elo by which its answer falls short
/// of the best possible.
pub fn tune(engine: &SimulatedEngine, tuner: &mut Tuner, window: u64, seed: u64) -> f64 {
    let (mut in_flight, mut rng) = (VecDeque::new(), Xoshiro256PlusPlus::seed_from_u64(seed));
    loop {
        while (in_flight.len() as u64) < window
            && let Some(proposal) = tuner.propose()
        {
            tuner.issue(&proposal);
            in_flight.push_back(proposal);
        }
        let Some(proposal) = in_flight.pop_front() else { return engine.loss(&tuner.findings().best) };
        tuner.count(&proposal, engine.play_pair(&proposal.first, &proposal.second, &mut rng));
    }
}
