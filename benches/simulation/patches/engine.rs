//! A simulated deterministic engine whose patches have known gains, and a table at which it plays.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use highlander::internal::{
    Event, Events, Executor, Fault, Game, GameResult, Merge, Pair, Played, Record, ScoreSheet, Side, Task, Termination,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The share of draws between equal players.
const DRAW_RATE: f64 = 0.4;

/// Strengths are in nElo, as between equal players.
#[derive(Clone, Default)]
pub struct PatchedEngine {
    /// What each patch gains alone.
    pub gains: Vec<f64>,
    /// What a player gains on top of that if it has both of two patches.
    pub interactions: Vec<([usize; 2], f64)>,
    /// A player that has all of these patches crashes in this share of its games.
    pub crashes: Vec<(Vec<usize>, f64)>,
    /// Each seed stands for another engine.
    pub seed: u64,
}

/// One nElo is as many Elo as twice the standard deviation of a game's score.
pub fn elo_per_nelo() -> f64 {
    (1.0 - DRAW_RATE).sqrt()
}

impl PatchedEngine {
    /// The gain of these patches together on the base.
    pub fn strength(&self, patches: &[usize]) -> f64 {
        let interactions = self.interactions.iter().filter(|(both, _)| both.iter().all(|it| patches.contains(it)));
        patches.iter().map(|&patch| self.gains[patch]).chain(interactions.map(|(_, gain)| *gain)).sum()
    }

    /// A game depends only on its opening and its players.
    fn play(&self, opening: u64, [white, black]: [&[usize]; 2]) -> Game {
        let mut hasher = DefaultHasher::new();
        (self.seed, opening, white, black).hash(&mut hasher);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(hasher.finish());
        let mut crashes = |patches: &[usize]| {
            self.crashes
                .iter()
                .any(|(cause, share)| cause.iter().all(|it| patches.contains(it)) && rng.random_bool(*share))
        };
        let culprit = if crashes(white) { Some(Side::White) } else { crashes(black).then_some(Side::Black) };
        let lead = (self.strength(white) - self.strength(black)) * elo_per_nelo();
        let expected = 1.0 / (1.0 + 10_f64.powf(-lead / 400.0));
        let draws = DRAW_RATE * 4.0 * expected * (1.0 - expected);
        let result = match (culprit, rng.random::<f64>()) {
            (Some(Side::White), _) => GameResult::BlackWins,
            (Some(Side::Black), _) => GameResult::WhiteWins,
            (None, roll) if roll < expected - draws / 2.0 => GameResult::WhiteWins,
            (None, roll) if roll < expected + draws / 2.0 => GameResult::Draw,
            (None, _) => GameResult::BlackWins,
        };
        let termination = if culprit.is_some() { Termination::Crash } else { Termination::Adjudication };
        let fault = culprit.map(|side| Fault { side, detail: String::new() });
        let (opening, hash, usage) = (opening.to_string(), hasher.finish(), Default::default());
        Game { result, termination, plies: 0, opening, hash, usage, fault, worker: None }
    }
}

pub struct SimulatedTable {
    pub engine: PatchedEngine,
    /// The book starts again after this many.
    pub openings: u64,
    pub events: Events,
}

impl Executor for SimulatedTable {
    fn submit(&mut self, pair: &Arc<Pair>, legs: &[usize]) {
        for &leg in legs {
            let players = [leg, 1 - leg].map(|seat| pair.patches_of(seat).unwrap_or_default());
            let played =
                Played::of_chess(self.engine.play(pair.opening % self.openings, players), ScoreSheet::default());
            let _ =
                self.events.send(Event::Finished(Task { pair: pair.clone(), leg, batch_item: None }, played.into()));
        }
    }

    fn cancel(&mut self) {}

    fn tables(&self) -> usize {
        1
    }

    fn request_merges(&mut self, _: BTreeSet<Merge>) {
        let _ = self.events.send(Event::Merged(Record::Merges { engines: Vec::new(), hashes: Vec::new() }));
    }
}
