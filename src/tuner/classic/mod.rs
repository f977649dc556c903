//! The classic method: a (1+λ) evolution strategy with mutation and elitist selection only.
//!
//! Each generation is a round-robin, whose winner must then pass a gate against the champion. When generations stop
//! bringing gains the cycle has converged, and a new one starts from a perturbed copy of the best so far.

mod gate;
mod offspring;
mod round_robin;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use self::gate::Gate;
use self::round_robin::RoundRobin;
use super::machine::Strategy;
use super::proposal::Purpose;
use super::run::Run;
use super::{Findings, Proposal, Values};

/// Mutation sizes, as shares of a parameter's value.
const FIRST_MUTATION: f64 = 0.4;
const LEAST_MUTATION: f64 = 0.05;
const RESTART_MUTATION: f64 = 0.5;
const MUTATION_DECAY: f64 = 0.95;

/// A cycle has converged after this many generations in a row without a new champion.
const PATIENCE: u32 = 3;
/// No round-robin and no gate takes more than one part in this many of the budget.
const BUDGET_PARTS: u64 = 12;
const SHORTEST_CONTEST: u64 = 3;
const LONGEST_GATE: u64 = 600;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClassicSettings {
    /// λ. A budget too small for several generations of this size gets fewer.
    pub offspring: usize,
    /// Whether a generation's winner must also pass an SPRT against the champion.
    pub gate: bool,
    pub restarts: bool,
}

impl Default for ClassicSettings {
    fn default() -> Self {
        Self { offspring: 24, gate: true, restarts: true }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Contest {
    RoundRobin(RoundRobin),
    /// A generation's winner against the champion.
    Gate(Gate),
    /// A cycle's winner against the best of the earlier cycles.
    Title(Gate),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Classic {
    settings: ClassicSettings,
    champion: Values,
    /// The best of the earlier cycles, while a later one has yet to challenge it.
    title_holder: Option<Values>,
    mutation: f64,
    barren_generations: u32,
    restarts: u32,
    contest: Contest,
    /// Tells the contest's pairs from those still in flight when the last one was decided.
    contest_number: u64,
    contest_issued: u64,
}

impl Classic {
    pub fn new(run: &Run, settings: ClassicSettings) -> Self {
        let champion = Values::start(&run.parameters);
        Self {
            contest: round_robin(run, &settings, &champion, FIRST_MUTATION, run.left()),
            settings,
            champion,
            title_holder: None,
            mutation: FIRST_MUTATION,
            barren_generations: 0,
            restarts: 0,
            contest_number: 0,
            contest_issued: 0,
        }
    }

    fn begin(&mut self, contest: Contest) {
        self.contest = contest;
        self.contest_number += 1;
        self.contest_issued = 0;
    }

    /// The pairs left for this cycle: a title match must still fit after it.
    fn spendable(&self, run: &Run) -> u64 {
        run.left().saturating_sub(if self.title_holder.is_some() { gate_length(run) } else { 0 })
    }

    fn breed(&mut self, run: &Run) {
        self.begin(round_robin(run, &self.settings, &self.champion, self.mutation, self.spendable(run)));
    }

    fn end_generation(&mut self, run: &Run, heir: Option<Values>) {
        self.barren_generations = if heir.is_some() { 0 } else { self.barren_generations + 1 };
        if let Some(heir) = heir {
            self.champion = heir;
        }
        self.mutation = (self.mutation * MUTATION_DECAY).max(LEAST_MUTATION);
        if self.barren_generations < PATIENCE && self.spendable(run) >= contest_length(run) {
            self.breed(run);
        } else if self.title_holder.as_ref().is_some_and(|holder| *holder != self.champion) {
            self.begin(Contest::Title(Gate::new(self.champion.clone(), gate_length(run).min(run.left()))));
        } else {
            self.end_cycle(run);
        }
    }

    /// The champion is the best so far. Restarts from it if a new cycle would have time to catch up.
    fn end_cycle(&mut self, run: &Run) {
        self.title_holder = None;
        if self.settings.restarts && run.left() >= 5 * contest_length(run) {
            // Another stream than the one from which the offspring are about to be drawn.
            let perturbed =
                offspring::mutant(&run.parameters, &self.champion, RESTART_MUTATION, &mut run.proposal_rng());
            self.title_holder = Some(std::mem::replace(&mut self.champion, perturbed));
            self.mutation = FIRST_MUTATION;
            self.barren_generations = 0;
            self.restarts += 1;
        }
        self.breed(run);
    }

    fn best(&self) -> &Values {
        self.title_holder.as_ref().unwrap_or(&self.champion)
    }
}

fn contest_length(run: &Run) -> u64 {
    (run.budget / BUDGET_PARTS).max(SHORTEST_CONTEST)
}

fn gate_length(run: &Run) -> u64 {
    contest_length(run).min(LONGEST_GATE)
}

fn round_robin(run: &Run, settings: &ClassicSettings, champion: &Values, mutation: f64, spendable: u64) -> Contest {
    let pairs = contest_length(run).min(if settings.gate { spendable / 2 } else { spendable });
    let count = settings.offspring.clamp(1, RoundRobin::offspring_within(pairs));
    let litter = offspring::litter(&run.parameters, champion, mutation, count, &mut run.decision_rng());
    Contest::RoundRobin(RoundRobin::new(champion.clone(), litter))
}

impl Strategy for Classic {
    fn propose(&self, _run: &Run) -> Option<Proposal> {
        let pair = self.contest_issued;
        let (first, second) = match &self.contest {
            Contest::RoundRobin(tournament) => (pair < tournament.pairs()).then(|| tournament.players(pair)),
            Contest::Gate(gate) => (pair < gate.cap).then_some((&gate.challenger, &self.champion)),
            Contest::Title(gate) => (pair < gate.cap).then_some((&gate.challenger, self.best())),
        }?;
        Some(Proposal { first: first.clone(), second: second.clone(), purpose: Purpose::Contest(self.contest_number) })
    }

    fn issue(&mut self, _proposal: &Proposal) {
        self.contest_issued += 1;
    }

    fn count(&mut self, run: &Run, proposal: &Proposal, score: f64) -> bool {
        if proposal.purpose != Purpose::Contest(self.contest_number) {
            return false;
        }
        match &mut self.contest {
            Contest::RoundRobin(tournament) => {
                if !tournament.count(score) {
                    return false;
                }
                match tournament.challenger().cloned() {
                    Some(challenger) if self.settings.gate => {
                        self.begin(Contest::Gate(Gate::new(challenger, gate_length(run))));
                        return false;
                    }
                    heir => self.end_generation(run, heir),
                }
            }
            Contest::Gate(gate) => {
                let Some(passed) = gate.count(score) else { return false };
                let heir = passed.then(|| gate.challenger.clone());
                self.end_generation(run, heir);
            }
            Contest::Title(gate) => {
                let Some(passed) = gate.count(score) else { return false };
                if !passed {
                    self.champion = self.best().clone();
                }
                self.end_cycle(run);
            }
        }
        true
    }

    fn findings(&self, run: &Run) -> Findings {
        Findings { restarts: self.restarts, ..Findings::of(self.best().clone(), &run.parameters) }
    }
}
