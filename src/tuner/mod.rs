//! The tuners: pure state machines that propose pairs of settings and learn from the results.
//!
//! They do no I/O, read no clock and know nothing of the game. Their state is never stored: a tune is resumed by
//! feeding its recorded results to a new [`Tuner`], which must propose the recorded values again. So after a change
//! to a random stream, a constant or the order of the arithmetic, an unfinished tune keeps only its champion.
//!
//! The types that can be serialised are stored in plans, so later releases must be able to read them.

mod classic;
mod context;
mod contrast;
mod earlier;
mod elitist;
mod findings;
mod highlander;
mod normalizer;
mod parameter;
mod proposal;
mod scale;
mod spsa;
mod strategy;
#[cfg(test)]
mod tests;

pub use classic::ClassicSettings;
pub use earlier::{EarlierParameter, EarlierTune, GameSums};
pub use elitist::ElitistSettings;
pub use findings::{Findings, ParameterFindings};
pub use parameter::{Kind, Parameter, SpsaGains, UNBOUNDED, Values};
pub use proposal::Proposal;
pub use spsa::{SpsaSchedule, SpsaSettings};
pub use strategy::Method;

use self::context::TuneContext;
use self::strategy::Strategy;

/// A tune in progress, by any method. The caller keeps the pairs in flight, and counts them in the order of issue.
pub struct Tuner {
    tune: TuneContext,
    strategy: Box<dyn Strategy>,
    generations: u64,
}

impl Tuner {
    /// `budget` is in pairs, and `window` is the most pairs that the caller keeps in flight.
    pub fn new(method: &Method, parameters: Vec<Parameter>, seed: u64, budget: u64, window: u64) -> Self {
        let tune = TuneContext { parameters, seed, budget, window, ..TuneContext::default() };
        Self { strategy: method.strategy(&tune), tune, generations: 0 }
    }

    /// Lets a new tuner learn from the games of earlier tunes, the oldest first. Only the default method does.
    pub fn after(mut self, earlier: &[EarlierTune]) -> Self {
        if !earlier.is_empty() {
            self.strategy.learn_from(&self.tune, earlier);
        }
        self
    }

    /// The next pair to play; `None` when results must come back first, or the budget has been handed out.
    pub fn propose(&self) -> Option<Proposal> {
        if self.tune.pairs_left() == 0 { None } else { self.strategy.propose(&self.tune) }
    }

    /// Notes that `proposal` was handed out.
    pub fn issue(&mut self, proposal: &Proposal) {
        self.tune.issued += 1;
        self.strategy.issue(proposal);
    }

    /// Counts the oldest pair in flight, in which `first` scored `(wins - losses) / 2`, or anything else from -1 to 1.
    /// It returns the findings if that ends a generation, as the last pair of the budget always does.
    pub fn count(&mut self, proposal: &Proposal, score: f64) -> Option<Findings> {
        self.tune.counted += 1;
        let score = if score.is_nan() { 0.0 } else { score.clamp(-1.0, 1.0) };
        let ended = self.strategy.count(&mut self.tune, proposal, score);
        self.close_generation(ended)
    }

    /// Counts the oldest pair in flight, whose two settings were evaluated separately. A higher fitness is better, and
    /// `None` is a failed evaluation.
    pub fn count_fitness(&mut self, proposal: &Proposal, fitness: [Option<f64>; 2]) -> Option<Findings> {
        self.tune.counted += 1;
        let ended = self.strategy.count_fitness(&mut self.tune, proposal, fitness);
        let findings = self.close_generation(ended)?;
        self.strategy.after_fitness_generation(&mut self.tune);
        Some(findings)
    }

    pub fn set_budget(&mut self, pairs: u64) {
        self.tune.budget = pairs;
    }

    pub fn set_window(&mut self, window: u64) {
        self.tune.window = window;
    }

    pub fn is_finished(&self) -> bool {
        self.tune.is_budget_spent() || self.strategy.has_converged()
    }

    pub fn findings(&self) -> Findings {
        Findings { generations: self.generations, ..self.strategy.findings(&self.tune) }
    }

    /// Closes a generation if the method has ended one or the tune is finished.
    fn close_generation(&mut self, has_ended: bool) -> Option<Findings> {
        if has_ended {
            self.tune.generation_began = self.tune.counted;
        } else if !self.is_finished() {
            return None;
        }
        self.generations += 1;
        Some(self.findings())
    }
}
