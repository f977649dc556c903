//! The method for deterministic objectives: an elitist (1+λ) evolution strategy, where λ is whatever is in flight.
//!
//! A [`lineage`] keeps the best individual that it has seen and mutates it in a nearly logarithmic [`space`]. Its
//! [`mutation`] learns its size and its correlations from the offspring, helped by a [`quadratic`] fitted to the latest
//! ones. A lineage that has converged is replaced by a perturbed [`restart`].

mod lineage;
mod mutation;
mod quadratic;
mod restart;
mod space;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use self::lineage::{Individual, Lineage, ParentSnapshot};
use super::proposal::Purpose;
use super::{Findings, Proposal, Strategy, TuneContext, Values};

/// Generations only report progress, and each is recorded, so one lasts at least this many pairs.
const MIN_GENERATION_PAIRS: u64 = 5;
/// A generation also lasts at least one part in this many of all pairs before it.
const GENERATION_SHARE: u64 = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElitistSettings {
    pub restarts: bool,
    /// The fitness of the start values. Higher is better.
    pub start_fitness: f64,
}

impl ElitistSettings {
    /// The limit exists because learning the correlations of n parameters takes about n² evaluations.
    pub const MAX_PARAMETERS: usize = 128;
}

pub(super) struct Elitist {
    champion: Individual,
    /// The lineages take turns to propose. None is left when a run without restarts has converged.
    lineages: Vec<Lineage>,
    /// The parent of each pair in flight, oldest first.
    in_flight: VecDeque<Option<ParentSnapshot>>,
    allows_restarts: bool,
    restarts: u32,
    lineages_started: u32,
}

impl Elitist {
    pub fn new(tune: &TuneContext, settings: &ElitistSettings) -> Self {
        let champion = Individual { values: Values::start(&tune.parameters), cost: -settings.start_fitness };
        Self {
            lineages: vec![restart::first(tune, champion.clone())],
            champion,
            in_flight: VecDeque::new(),
            allows_restarts: settings.restarts,
            restarts: 0,
            lineages_started: 1,
        }
    }

    /// Ends the lineages that are redundant or have stalled, and starts those that there is room for.
    fn renew_lineages(&mut self, tune: &TuneContext) {
        self.lineages.retain(|lineage| !lineage.is_redundant(&tune.parameters, &self.champion));
        for lineage in self.lineages.extract_if(.., |lineage| lineage.has_stalled()).collect::<Vec<_>>() {
            // A mutation can collapse before the optimum is reached, so the search goes on with a fresh one.
            if lineage.parent.cost <= self.champion.cost && lineage.has_improved() {
                self.lineages.push(restart::refining(tune, self.lineages_started, self.champion.clone()));
                self.lineages_started += 1;
            }
        }
        if self.allows_restarts && self.lineages.len() < restart::lineages_wanted(tune) {
            self.lineages.push(restart::perturbed(tune, self.lineages_started, &self.champion));
            self.lineages_started += 1;
            self.restarts += 1;
        }
    }
}

impl Strategy for Elitist {
    fn propose(&self, tune: &TuneContext) -> Option<Proposal> {
        let lineage = self.lineages.get(tune.issued as usize % self.lineages.len().max(1))?;
        let [first, second] = lineage.propose(&tune.parameters, &mut tune.proposal_rng());
        Some(Proposal { first, second, purpose: Purpose::Lineage(lineage.number) })
    }

    fn issue(&mut self, proposal: &Proposal) {
        let lineage = self.lineages.iter_mut().find(|lineage| proposal.purpose == Purpose::Lineage(lineage.number));
        self.in_flight.push_back(lineage.map(Lineage::issue));
    }

    /// A score does not say whether either offspring is better than the parent, so both count as failed.
    fn count(&mut self, tune: &mut TuneContext, proposal: &Proposal, _score: f64) -> bool {
        self.count_fitness(tune, proposal, [None, None])
    }

    fn count_fitness(&mut self, tune: &mut TuneContext, proposal: &Proposal, fitness: [Option<f64>; 2]) -> bool {
        let offspring = [(&proposal.first, fitness[0]), (&proposal.second, fitness[1])]
            .map(|(values, fitness)| Individual::new(values.clone(), fitness));
        for individual in &offspring {
            if individual.cost < self.champion.cost {
                self.champion.clone_from(individual);
            }
        }
        let lineage = self.lineages.iter_mut().find(|lineage| proposal.purpose == Purpose::Lineage(lineage.number));
        if let (Some(snapshot), Some(lineage)) = (self.in_flight.pop_front().flatten(), lineage) {
            lineage.count(tune, &snapshot, offspring, self.champion.cost);
        }
        self.renew_lineages(tune);
        let length = MIN_GENERATION_PAIRS.max(tune.window).max(tune.generation_began / GENERATION_SHARE);
        tune.counted - tune.generation_began >= length
    }

    fn has_converged(&self) -> bool {
        self.lineages.is_empty() && self.in_flight.is_empty()
    }

    fn findings(&self, tune: &TuneContext) -> Findings {
        Findings { restarts: self.restarts, ..Findings::of(self.champion.values.clone(), &tune.parameters) }
    }
}
