//! A succession of champions from one anchor, with every game that their offspring have played.

use serde::{Deserialize, Serialize};

use super::audit::{self, Audit, Verdict};
use super::brood::Brood;
use super::gene::Gene;
use super::prior::PRIOR;
use super::{mutation, posterior, succession};
use crate::tuner::proposal::Purpose;
use crate::tuner::run::Run;
use crate::tuner::{Findings, Parameter, Proposal, Values};

/// A generation lasts this many pairs, or a fifth of all before it if that is more.
const SHORTEST_GENERATION: u64 = 24;
/// A brood with this many pairs back has tested its ground.
const TESTED_PAIRS: u64 = 12;
/// After a failed audit, mutations stay below this share of those that broke the offspring.
const RETREAT: f64 = 0.6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Line {
    pub genes: Vec<Gene>,
    /// Oldest first; never empty.
    broods: Vec<Brood>,
    /// The pairs of twins that had come back at the last crowning.
    crowned_at: u64,
    audit: Option<Audit>,
    /// The last brood to pass an audit.
    #[serde(default)]
    cleared: Option<usize>,
    pub remaining_elo: Option<f64>,
    already_tuned: Option<f64>,
}

impl Line {
    pub fn new(run: &Run, genes: Vec<Gene>) -> Self {
        let broods = vec![Brood::new(&run.parameters, &genes, &mut run.decision_rng())];
        Self { genes, broods, crowned_at: 0, audit: None, cleared: None, remaining_elo: None, already_tuned: None }
    }

    /// The pairs of twins that have come back.
    pub fn pairs(&self) -> u64 {
        self.broods.iter().map(|brood| brood.pairs).sum()
    }

    pub fn answer(&self) -> Values {
        Values(self.genes.iter().map(|gene| gene.answer).collect())
    }

    /// Fresh twins from the newest brood, whose number `purpose` is given.
    pub fn twins(&self, run: &Run, purpose: fn(usize) -> Purpose) -> Proposal {
        let newest = self.broods.len() - 1;
        let (first, second) = self.broods[newest].twins(&mut run.proposal_rng());
        Proposal { first, second, purpose: purpose(newest) }
    }

    pub fn propose(&self, run: &Run) -> Proposal {
        let Some(audit) = self.audit.as_ref().filter(|audit| audit.issued < audit::PAIRS) else {
            return self.twins(run, Purpose::Twins);
        };
        let brood = &self.broods[audit.brood];
        let champion = (run.parameters.iter().zip(&brood.centres).zip(&brood.mutations))
            .map(|((parameter, &centre), &mutation)| parameter.snap(centre, mutation));
        let (offspring, _) = brood.twins(&mut run.proposal_rng());
        Proposal { first: Values(champion.collect()), second: offspring, purpose: Purpose::Audit }
    }

    pub fn issue(&mut self, proposal: &Proposal) {
        if let (Purpose::Audit, Some(audit)) = (&proposal.purpose, &mut self.audit) {
            audit.issued += 1;
        }
    }

    /// Counts a pair for the brood that it came from, however late. Returns whether that led to a crowning.
    pub fn count(&mut self, run: &Run, proposal: &Proposal, score: f64) -> bool {
        let due = match proposal.purpose {
            Purpose::Twins(brood) | Purpose::RivalTwins(brood) => {
                if let Some(brood) = self.broods.get_mut(brood) {
                    brood.count(proposal, score);
                }
                self.pairs() - self.crowned_at >= SHORTEST_GENERATION.max(self.crowned_at / 5)
            }
            _ => self.count_audit(score) == Some(Verdict::Broken),
        };
        if due {
            self.crown(run);
        }
        due
    }

    fn count_audit(&mut self, score: f64) -> Option<Verdict> {
        let verdict = self.audit.as_mut()?.count(score)?;
        let audited = self.audit.take()?.brood;
        if verdict == Verdict::Sound {
            self.cleared = Some(audited);
        } else {
            for (gene, mutation) in self.genes.iter_mut().zip(&self.broods[audited].mutations) {
                gene.ceiling = Some(RETREAT * mutation);
            }
            // Those bred since were sized on the word of the broken one.
            self.broods[audited..].iter_mut().for_each(|brood| brood.void = true);
        }
        Some(verdict)
    }

    /// Fits the model to all games, crowns the heir and has it breed.
    pub fn crown(&mut self, run: &Run) {
        let parameters = &run.parameters;
        self.crowned_at = self.pairs();
        let tested = self.broods.iter().rposition(|brood| brood.pairs >= TESTED_PAIRS).unwrap_or(0);
        if self.audit.is_none() {
            self.audit = Audit::if_suspect(&self.broods, tested, self.cleared);
        }
        self.already_tuned = Some(posterior::refit(&PRIOR, parameters, &mut self.genes, &self.broods));
        succession::crown_heir(parameters, &mut self.genes, &self.broods[tested]);
        mutation::resize(parameters, &mut self.genes, &self.broods[tested], self.crowned_at);
        let remaining = self.genes.iter().zip(parameters).map(|(gene, parameter)| gene.remaining_elo(parameter));
        self.remaining_elo = Some(remaining.sum());
        self.broods.push(Brood::new(parameters, &self.genes, &mut run.decision_rng()));
    }

    pub fn findings(&self, parameters: &[Parameter]) -> Findings {
        let mut findings = Findings::of(self.answer(), parameters);
        if self.crowned_at > 0 {
            for ((found, gene), parameter) in findings.parameters.iter_mut().zip(&self.genes).zip(parameters) {
                gene.describe(parameter, found);
            }
        }
        Findings { remaining_elo: self.remaining_elo, already_tuned: self.already_tuned, ..findings }
    }
}
