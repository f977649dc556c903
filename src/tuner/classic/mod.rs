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
use super::proposal::Purpose;
use super::{Findings, Proposal, Strategy, TuneContext, Values};

/// Mutation sizes are shares of a parameter's value.
const INITIAL_MUTATION: f64 = 0.4;
const MIN_MUTATION: f64 = 0.05;
const RESTART_MUTATION: f64 = 0.5;
const MUTATION_DECAY: f64 = 0.95;

/// A cycle has converged after this many generations in a row without a new champion.
const MAX_STALLED_GENERATIONS: u32 = 3;
/// No round-robin and no gate takes more than one part in this many of the budget.
const BUDGET_PARTS: u64 = 12;
const MIN_PHASE_PAIRS: u64 = 3;
const MAX_GATE_PAIRS: u64 = 600;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClassicSettings {
    /// The offspring in a generation, λ. A budget too small for several generations of this size gets fewer.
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

enum Phase {
    RoundRobin(RoundRobin),
    /// A generation's winner plays the champion.
    Gate(Gate),
    /// A cycle's winner plays the best of the earlier cycles.
    Playoff(Gate),
}

pub(super) struct Classic {
    settings: ClassicSettings,
    champion: Values,
    /// The best of the earlier cycles, while a later one has yet to challenge it.
    earlier_best: Option<Values>,
    mutation: f64,
    stalled_generations: u32,
    restarts: u32,
    phase: Phase,
    /// Pairs carry this number, so that those still in flight from an earlier phase can be ignored.
    phase_number: u64,
    phase_issued: u64,
}

impl Classic {
    pub fn new(tune: &TuneContext, settings: ClassicSettings) -> Self {
        let champion = Values::start(&tune.parameters);
        Self {
            phase: round_robin(tune, &settings, &champion, INITIAL_MUTATION, tune.pairs_left()),
            settings,
            champion,
            earlier_best: None,
            mutation: INITIAL_MUTATION,
            stalled_generations: 0,
            restarts: 0,
            phase_number: 0,
            phase_issued: 0,
        }
    }

    fn begin(&mut self, phase: Phase) {
        self.phase = phase;
        self.phase_number += 1;
        self.phase_issued = 0;
    }

    /// The pairs left for this cycle: a playoff must still fit after it.
    fn cycle_budget(&self, tune: &TuneContext) -> u64 {
        tune.pairs_left().saturating_sub(if self.earlier_best.is_some() { gate_length(tune) } else { 0 })
    }

    fn begin_generation(&mut self, tune: &TuneContext) {
        self.begin(round_robin(tune, &self.settings, &self.champion, self.mutation, self.cycle_budget(tune)));
    }

    fn end_generation(&mut self, tune: &TuneContext, winner: Option<Values>) {
        self.stalled_generations = if winner.is_some() { 0 } else { self.stalled_generations + 1 };
        if let Some(winner) = winner {
            self.champion = winner;
        }
        self.mutation = (self.mutation * MUTATION_DECAY).max(MIN_MUTATION);
        if self.stalled_generations < MAX_STALLED_GENERATIONS && self.cycle_budget(tune) >= phase_length(tune) {
            self.begin_generation(tune);
        } else if self.earlier_best.as_ref().is_some_and(|best| *best != self.champion) {
            self.begin(Phase::Playoff(Gate::new(self.champion.clone(), gate_length(tune).min(tune.pairs_left()))));
        } else {
            self.end_cycle(tune);
        }
    }

    /// Restarts from the champion, which by now is the best of all cycles, if a new cycle would have time to catch up.
    fn end_cycle(&mut self, tune: &TuneContext) {
        self.earlier_best = None;
        if self.settings.restarts && tune.pairs_left() >= 5 * phase_length(tune) {
            // The offspring are about to be drawn from the decision stream, so this uses the other one.
            let perturbed =
                offspring::mutant(&tune.parameters, &self.champion, RESTART_MUTATION, &mut tune.proposal_rng());
            self.earlier_best = Some(std::mem::replace(&mut self.champion, perturbed));
            self.mutation = INITIAL_MUTATION;
            self.stalled_generations = 0;
            self.restarts += 1;
        }
        self.begin_generation(tune);
    }

    fn best(&self) -> &Values {
        self.earlier_best.as_ref().unwrap_or(&self.champion)
    }
}

fn phase_length(tune: &TuneContext) -> u64 {
    (tune.budget / BUDGET_PARTS).max(MIN_PHASE_PAIRS)
}

fn gate_length(tune: &TuneContext) -> u64 {
    phase_length(tune).min(MAX_GATE_PAIRS)
}

fn round_robin(tune: &TuneContext, settings: &ClassicSettings, champion: &Values, mutation: f64, left: u64) -> Phase {
    let pairs = phase_length(tune).min(if settings.gate { left / 2 } else { left });
    let count = settings.offspring.clamp(1, RoundRobin::offspring_within(pairs));
    Phase::RoundRobin(RoundRobin::new(champion.clone(), offspring::distinct_mutants(tune, champion, mutation, count)))
}

impl Strategy for Classic {
    fn propose(&self, _tune: &TuneContext) -> Option<Proposal> {
        let pair = self.phase_issued;
        let (first, second) = match &self.phase {
            Phase::RoundRobin(tournament) => (pair < tournament.pairs()).then(|| tournament.players(pair)),
            Phase::Gate(gate) => (pair < gate.cap).then_some((&gate.challenger, &self.champion)),
            Phase::Playoff(gate) => (pair < gate.cap).then_some((&gate.challenger, self.best())),
        }?;
        Some(Proposal { first: first.clone(), second: second.clone(), purpose: Purpose::Phase(self.phase_number) })
    }

    fn issue(&mut self, _proposal: &Proposal) {
        self.phase_issued += 1;
    }

    fn count(&mut self, tune: &mut TuneContext, proposal: &Proposal, score: f64) -> bool {
        if proposal.purpose != Purpose::Phase(self.phase_number) {
            return false;
        }
        match &mut self.phase {
            Phase::RoundRobin(tournament) => {
                if !tournament.count(score) {
                    return false;
                }
                match tournament.challenger().cloned() {
                    Some(challenger) if self.settings.gate => {
                        self.begin(Phase::Gate(Gate::new(challenger, gate_length(tune))));
                        return false;
                    }
                    winner => self.end_generation(tune, winner),
                }
            }
            Phase::Gate(gate) => {
                let Some(passed) = gate.count(score) else { return false };
                let winner = passed.then(|| gate.challenger.clone());
                self.end_generation(tune, winner);
            }
            Phase::Playoff(gate) => {
                let Some(passed) = gate.count(score) else { return false };
                if !passed {
                    self.champion = self.best().clone();
                }
                self.end_cycle(tune);
            }
        }
        true
    }

    fn findings(&self, tune: &TuneContext) -> Findings {
        Findings { restarts: self.restarts, ..Findings::of(self.best().clone(), &tune.parameters) }
    }
}
