//! One parent and its descent: it breeds, and gives way to any offspring that is better.

use std::collections::VecDeque;

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::model::{self, Model};
use super::mutation::Mutation;
use super::space::{self, Space};
use crate::tuner::run::Run;
use crate::tuner::{Parameter, Values};

/// The cost of a failed evaluation. JSON has no infinity.
pub(super) const WORST: f64 = f64::MAX;
/// An offspring is unusually bad if it is worse than the parent of this many successions ago.
const ANCESTORS: usize = 5;
/// The chance that an offspring tries the next value of a whole parameter, however narrow the mutation has become.
const HOP_CHANCE: f64 = 0.1;
/// A gain below this share of the cost is no progress.
const NEGLIGIBLE: f64 = 1e-11;
/// Nor is a gain at whose pace the line would need more than this many reviews to take the lead.
const PATIENCE: f64 = 50.0;
/// A line ends after this many reviews in a row without progress.
const IDLE_REVIEWS: u32 = 3;
/// A line within this share of every scale from the champion is on the champion's peak.
const NEARNESS: f64 = 0.03;
/// What a good and a bad guess of the model do to the reach of the next.
const REACH_GROWTH: f64 = 1.5;
const REACH_DECAY: f64 = 0.6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Individual {
    pub values: Values,
    /// Lower is better.
    pub cost: f64,
}

impl Individual {
    pub fn new(values: Values, fitness: Option<f64>) -> Self {
        Self { values, cost: fitness.filter(|it| it.is_finite()).map_or(WORST, |fitness| -fitness) }
    }
}

/// How a pair was bred. By the time that it comes back, the line may have moved on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Birth {
    parent: Individual,
    size: f64,
    /// The first of the two is the model's guess.
    has_guess: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Line {
    pub number: u32,
    pub parent: Individual,
    space: Space,
    mutation: Mutation,
    /// The costs of the latest parents, oldest first.
    ancestors: VecDeque<f64>,
    /// The latest offspring that have a value, for the model.
    recent: VecDeque<Individual>,
    guess: Option<Values>,
    /// How far a guess may go, in typical mutations.
    reach: f64,
    pairs: u64,
    in_flight: u64,
    founder_cost: f64,
    /// The parent's cost at the last review, and how many reviews in a row have found too little progress.
    reviewed_cost: f64,
    idle_reviews: u32,
}

impl Line {
    /// The knees, and the first mutation, are given as multiples of each parameter's scale.
    pub fn new(number: u32, parameters: &[Parameter], founder: Individual, knee: f64, width: f64) -> Self {
        let scales = parameters.iter().zip(founder.values.iter()).map(|(it, &value)| space::scale(it, value));
        let scales: Vec<f64> = scales.collect();
        // A value near zero must be able to leave it.
        let knees =
            scales.iter().zip(founder.values.iter()).map(|(&scale, value)| (knee * scale).max(scale - value.abs()));
        let space = Space::new(knees.collect());
        let widths = (0..scales.len()).map(|it| space.step(it, founder.values[it], width * scales[it]));
        Self {
            number,
            mutation: Mutation::new(widths.collect::<Vec<_>>().into()),
            space,
            ancestors: VecDeque::new(),
            recent: VecDeque::new(),
            guess: None,
            reach: 2.0,
            pairs: 0,
            in_flight: 0,
            founder_cost: founder.cost,
            reviewed_cost: founder.cost,
            idle_reviews: 0,
            parent: founder,
        }
    }

    pub fn breed(&self, parameters: &[Parameter], rng: &mut impl Rng) -> [Values; 2] {
        let origin = self.space.locate(&self.parent.values);
        let mut mutant = || {
            let mut values = self.space.values(parameters, &(&origin + self.mutation.draw(rng)), || rng.random());
            if values == self.parent.values || rng.random_bool(HOP_CHANCE) {
                space::hop(parameters, &mut values, rng);
            }
            values
        };
        [self.guess.clone().unwrap_or_else(&mut mutant), mutant()]
    }

    pub fn note_birth(&mut self) -> Birth {
        self.in_flight += 2;
        Birth { parent: self.parent.clone(), size: self.mutation.size, has_guess: self.guess.take().is_some() }
    }

