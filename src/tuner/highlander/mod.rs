//! The default method: a (1+λ) evolution strategy that remembers every game.
//!
//! A [`line`] of champions breeds one [`brood`] of mirrored twins after another. All their games are the [`evidence`]
//! from which, with a [`prior`] that the parameters share, the [`posterior`] of each parameter's Elo curve follows.
//! That decides the [`succession`] and the size of the next [`mutation`]. An [`audit`] catches broods that are broken,
//! and once the line has converged a [`rival`] looks for a higher peak. `docs/tuner.md` explains it in words.

mod audit;
mod brood;
mod evidence;
mod gene;
mod line;
mod mutation;
mod posterior;
mod prior;
mod relocation;
mod rival;
mod succession;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use self::line::Line;
use self::rival::{Outcome, Rival};
use super::machine::Strategy;
use super::proposal::Purpose;
use super::run::Run;
use super::{Findings, Proposal, Values};

/// A line has converged when it thinks that less Elo than this is left,
const CONVERGED_ELO: f64 = 2.0;
/// and has played this many times as long as a rival would.
const CONVERGED_TRIALS: u64 = 15;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Highlander {
    reigning: Line,
    rival: Option<Rival>,
    /// Restarts were asked for and none has succeeded yet.
    seeks_rivals: bool,
    restarts: u32,
    /// The pairs issued when the first line converged.
    converged_at: Option<u64>,
    /// The pairs spent on rivals and their duels.
    rival_pairs: u64,
}

impl Highlander {
    pub fn new(run: &Run, seeks_rivals: bool) -> Self {
        let reigning = Line::new(run, gene::founders(&run.parameters, &Values::start(&run.parameters)));
        Self { reigning, rival: None, seeks_rivals, restarts: 0, converged_at: None, rival_pairs: 0 }
    }

    /// Rivals get a third of what is left after convergence, and leave the last quarter of the budget alone.
    fn can_afford_rival(&self, run: &Run, converged_at: u64) -> bool {
        let cost = Rival::greatest_cost(run);
        self.rival_pairs + cost <= run.budget.saturating_sub(converged_at) / 3 && cost + run.budget / 4 <= run.left()
    }

    fn consider_restart(&mut self, run: &Run) {
        let converged = self.reigning.remaining_elo.is_some_and(|elo| elo < CONVERGED_ELO)
            && self.reigning.pairs() >= CONVERGED_TRIALS * Rival::trial_length(run);
        if converged {
            self.converged_at.get_or_insert(run.issued);
        }
        let affordable = self.converged_at.is_some_and(|converged_at| self.can_afford_rival(run, converged_at));
        if self.seeks_rivals && self.rival.is_none() && affordable {
            self.rival = Rival::new(run, &self.reigning);
            self.restarts += u32::from(self.rival.is_some());
        }
    }

    /// Returns whether the rival's fate was decided.
    fn count_for_rival(&mut self, run: &Run, proposal: &Proposal, score: f64) -> bool {
        let Some(outcome) = self.rival.as_mut().and_then(|rival| rival.count(run, &self.reigning, proposal, score))
        else {
            return false;
        };
        if let (Some(rival), Outcome::Won) = (self.rival.take(), outcome) {
            self.reigning = rival.into_line();
            self.seeks_rivals = false;
        }
        true
    }
}

impl Strategy for Highlander {
    fn propose(&self, run: &Run) -> Option<Proposal> {
        match &self.rival {
            Some(rival) => rival.propose(run, &self.reigning),
            None => Some(self.reigning.propose(run)),
        }
    }

    fn issue(&mut self, proposal: &Proposal) {
        match &mut self.rival {
            Some(rival) => {
                rival.issue();
                self.rival_pairs += 1;
            }
            None => self.reigning.issue(proposal),
        }
    }

    fn count(&mut self, run: &Run, proposal: &Proposal, score: f64) -> bool {
        let ended = match proposal.purpose {
            Purpose::RivalTwins(_) | Purpose::Duel => self.count_for_rival(run, proposal, score),
            _ => self.reigning.count(run, proposal, score),
        };
        if ended {
            self.consider_restart(run);
        } else if run.is_over() {
            self.reigning.crown(run);
        }
        ended
    }

    fn findings(&self, run: &Run) -> Findings {
        Findings { restarts: self.restarts, ..self.reigning.findings(&run.parameters) }
    }
}
