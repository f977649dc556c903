//! The sums over an objective's counted evaluations.

use std::collections::BTreeMap;

use crate::plan::contest::{Pair, Score, SeatRole, TrialResult};
use crate::plan::{Direction, Stage};
use crate::stats::Sample;

#[derive(Default)]
pub struct Evaluations {
    pub failures: u64,
    /// The best value seen outside a verification.
    pub best: Option<f64>,
    /// All evaluations of the start values.
    pub start: Sample,
    /// The evaluations of the result in each verification. They had no part in choosing the result.
    fresh: BTreeMap<Stage, Sample>,
    /// There is a snapshot for each generation that has ended.
    pub history: Vec<Snapshot>,
    offspring: Sample,
}

pub struct Snapshot {
    pub evaluations: u64,
    pub best: Option<f64>,
    /// The mean value of the generation's offspring.
    pub mean: Option<f64>,
}

impl Evaluations {
    /// The evaluations of the result in this stage, if it is a verification.
    pub fn fresh(&self, stage: Stage) -> Sample {
        self.fresh.get(&stage).copied().unwrap_or_default()
    }

    pub(super) fn add(&mut self, direction: Direction, pair: &Pair, results: &[TrialResult]) {
        let is_verification = pair.stage.is_verification();
        for (seat, result) in results.iter().enumerate() {
            let Score::Value(Some(value)) = result.score else {
                self.failures += 1;
                continue;
            };
            match pair.role(seat) {
                SeatRole::Offspring => self.offspring.add(value),
                SeatRole::Best => self.fresh.entry(pair.stage).or_default().add(value),
                SeatRole::Start => self.start.add(value),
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
