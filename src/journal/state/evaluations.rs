//! The sums over an objective's counted evaluations.

use crate::chess::Game;
use crate::plan::contest::{Pair, Settings};
use crate::plan::{Direction, TunePlan};
use crate::stats::Sample;

#[derive(Default)]
pub struct Evaluations {
    pub failures: u64,
    /// The best value seen outside a verification.
    pub best: Option<f64>,
    /// All values of the start.
    pub start: Sample,
    /// The result's values in the latest verification, and its stage. They had no part in choosing the result.
    pub fresh: (Sample, usize),
    /// One for each generation that has ended.
    pub history: Vec<Snapshot>,
    offspring: Sample,
}

pub struct Snapshot {
    pub evaluations: u64,
    pub best: Option<f64>,
    /// Of the generation's offspring.
    pub mean: Option<f64>,
}

impl Evaluations {
    /// `games` are the pair's legs.
    pub(super) fn add(&mut self, direction: Direction, pair: &Pair, games: &[&Game]) {
        let is_verification = TunePlan::is_verification(pair.stage);
        if self.fresh.1 != pair.stage {
            self.fresh = (Sample::default(), pair.stage);
        }
        for (seat, game) in games.iter().enumerate() {
            self.failures += u64::from(game.value.is_none());
            let Some(value) = game.value else { continue };
            match pair.settings {
                Some(Settings::Proposed(_)) => self.offspring.add(value),
                _ if is_verification && seat == 0 => self.fresh.0.add(value),
                _ => self.start.add(value),
            }
            if !is_verification && self.best.is_none_or(|best| direction.fitness(value) > direction.fitness(best)) {
                self.best = Some(value);
            }
        }
    }

    pub(super) fn end_generation(&mut self, evaluations: u64) {
        self.history.push(Snapshot { evaluations, best: self.best, mean: std::mem::take(&mut self.offspring).mean() });
    }
}
