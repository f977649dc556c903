//! The one interface through which every method is driven.

use serde::{Deserialize, Serialize};

use super::classic::{Classic, ClassicSettings};
use super::elitist::{Elitist, ElitistSettings};
use super::gauge::Gauge;
use super::highlander::Highlander;
use super::run::Run;
use super::spsa::{Spsa, SpsaSettings};
use super::{Findings, Generation, Parameter, Proposal};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Highlander {
        restarts: bool,
    },
    Classic(ClassicSettings),
    Spsa(SpsaSettings),
    /// For deterministic objectives. It learns only from [`Tuner::count_fitness`].
    Elitist(ElitistSettings),
}

impl Default for Method {
    fn default() -> Self {
        Self::Highlander { restarts: true }
    }
}

/// What a method must do. `run` already includes the pair that is being issued or counted.
pub(super) trait Strategy {
    /// Called only while budget is left; may return `None` only while pairs are in flight.
    fn propose(&self, run: &Run) -> Option<Proposal>;

    fn issue(&mut self, _proposal: &Proposal) {}

    /// Returns whether a generation has ended.
    fn count(&mut self, run: &Run, proposal: &Proposal, score: f64) -> bool;

    fn findings(&self, run: &Run) -> Findings;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Highlander(Box<Highlander>),
    Classic(Box<Classic>),
    Spsa(Box<Spsa>),
    Elitist(Box<Elitist>),
}

impl State {
    fn strategy(&self) -> &dyn Strategy {
        match self {
            Self::Highlander(state) => state.as_ref(),
            Self::Classic(state) => state.as_ref(),
            Self::Spsa(state) => state.as_ref(),
            Self::Elitist(state) => state.as_ref(),
        }
    }

    fn strategy_mut(&mut self) -> &mut dyn Strategy {
        match self {
            Self::Highlander(state) => state.as_mut(),
            Self::Classic(state) => state.as_mut(),
            Self::Spsa(state) => state.as_mut(),
            Self::Elitist(state) => state.as_mut(),
        }
    }
}

/// A tune in progress. Its serialisation is its whole state; pairs in flight are the caller's to keep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuner {
    run: Run,
    generations: u64,
    state: State,
    #[serde(default, skip_serializing_if = "Gauge::is_unused")]
    gauge: Gauge,
}

impl Tuner {
    /// `budget` is in pairs, and `window` is the most pairs that the caller keeps in flight.
    pub fn new(method: &Method, parameters: Vec<Parameter>, seed: u64, budget: u64, window: u64) -> Self {
        let run = Run { parameters, seed, budget, window, issued: 0, counted: 0 };
        let state = match method {
            Method::Highlander { restarts } => State::Highlander(Box::new(Highlander::new(&run, *restarts))),
            Method::Classic(settings) => State::Classic(Box::new(Classic::new(&run, settings.clone()))),
            Method::Spsa(settings) => State::Spsa(Box::new(Spsa::new(&run, settings.clone()))),
            Method::Elitist(settings) => State::Elitist(Box::new(Elitist::new(&run, settings))),
        };
        Self { run, generations: 0, state, gauge: Gauge::default() }
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.run.parameters
    }

    /// The next pair to play; `None` when results must come back first, or the budget has been handed out.
    pub fn propose(&self) -> Option<Proposal> {
        if self.run.left() == 0 { None } else { self.state.strategy().propose(&self.run) }
    }

    /// Notes that `proposal` was handed out.
    pub fn issue(&mut self, proposal: &Proposal) {
        self.run.issued += 1;
        self.state.strategy_mut().issue(proposal);
    }

    /// Counts the oldest pair in flight, in which `first` scored `(wins - losses) / 2`, or anything else from -1 to 1.
    /// The last pair of the budget always ends a generation.
    pub fn count(&mut self, proposal: &Proposal, score: f64) -> Option<Generation> {
        self.run.counted += 1;
        let score = if score.is_nan() { 0.0 } else { score.clamp(-1.0, 1.0) };
        let ended = self.state.strategy_mut().count(&self.run, proposal, score);
        (ended || self.is_finished()).then(|| self.close_generation())
    }

    /// As [`Self::count`], for a pair whose settings were evaluated each alone. Higher is better, and `None` is worst.
    pub fn count_fitness(&mut self, proposal: &Proposal, fitness: [Option<f64>; 2]) -> Option<Generation> {
        self.run.counted += 1;
        let ended = match &mut self.state {
            State::Elitist(elitist) => elitist.count_fitness(&self.run, proposal, fitness),
            _ if self.run.counted <= self.gauge.void_pairs => false,
            state => state.strategy_mut().count(&self.run, proposal, self.gauge.score(fitness)),
        };
        let generation = (ended || self.is_finished()).then(|| self.close_generation())?;
        if let State::Highlander(state) = &mut self.state
            && state.relocate(&mut self.run)
        {
            self.gauge = Gauge::after(self.run.issued);
        }
        Some(generation)
    }

    pub fn set_budget(&mut self, pairs: u64) {
        self.run.budget = pairs;
    }

    pub fn set_window(&mut self, window: u64) {
        self.run.window = window;
    }

    pub fn is_finished(&self) -> bool {
        self.run.is_over() || matches!(&self.state, State::Elitist(elitist) if elitist.has_converged())
    }

    pub fn findings(&self) -> Findings {
        Findings { generations: self.generations, ..self.state.strategy().findings(&self.run) }
    }

    fn close_generation(&mut self) -> Generation {
        self.generations += 1;
        let findings = self.findings();
        Generation {
            number: self.generations,
            pairs: self.run.counted,
            restarts: findings.restarts,
            uncertainty: findings.parameters.iter().map(|parameter| parameter.uncertainty).collect(),
            remaining_elo: findings.remaining_elo,
            champion: findings.best,
        }
    }
}