    /// `record` is the lowest cost that any line has seen.
    pub fn count(&mut self, run: &Run, birth: &Birth, offspring: [Individual; 2], record: f64) {
        let dimensions = run.parameters.len();
        for (index, individual) in offspring.into_iter().enumerate() {
            self.learn(birth, &individual, index == 0 && birth.has_guess);
            self.select(individual, dimensions);
        }
        self.in_flight = self.in_flight.saturating_sub(2);
        self.pairs += 1;
        if let Some(terms) = model::terms(dimensions) {
            // A larger model is fitted more rarely, and followed as fast as its points are renewed.
            let interval = 1 + terms as u64 / 12;
            if self.pairs.is_multiple_of(interval) {
                let rate = interval as f64 / (terms as u64 + self.in_flight) as f64;
                self.consult_model(&run.parameters, rate.min(0.5));
            }
        }
        if self.pairs.is_multiple_of(5 * (dimensions as u64 + 2) + run.window) {
            self.review(record);
        }
    }

    fn learn(&mut self, birth: &Birth, offspring: &Individual, is_guess: bool) {
        let step = (self.space.locate(&offspring.values) - self.space.locate(&birth.parent.values)) / birth.size;
        let is_better = offspring.cost < birth.parent.cost;
        if is_guess {
            self.reach = (self.reach * if is_better { REACH_GROWTH } else { REACH_DECAY }).clamp(0.5, 30.0);
        } else {
            // On a plateau ties widen the mutation, until it finds the edge.
            let is_tie = offspring.cost == birth.parent.cost && offspring.values != birth.parent.values;
            self.mutation.resize(is_better || is_tie, self.in_flight as f64);
        }
        let is_bad = self.ancestors.len() == ANCESTORS && offspring.cost > self.ancestors[0].max(birth.parent.cost);
        if offspring.cost < self.parent.cost {
            self.mutation.encourage(step);
        } else if is_bad && !is_guess {
            self.mutation.discourage(step);
        }
    }

    fn select(&mut self, offspring: Individual, dimensions: usize) {
        if offspring.cost < self.parent.cost {
            self.ancestors.push_back(self.parent.cost);
            self.ancestors.drain(..self.ancestors.len().saturating_sub(ANCESTORS));
            self.parent.clone_from(&offspring);
        }
        if let Some(terms) = model::terms(dimensions).filter(|_| offspring.cost < WORST) {
            self.recent.push_back(offspring);
            self.recent.drain(..self.recent.len().saturating_sub(2 * terms + 4));
        }
    }

    /// Takes the model's lowest point as the next guess, and moves the mutation by `rate` towards its shape.
    fn consult_model(&mut self, parameters: &[Parameter], rate: f64) -> Option<()> {
        let (origin, spread) = (self.space.locate(&self.parent.values), self.mutation.spread());
        let whitener = spread.clone().try_inverse()?;
        let point =
            |it: &Individual| (&whitener * (self.space.locate(&it.values) - &origin), it.cost - self.parent.cost);
        let model = Model::fit(&self.recent.iter().map(point).collect::<Vec<_>>())?;
        let reach = self.reach * (parameters.len() as f64).sqrt();
        let step =
            model.lowest_point(reach, |step, root| self.space.constrain(parameters, &origin, &spread, step, root));
        let guess = step.map(|step| self.space.values(parameters, &(origin + spread * step), || 0.5));
        let is_new = |guess: &Values| self.recent.iter().all(|known| known.values != *guess);
        self.guess = guess.filter(|guess| guess.iter().all(|value| value.is_finite()) && is_new(guess));
        self.mutation.stretch(&model.axes, &model.stretch(rate)?);
        Some(())
    }

    fn review(&mut self, record: f64) {
        let (gain, deficit) = (self.reviewed_cost - self.parent.cost, self.parent.cost - record);
        let is_idle = gain <= NEGLIGIBLE * self.parent.cost.abs() || gain < deficit / PATIENCE;
        self.idle_reviews = if is_idle { self.idle_reviews + 1 } else { 0 };
        self.reviewed_cost = self.parent.cost;
    }

    /// Whether the line has converged, or gains too slowly ever to take the lead.
    pub fn is_spent(&self) -> bool {
        let width = self.mutation.width();
        self.idle_reviews >= if width < 1e-6 { 1 } else { IDLE_REVIEWS } || width < 1e-11
    }

    /// Whether the line is on its way to a champion that it did not breed.
    pub fn trails(&self, parameters: &[Parameter], champion: &Individual) -> bool {
        let mut values = parameters.iter().zip(self.parent.values.iter().zip(champion.values.iter()));
        self.parent.cost > champion.cost
            && values.all(|(it, (own, &best))| (own - best).abs() < NEARNESS * space::scale(it, best))
    }

    pub fn has_advanced(&self) -> bool {
        self.founder_cost - self.parent.cost > 1e-9 * self.parent.cost.abs()
    }
}
