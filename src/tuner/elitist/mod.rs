//! The method for deterministic objectives: an elitist (1+λ) evolution strategy, where λ is whatever is in flight.
//!
//! A [`line`] keeps the best individual that it has seen and breeds from it in a proportional [`space`]. Its
//! [`mutation`] learns its size and its correlations from the offspring, helped by a quadratic [`model`] of the latest
//! ones. A line that has converged gives way to a perturbed [`restart`]. `docs/objectives.md` explains it in words.

mod line;
mod model;
mod mutation;
mod restart;
mod space;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use self::line::{Birth, Individual, Line};
use super::machine::Strategy;
use super::proposal::Purpose;
use super::run::Run;
use super::{Findings, Proposal, Values};

/// Every generation stores the state, so one lasts at least this many pairs, and this share of all before it.
const SHORTEST_GENERATION: u64 = 5;
const GENERATION_SHARE: u64 = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElitistSettings {
    pub restarts: bool,
    /// Of the start values; higher is better.
    pub start_fitness: f64,
}

impl ElitistSettings {
    /// The correlations take the square of this in every checkpoint, and about as many evaluations to learn.
    pub const MOST_PARAMETERS: usize = 128;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Elitist {
    champion: Individual,
    /// They take turns. None is left when a run without restarts has converged.
    lines: Vec<Line>,
    /// One for each pair in flight, oldest first.
    births: VecDeque<Option<Birth>>,
    seeks_peaks: bool,
    restarts: u32,
    lines_founded: u32,
    /// The pairs counted when this generation began.
    generation_began: u64,
}

impl Elitist {
    pub fn new(run: &Run, settings: &ElitistSettings) -> Self {
        let champion = Individual { values: Values::start(&run.parameters), cost: -settings.start_fitness };
        Self {
            lines: vec![restart::first(run, champion.clone())],
            champion,
            births: VecDeque::new(),
            seeks_peaks: settings.restarts,
            restarts: 0,
            lines_founded: 1,
            generation_began: 0,
        }
    }

    /// Returns whether a generation has ended.
    pub fn count_fitness(&mut self, run: &Run, proposal: &Proposal, fitness: [Option<f64>; 2]) -> bool {
        let offspring = [(&proposal.first, fitness[0]), (&proposal.second, fitness[1])]
            .map(|(values, fitness)| Individual::new(values.clone(), fitness));
        for individual in &offspring {
            if individual.cost < self.champion.cost {
                self.champion.clone_from(individual);
            }
        }
        let line = self.lines.iter_mut().find(|line| proposal.purpose == Purpose::Offspring(line.number));
        if let (Some(birth), Some(line)) = (self.births.pop_front().flatten(), line) {
            line.count(run, &birth, offspring, self.champion.cost);
        }
        self.renew_lines(run);
        let length = SHORTEST_GENERATION.max(run.window).max(self.generation_began / GENERATION_SHARE);
        let has_ended = run.counted - self.generation_began >= length;
        if has_ended {
            self.generation_began = run.counted;
        }
        has_ended
    }

    /// Whether there is no pair in flight and no use for more.
    pub fn has_converged(&self) -> bool {
        self.lines.is_empty() && self.births.is_empty()
    }

    /// Ends the lines that lead nowhere, and founds those that there is room for.
    fn renew_lines(&mut self, run: &Run) {
        self.lines.retain(|line| !line.trails(&run.parameters, &self.champion));
        for line in self.lines.extract_if(.., |line| line.is_spent()).collect::<Vec<_>>() {
            // A mutation can collapse before the peak, so the champion has to withstand a fresh one.
            if line.parent.cost <= self.champion.cost && line.has_advanced() {
                self.lines.push(restart::polish(run, self.lines_founded, self.champion.clone()));
                self.lines_founded += 1;
            }
        }
        if self.seeks_peaks && self.lines.len() < restart::room(run) {
            self.lines.push(restart::perturbed(run, self.lines_founded, &self.champion));
            self.lines_founded += 1;
            self.restarts += 1;
        }
    }
}

impl Strategy for Elitist {
    fn propose(&self, run: &Run) -> Option<Proposal> {
        let line = self.lines.get(run.issued as usize % self.lines.len().max(1))?;
        let [first, second] = line.breed(&run.parameters, &mut run.proposal_rng());
        Some(Proposal { first, second, purpose: Purpose::Offspring(line.number) })
    }

    fn issue(&mut self, proposal: &Proposal) {
        let line = self.lines.iter_mut().find(|line| proposal.purpose == Purpose::Offspring(line.number));
        self.births.push_back(line.map(Line::note_birth));
    }

    /// A comparison alone says nothing of how either offspring stands to the parent.
    fn count(&mut self, run: &Run, proposal: &Proposal, _score: f64) -> bool {
        self.count_fitness(run, proposal, [None, None])
    }

    fn findings(&self, run: &Run) -> Findings {
        Findings { restarts: self.restarts, ..Findings::of(self.champion.values.clone(), &run.parameters) }
    }
}
