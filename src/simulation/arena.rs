//! Drives a tuner as the runner does, with simulated games.

use std::collections::VecDeque;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::Engine;
use crate::tuner::{Generation, Proposal, Tuner};

#[derive(Clone)]
pub struct Arena<'a> {
    engine: &'a Engine,
    window: usize,
    in_flight: VecDeque<Proposal>,
    rng: Xoshiro256PlusPlus,
}

impl<'a> Arena<'a> {
    /// `window` is the most pairs in flight.
    pub fn new(engine: &'a Engine, window: u64, seed: u64) -> Self {
        Self { engine, window: window as usize, in_flight: VecDeque::new(), rng: SeedableRng::seed_from_u64(seed) }
    }

    /// Plays until a generation ends; `None` once the tuner has nothing more to play.
    pub fn next_generation(&mut self, tuner: &mut Tuner) -> Option<Generation> {
        loop {
            while self.in_flight.len() < self.window
                && let Some(proposal) = tuner.propose()
            {
                tuner.issue(&proposal);
                self.in_flight.push_back(proposal);
            }
            let proposal = self.in_flight.pop_front()?;
            let score = self.engine.play_pair(&proposal.first, &proposal.second, &mut self.rng);
            if let Some(generation) = tuner.count(&proposal, score) {
                return Some(generation);
            }
        }
    }
}

/// Plays a tune to its end, and returns the Elo by which its answer falls short of the best possible.
pub fn tune(engine: &Engine, tuner: &mut Tuner, window: u64, seed: u64) -> f64 {
    let mut arena = Arena::new(engine, window, seed);
    while arena.next_generation(tuner).is_some() {}
    engine.loss(&tuner.findings().best)
}
