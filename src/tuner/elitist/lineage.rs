//! One local search: a parent that is mutated, and replaced by any offspring that is better.

use std::collections::VecDeque;

use rand::{Rng, RngExt};

use super::mutation::MutationDistribution;
use super::quadratic::{self, Quadratic};
use super::space::{self, SearchSpace};
use crate::tuner::{Parameter, TuneContext, Values};

/// The cost of a failed evaluation. It is finite, so that differences of costs are numbers.
const FAILURE_COST: f64 = f64::MAX;
/// An offspring is unusually bad if it is worse than its ancestor this many parents back.
const ANCESTORS: usize = 5;
/// The chance that an offspring tries the next value of a whole parameter, however narrow the mutation has become.
const INTEGER_STEP_CHANCE: f64 = 0.1;
/// A gain below this share of the cost is no progress.
const NEGLIGIBLE_GAIN: f64 = 1e-11;
/// A gain is no progress if at that pace the lineage would need more than this many checks to reach the champion.
const MAX_CHECKS_TO_CATCH_UP: f64 = 50.0;
/// A lineage ends after this many checks in a row without progress.
const MAX_IDLE_CHECKS: u32 = 3;
/// A lineage within this share of every scale from the champion is heading for the champion's optimum.
const SAME_OPTIMUM_DISTANCE: f64 = 0.03;
/// The trust radius is multiplied by these after a good and after a bad prediction.
const TRUST_GROWTH: f64 = 1.5;
const TRUST_DECAY: f64 = 0.6;

#[derive(Clone)]
pub(super) struct Individual {
    pub values: Values,
    /// The negated fitness, so lower is better.
    pub cost: f64,
}

impl Individual {
    pub fn new(values: Values, fitness: Option<f64>) -> Self {
        Self { values, cost: fitness.filter(|it| it.is_finite()).map_or(FAILURE_COST, |fitness| -fitness) }
    }
}

/// A lineage's state when a pair was drawn. It may have changed by the time that the results come back.
pub(super) struct ParentSnapshot {
    parent: Individual,
    mutation_size: f64,
    /// The first of the two offspring is the model's predicted minimum.
    has_prediction: bool,
}

pub(super) struct Lineage {
    pub number: u32,
    pub parent: Individual,
    space: SearchSpace,
    mutation: MutationDistribution,
    /// The costs of the latest parents, oldest first.
    ancestors: VecDeque<f64>,
    /// The latest offspring that did not fail, to which the model is fitted.
    recent: VecDeque<Individual>,
    /// The model's predicted minimum, until it has been proposed.
    prediction: Option<Values>,
    /// How far from the parent a prediction may lie, in typical mutations.
    trust_radius: f64,
    pairs: u64,
    in_flight: u64,
    first_cost: f64,
    /// The parent's cost at the last progress check.
    checked_cost: f64,
    /// The checks in a row that have found too little progress.
    idle_checks: u32,
}

impl Lineage {
    /// The linear range of the [`SearchSpace`] and the first mutation's width are given as multiples of each
    /// parameter's scale.
    pub fn new(number: u32, parameters: &[Parameter], parent: Individual, linear_range: f64, width: f64) -> Self {
        let scales = parameters.iter().zip(parent.values.iter()).map(|(it, &value)| space::scale(it, value));
        let scales: Vec<f64> = scales.collect();
        // A value near zero must be able to leave it.
        let linear_ranges =
            scales.iter().zip(&*parent.values).map(|(&scale, value)| (linear_range * scale).max(scale - value.abs()));
        let space = SearchSpace { linear_ranges: linear_ranges.collect() };
        let widths = (0..scales.len()).map(|it| space.step(it, parent.values[it], width * scales[it]));
        Self {
            number,
            mutation: MutationDistribution::new(widths.collect::<Vec<_>>().into()),
            space,
            ancestors: VecDeque::new(),
            recent: VecDeque::new(),
            prediction: None,
            trust_radius: 2.0,
            pairs: 0,
            in_flight: 0,
            first_cost: parent.cost,
            checked_cost: parent.cost,
            idle_checks: 0,
            parent,
        }
    }

    pub fn propose(&self, parameters: &[Parameter], rng: &mut impl Rng) -> [Values; 2] {
        let origin = self.space.coordinates(&self.parent.values);
        let mut mutant = || {
            let mut values = self.space.values(parameters, &(&origin + self.mutation.draw(rng)), || rng.random());
            if values == self.parent.values || rng.random_bool(INTEGER_STEP_CHANCE) {
                space::step_one_integer(parameters, &mut values, rng);
            }
            values
        };
        [self.prediction.clone().unwrap_or_else(&mut mutant), mutant()]
    }

    pub fn issue(&mut self) -> ParentSnapshot {
        self.in_flight += 2;
        ParentSnapshot {
            parent: self.parent.clone(),
            mutation_size: self.mutation.size,
            has_prediction: self.prediction.take().is_some(),
        }
    }

