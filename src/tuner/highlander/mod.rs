//! The default method: a (1+λ) evolution strategy that remembers every game.
//!
//! In each generation of a [`search`], the champion's [`offspring`] play each other in mirrored pairs. A [`regression`]
//! over all games so far and a [`prior`] that the parameters share give the [`posterior`] of each parameter's Elo
//! curve, which is kept in its [`estimate`]. That decides the next [`champion`] and the next [`mutation`] size.
//!
//! A [`tie_check`] detects offspring that are broken. Once the search has converged, a [`restart`] looks for a higher
//! peak. Only a tune of an objective uses [`recentring`], and only one that follows others begins with a
//! [`continuation`].

mod belief;
mod cell_fit;
mod champion;
mod continuation;
mod estimate;
mod grid;
mod grid_fit;
mod interval;
mod mutation;
mod offspring;
mod posterior;
mod prior;
mod recentring;
mod regression;
mod restart;
mod search;
#[cfg(test)]
mod tests;
mod tie_check;

use self::estimate::ParameterEstimate;
use self::restart::Restart;
use self::search::Search;
use super::normalizer::ScoreNormalizer;
use super::proposal::Purpose;
use super::{EarlierTune, Findings, Proposal, Strategy, TuneContext};

/// A search has not converged until it expects to gain less Elo than this.
const CONVERGED_ELO: f64 = 2.0;
/// A search has not converged until it has played this many times as long as a restart would search.
const CONVERGED_LENGTH: u64 = 15;

pub(super) struct Highlander {
    main: Search,
    restart: Option<Restart>,
    /// Restarts were asked for and none has succeeded yet.
    wants_restarts: bool,
    restarts: u32,
    /// The pairs issued when the main search converged.
    converged_at: Option<u64>,
    /// The pairs spent on restarts, their playoffs included.
    restart_pairs: u64,
    /// The pairs issued at the last recentring. They belong to the old search, so their results are ignored.
    recentred_at: u64,
}

impl Highlander {
    pub fn new(tune: &TuneContext, wants_restarts: bool) -> Self {
        Self {
            main: Search::new(tune, tune.parameters.iter().map(ParameterEstimate::at_start).collect()),
            restart: None,
            wants_restarts,
            restarts: 0,
            converged_at: None,
            restart_pairs: 0,
            recentred_at: 0,
        }
    }

    /// Restarts get a third of what is left after convergence, and none may reach into the budget's last quarter.
    fn can_afford_restart(&self, tune: &TuneContext, converged_at: u64) -> bool {
        let cost = Restart::max_pairs(tune);
        self.restart_pairs + cost <= tune.budget.saturating_sub(converged_at) / 3
            && cost + tune.budget / 4 <= tune.pairs_left()
    }

    fn consider_restart(&mut self, tune: &TuneContext) {
        let converged = self.main.remaining_elo.is_some_and(|elo| elo < CONVERGED_ELO)
            && self.main.pairs() >= CONVERGED_LENGTH * Restart::search_length(tune);
        if converged {
            self.converged_at.get_or_insert(tune.issued);
        }
        let affordable = self.converged_at.is_some_and(|converged_at| self.can_afford_restart(tune, converged_at));
        if self.wants_restarts && self.restart.is_none() && affordable {
            self.restart = Restart::new(tune, &self.main);
            self.restarts += u32::from(self.restart.is_some());
        }
    }

    /// Returns whether the restart has ended.
    fn count_for_restart(&mut self, tune: &TuneContext, proposal: &Proposal, score: f64) -> bool {
        let Some(has_won) = self.restart.as_mut().and_then(|it| it.count(tune, &self.main, proposal, score)) else {
            return false;
        };
        if let Some(restart) = self.restart.take().filter(|_| has_won) {
            self.main = restart.search;
            self.wants_restarts = false;
        }
        true
    }
}

impl Strategy for Highlander {
    fn learn_from(&mut self, tune: &TuneContext, earlier: &[EarlierTune]) {
        self.main = continuation::search_after(tune, earlier);
    }

    fn propose(&self, tune: &TuneContext) -> Option<Proposal> {
        match &self.restart {
            Some(restart) => restart.propose(tune, &self.main),
            None => Some(self.main.propose(tune)),
        }
    }

    fn issue(&mut self, proposal: &Proposal) {
        match &mut self.restart {
            Some(restart) => {
                restart.issued += 1;
                self.restart_pairs += 1;
            }
            None => self.main.issue(proposal),
        }
    }

    fn count(&mut self, tune: &mut TuneContext, proposal: &Proposal, score: f64) -> bool {
        let ended = match proposal.purpose {
            Purpose::RestartSearch(_) | Purpose::Playoff => self.count_for_restart(tune, proposal, score),
            _ => self.main.count(tune, proposal, score),
        };
        if ended {
            self.consider_restart(tune);
        } else if tune.is_budget_spent() {
            self.main.end_generation(tune);
        }
        ended
    }

    fn count_fitness(&mut self, tune: &mut TuneContext, proposal: &Proposal, fitness: [Option<f64>; 2]) -> bool {
        if tune.counted <= self.recentred_at {
            return false;
        }
        let score = tune.normalizer.score(fitness);
        self.count(tune, proposal, score)
    }

    fn after_fitness_generation(&mut self, tune: &mut TuneContext) {
        if self.restart.is_none()
            && let Some(search) = recentring::recentre(tune, &self.main)
        {
            (self.main, tune.normalizer, self.recentred_at) = (search, ScoreNormalizer::default(), tune.issued);
        }
    }

    fn findings(&self, tune: &TuneContext) -> Findings {
        Findings { restarts: self.restarts, ..self.main.findings(&tune.parameters) }
    }
}
