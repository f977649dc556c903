//! A sequence of champions from one origin, with the results of all their offspring.

use super::estimate::ParameterEstimate;
use super::offspring::OffspringDistribution;
use super::posterior::Posterior;
use super::prior::{PRIOR, Prior};
use super::tie_check::{self, TieCheck};
use super::{champion, mutation, regression};
use crate::tuner::proposal::Purpose;
use crate::tuner::{Findings, Parameter, Proposal, TuneContext, Values};

/// A generation lasts this many pairs, or a fifth of all before it if that is more.
const MIN_GENERATION_PAIRS: u64 = 24;
/// A generation's values count as tested once this many of its pairs have been counted.
const TESTED_PAIRS: u64 = 12;
/// After a failed tie check, mutations stay below this share of those that broke the offspring.
const MUTATION_CAP: f64 = 0.6;

pub(super) struct Search {
    pub estimates: Vec<ParameterEstimate>,
    prior: &'static Prior,
    /// The offspring of every generation, oldest first. There is always at least one.
    generations: Vec<OffspringDistribution>,
    /// The mirrored pairs that had been counted when the last generation ended.
    updated_at: u64,
    tie_check: Option<TieCheck>,
    /// The last generation to pass a tie check.
    last_passed: Option<usize>,
    pub remaining_elo: Option<f64>,
    already_tuned: Option<f64>,
}

impl Search {
    pub fn new(tune: &TuneContext, estimates: Vec<ParameterEstimate>) -> Self {
        Self {
            generations: vec![OffspringDistribution::new(&estimates, &mut tune.decision_rng())],
            estimates,
            prior: &PRIOR,
            updated_at: 0,
            tie_check: None,
            last_passed: None,
            remaining_elo: None,
            already_tuned: None,
        }
    }

    pub fn with_prior(self, prior: &'static Prior) -> Self {
        Self { prior, ..self }
    }

    /// The mirrored pairs that have been counted.
    pub fn pairs(&self) -> u64 {
        self.generations.iter().map(|offspring| offspring.pairs).sum()
    }

    pub fn answer(&self) -> Values {
        Values(self.estimates.iter().map(|estimate| estimate.answer).collect())
    }

    /// Draws a mirrored pair from the newest generation, whose index is passed to `purpose`.
    pub fn mirrored_pair(&self, tune: &TuneContext, purpose: fn(usize) -> Purpose) -> Proposal {
        let newest = self.generations.len() - 1;
        let (first, second) = self.generations[newest].mirrored_pair(&mut tune.proposal_rng());
        Proposal { first, second, purpose: purpose(newest) }
    }

    pub fn propose(&self, tune: &TuneContext) -> Proposal {
        let Some(check) = self.tie_check.as_ref().filter(|check| check.issued < tie_check::PAIRS) else {
            return self.mirrored_pair(tune, Purpose::MainSearch);
        };
        let checked = &self.generations[check.generation];
        let champion = tune.parameters.iter().zip(checked.extents()).map(|(it, (centre, step))| it.snap(centre, step));
        let (offspring, _) = checked.mirrored_pair(&mut tune.proposal_rng());
        Proposal { first: Values(champion.collect()), second: offspring, purpose: Purpose::TieCheck }
    }

    pub fn issue(&mut self, proposal: &Proposal) {
        if let (Purpose::TieCheck, Some(check)) = (&proposal.purpose, &mut self.tie_check) {
            check.issued += 1;
        }
    }

    /// Counts a pair for the generation that it came from, however late. Returns whether a generation has ended.
    pub fn count(&mut self, tune: &TuneContext, proposal: &Proposal, score: f64) -> bool {
        let ended = match proposal.purpose {
            Purpose::MainSearch(generation) | Purpose::RestartSearch(generation) => {
                if let Some(offspring) = self.generations.get_mut(generation) {
                    offspring.count(proposal, score);
                }
                self.pairs() - self.updated_at >= MIN_GENERATION_PAIRS.max(self.updated_at / 5)
            }
            _ => self.count_tie_check(score) == Some(true),
        };
        if ended {
            self.end_generation(tune);
        }
        ended
    }

    /// Once the check is over, returns whether the offspring are broken.
    fn count_tie_check(&mut self, score: f64) -> Option<bool> {
        let are_broken = self.tie_check.as_mut()?.count(score)?;
        let checked = self.tie_check.take()?.generation;
        if are_broken {
            for (estimate, mutation) in self.estimates.iter_mut().zip(&self.generations[checked].mutations) {
                estimate.mutation_cap = Some(MUTATION_CAP * mutation);
            }
            // The mutations of later generations were derived from the broken one's results.
            self.generations[checked..].iter_mut().for_each(|offspring| offspring.is_discarded = true);
        } else {
            self.last_passed = Some(checked);
        }
        Some(are_broken)
    }

    /// Fits the model to all games, updates the champion and the mutations, and begins the next generation.
    pub fn end_generation(&mut self, tune: &TuneContext) {
        self.updated_at = self.pairs();
        let tested = self.generations.iter().rposition(|offspring| offspring.pairs >= TESTED_PAIRS).unwrap_or(0);
        if self.tie_check.is_none() {
            self.tie_check = TieCheck::if_suspect(&self.generations, tested, self.last_passed);
        }
        let posterior = Posterior::new(self.prior, &self.estimates, |index| {
            let kept = self.generations.iter().filter(|offspring| !offspring.is_discarded);
            regression::sums(kept.flat_map(|offspring| offspring.results(index)), &self.estimates[index])
        });
        posterior.set_curves(&mut self.estimates);
        self.already_tuned = posterior.already_tuned();
        champion::update(&mut self.estimates, self.generations[tested].extents());
        mutation::resize(&mut self.estimates, &self.generations[tested], self.updated_at);
        self.remaining_elo = Some(self.estimates.iter().map(ParameterEstimate::remaining_elo).sum());
        self.generations.push(OffspringDistribution::new(&self.estimates, &mut tune.decision_rng()));
    }

    pub fn findings(&self, parameters: &[Parameter]) -> Findings {
        let mut findings = Findings::of(self.answer(), parameters);
        if self.updated_at > 0 {
            self.estimates.iter().zip(&mut findings.parameters).for_each(|(estimate, found)| estimate.describe(found));
        }
        Findings { remaining_elo: self.remaining_elo, already_tuned: self.already_tuned, ..findings }
    }
}