    /// `best_cost` is the lowest cost that any lineage has seen.
    pub fn count(&mut self, tune: &TuneContext, snapshot: &ParentSnapshot, offspring: [Individual; 2], best_cost: f64) {
        let dimensions = tune.parameters.len();
        for (index, individual) in offspring.into_iter().enumerate() {
            self.learn(snapshot, &individual, index == 0 && snapshot.has_prediction);
            self.select(individual, dimensions);
        }
        self.in_flight = self.in_flight.saturating_sub(2);
        self.pairs += 1;
        if let Some(terms) = quadratic::terms(dimensions) {
            // A larger model is fitted more rarely. The mutation adapts to it as fast as its points are renewed.
            let interval = 1 + terms as u64 / 12;
            if self.pairs.is_multiple_of(interval) {
                let rate = interval as f64 / (terms as u64 + self.in_flight) as f64;
                self.apply_model(&tune.parameters, rate.min(0.5));
            }
        }
        if self.pairs.is_multiple_of(5 * (dimensions as u64 + 2) + tune.window) {
            self.check_progress(best_cost);
        }
    }

    fn learn(&mut self, snapshot: &ParentSnapshot, offspring: &Individual, is_prediction: bool) {
        let step = (self.space.coordinates(&offspring.values) - self.space.coordinates(&snapshot.parent.values))
            / snapshot.mutation_size;
        let is_better = offspring.cost < snapshot.parent.cost;
        if is_prediction {
            self.trust_radius =
                (self.trust_radius * if is_better { TRUST_GROWTH } else { TRUST_DECAY }).clamp(0.5, 30.0);
        } else {
            // On a plateau ties widen the mutation, until it finds the edge.
            let is_tie = offspring.cost == snapshot.parent.cost && offspring.values != snapshot.parent.values;
            self.mutation.resize(is_better || is_tie, self.in_flight as f64);
        }
        let is_bad = self.ancestors.len() == ANCESTORS && offspring.cost > self.ancestors[0].max(snapshot.parent.cost);
        if offspring.cost < self.parent.cost {
            self.mutation.learn_from_success(step);
        } else if is_bad && !is_prediction {
            self.mutation.learn_from_failure(step);
        }
    }

    fn select(&mut self, offspring: Individual, dimensions: usize) {
        if offspring.cost < self.parent.cost {
            self.ancestors.push_back(self.parent.cost);
            self.ancestors.drain(..self.ancestors.len().saturating_sub(ANCESTORS));
            self.parent.clone_from(&offspring);
        }
        if let Some(terms) = quadratic::terms(dimensions).filter(|_| offspring.cost < FAILURE_COST) {
            self.recent.push_back(offspring);
            self.recent.drain(..self.recent.len().saturating_sub(2 * terms + 4));
        }
    }

    /// Takes the model's minimum as the next prediction, and moves the mutation by `rate` towards its shape.
    fn apply_model(&mut self, parameters: &[Parameter], rate: f64) -> Option<()> {
        let (origin, unwhitener) = (self.space.coordinates(&self.parent.values), self.mutation.unwhitener());
        let whitener = unwhitener.clone().try_inverse()?;
        let point =
            |it: &Individual| (&whitener * (self.space.coordinates(&it.values) - &origin), it.cost - self.parent.cost);
        let model = Quadratic::fit(&self.recent.iter().map(point).collect::<Vec<_>>())?;
        let radius = self.trust_radius * (parameters.len() as f64).sqrt();
        let step =
            model.minimum(radius, |step, root| self.space.constrain(parameters, &origin, &unwhitener, step, root));
        let prediction = step.map(|step| self.space.values(parameters, &(origin + unwhitener * step), || 0.5));
        let is_new = |prediction: &Values| self.recent.iter().all(|known| known.values != *prediction);
        self.prediction = prediction.filter(|it| it.iter().all(|value| value.is_finite()) && is_new(it));
        self.mutation.stretch(&model.axes, &model.stretch(rate)?);
        Some(())
    }

    fn check_progress(&mut self, best_cost: f64) {
        let (gain, deficit) = (self.checked_cost - self.parent.cost, self.parent.cost - best_cost);
        let is_idle = gain <= NEGLIGIBLE_GAIN * self.parent.cost.abs() || gain < deficit / MAX_CHECKS_TO_CATCH_UP;
        self.idle_checks = if is_idle { self.idle_checks + 1 } else { 0 };
        self.checked_cost = self.parent.cost;
    }

    /// Whether the lineage has converged, or gains too slowly ever to take the lead.
    pub fn has_stalled(&self) -> bool {
        let width = self.mutation.width();
        self.idle_checks >= if width < 1e-6 { 1 } else { MAX_IDLE_CHECKS } || width < 1e-11
    }

    /// Whether the lineage is close to a better champion, which another lineage found.
    pub fn is_redundant(&self, parameters: &[Parameter], champion: &Individual) -> bool {
        let mut values = parameters.iter().zip(self.parent.values.iter().zip(champion.values.iter()));
        self.parent.cost > champion.cost
            && values.all(|(it, (own, &best))| (own - best).abs() < SAME_OPTIMUM_DISTANCE * space::scale(it, best))
    }

    pub fn has_improved(&self) -> bool {
        self.first_cost - self.parent.cost > 1e-9 * self.parent.cost.abs()
    }
}
