//! A restart: a new line from a perturbed champion, which takes the crown only by winning a duel.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::gene::{self, Gene};
use super::line::Line;
use super::mutation;
use crate::tuner::proposal::Purpose;
use crate::tuner::run::Run;
use crate::tuner::{Parameter, Proposal};

/// Only parameters whose leap costs this much Elo are moved: wide mutations already explore the others.
const STRONG_ELO: f64 = 30.0;
const MOST_LEAPS: usize = 3;

const DUEL_ROUND: u64 = 100;
const LONGEST_DUEL: u64 = 600;
/// The leads, in standard deviations, at which a round ends the duel.
const WINNING_LEAD: f64 = 2.3;
const LOSING_LEAD: f64 = -0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Won,
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Rival {
    line: Line,
    /// The pairs that the line gets before it is judged.
    trial: u64,
    /// In the trial, and then in the duel.
    issued: u64,
    duel: Option<Duel>,
}

impl Rival {
    pub fn trial_length(run: &Run) -> u64 {
        (30 * run.parameters.len() as u64).max(run.window.saturating_mul(4)).clamp(240, u64::from(u32::MAX))
    }

    pub fn greatest_cost(run: &Run) -> u64 {
        Self::trial_length(run) + LONGEST_DUEL
    }

    /// `None` if no parameter is strong enough to hide another peak.
    pub fn new(run: &Run, reigning: &Line) -> Option<Self> {
        let (parameters, mut rng) = (&run.parameters, run.decision_rng());
        let leaps: Vec<f64> =
            parameters.iter().zip(&reigning.genes).map(|(parameter, gene)| leap(parameter, gene)).collect();
        let cost =
            |index: usize| reigning.genes[index].curve.curvature * (leaps[index] / parameters[index].size()).powi(2);
        let strong: Vec<usize> = (0..parameters.len()).filter(|&index| cost(index) >= STRONG_ELO).collect();
        if strong.is_empty() {
            return None;
        }
        let mut anchor = reigning.answer();
        let moved = rng.random_range(1..=MOST_LEAPS);
        for &index in strong.sample(&mut rng, moved) {
            let distance = (rng.random_range(0.5..1.0) * leaps[index]).max(mutation::least(&parameters[index]));
            let value = anchor[index] + if rng.random() { distance } else { -distance };
            anchor.0[index] = parameters[index].snap(value, distance);
        }
        let mut genes = gene::founders(parameters, &anchor);
        for (index, gene) in genes.iter_mut().enumerate() {
            // Narrow enough not to feel the old peak.
            let narrow = reigning.genes[index].mutation.min(0.2 * leaps[index]);
            gene.mutation = narrow.max(mutation::least(&parameters[index]));
            gene.ceiling = reigning.genes[index].ceiling;
        }
        Some(Self { line: Line::new(run, genes), trial: Self::trial_length(run), issued: 0, duel: None })
    }

    pub fn into_line(self) -> Line {
        self.line
    }

    pub fn propose(&self, run: &Run, reigning: &Line) -> Option<Proposal> {
        match self.duel {
            None => (self.issued < self.trial).then(|| self.line.twins(run, Purpose::RivalTwins)),
            Some(_) => (self.issued < LONGEST_DUEL).then(|| Proposal {
                first: self.line.answer(),
                second: reigning.answer(),
                purpose: Purpose::Duel,
            }),
        }
    }

    pub fn issue(&mut self) {
        self.issued += 1;
    }

    pub fn count(&mut self, run: &Run, reigning: &Line, proposal: &Proposal, score: f64) -> Option<Outcome> {
        if proposal.purpose == Purpose::Duel {
            // Without a duel, this is a straggler from the last rival's.
            return self.duel.as_mut()?.count(score);
        }
        let crowned = self.line.count(run, proposal, score);
        if self.line.pairs() < self.trial {
            return None;
        }
        if !crowned {
            self.line.crown(run);
        }
        (self.duel, self.issued) = (Some(Duel::default()), 0);
        self.has_come_home(reigning).then_some(Outcome::Dropped)
    }

    fn has_come_home(&self, reigning: &Line) -> bool {
        self.line.genes.iter().zip(&reigning.genes).all(|(own, home)| (own.answer - home.answer).abs() <= home.mutation)
    }
}

/// How far a restart may move a parameter.
fn leap(parameter: &Parameter, gene: &Gene) -> f64 {
    if parameter.is_blind() { gene.answer.abs().max(2.0 * gene.mutation) } else { parameter.size() }
}

/// Scores are the rival's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Duel {
    pairs: u64,
    score: f64,
    squared_scores: f64,
}

impl Duel {
    fn count(&mut self, score: f64) -> Option<Outcome> {
        self.pairs += 1;
        self.score += score;
        self.squared_scores += score * score;
        let lead = self.score / (self.squared_scores + 1.0).sqrt();
        if !self.pairs.is_multiple_of(DUEL_ROUND) {
            None
        } else if lead >= WINNING_LEAD {
            Some(Outcome::Won)
        } else {
            (lead <= LOSING_LEAD || self.pairs >= LONGEST_DUEL).then_some(Outcome::Dropped)
        }
    }
}
