//! A tune: the tuner's pairs, then a match of its answer against the start, within one budget.

use super::{Milestone, Occasion, Pair, Place, Settings};
use crate::chess::Game;
use crate::plan::{Direction, Plan, TunePlan};
use crate::tuner::{Findings, Generation, Proposal, Tuner, Values};

/// The budget of a tune by time, until its pace is known.
const PROVISIONAL_GAMES: u64 = 10_000;

/// All counts are in pairs.
pub struct Tuning {
    tuner: Tuner,
    start: Values,
    reference: Option<Values>,
    /// Of an objective.
    direction: Option<Direction>,
    /// The first pairs, in which an objective's start was evaluated.
    probes: u64,
    budget: u64,
    /// The verification's share of the budget, where the user has fixed it.
    fixed_verification: Option<u64>,
    openings: u64,
    /// The end of the book that tuning leaves to the verification.
    reserved_openings: u64,
    stage: usize,
    issued: u64,
    counted: u64,
    /// How many of the issued pairs were the tuner's.
    proposed: u64,
    /// Where the tuning ends and the verification begins, and where that ends.
    tuning_end: u64,
    verification_end: u64,
    /// The answer that is being verified.
    verified: Option<Values>,
    control: Control,
    faults_in_a_row: u32,
    fault_limit: Option<u32>,
}

/// Mutated values may well crash an engine. After many faults in a row, a pair with the start values on both sides
/// shows whether the engine itself is broken.
#[derive(Clone, Copy, PartialEq)]
enum Control {
    NotNeeded,
    Due,
    InFlight,
    Failed,
}

impl Tuning {
    pub(super) fn new(run: &Plan, plan: &TunePlan, window: u64) -> Self {
        let budget = plan.games.unwrap_or(PROVISIONAL_GAMES + plan.verify.unwrap_or(0)) / 2;
        let fixed_verification = plan.verify.map(|games| games / 2);
        let verification = fixed_verification.unwrap_or(budget / 10).min(budget);
        let openings = plan.openings.max(1);
        // A budget by time may turn out far larger than the provisional one.
        let wanted = if plan.games.is_some() { verification } else { fixed_verification.unwrap_or(openings / 10) };
        let mut tuning = Self {
            tuner: Tuner::new(&plan.method, plan.parameters.clone(), run.seed, budget - verification, window),
            start: Values::start(&plan.parameters),
            reference: plan.reference.as_ref().map(|reference| reference.values.clone()),
            direction: run.objective().map(|setup| setup.direction),
            probes: run.objective().map_or(0, |setup| setup.probes.len() as u64 / 2),
            budget,
            fixed_verification,
            openings,
            reserved_openings: if wanted <= openings / 2 { wanted } else { 0 },
            stage: 0,
            issued: 0,
            counted: 0,
            proposed: 0,
            tuning_end: budget - verification,
            verification_end: budget,
            verified: None,
            control: Control::NotNeeded,
            faults_in_a_row: 0,
            fault_limit: run.fault_limit,
        };
        tuning.begin_verification_when_due();
        tuning
    }

    pub(super) fn next(&self, place: Place) -> Option<Pair> {
        let in_tuning_part = self.issued % (self.openings - self.reserved_openings);
        let is_control =
            self.issued < self.probes || (self.control == Control::Due && self.issued + 1 < self.tuning_end);
        let mut players = [0, 1];
        let (settings, opening) = match &self.verified {
            Some(_) if self.issued >= self.verification_end => return None,
            Some(best) => {
                let from_the_end = self.openings - 1 - (self.issued - self.tuning_end) % self.openings;
                let reference = self.reference.as_ref().filter(|_| (self.issued - self.tuning_end) % 2 == 1);
                players[1] += usize::from(reference.is_some());
                (Settings::Fixed([best.clone(), reference.unwrap_or(&self.start).clone()]), from_the_end)
            }
            None if is_control => (Settings::Fixed([self.start.clone(), self.start.clone()]), in_tuning_part),
            None => (Settings::Proposed(self.tuner.propose()?), in_tuning_part),
        };
        Some(Pair { place, stage: self.stage, players, opening, is_single: false, settings: Some(settings) })
    }

    pub(super) fn issue(&mut self, pair: &Pair) {
        self.issued += 1;
        match (&pair.settings, &mut self.verified) {
            (Some(Settings::Proposed(proposal)), _) => {
                self.proposed += 1;
                self.tuner.issue(proposal);
            }
            // What was played outranks what a later release would make of the tuner's state.
            (Some(Settings::Fixed([played, _])), Some(best)) => best.clone_from(played),
            _ => {
                self.control = Control::InFlight;
                self.tell_tuner_its_budget();
            }
        }
    }

    pub(super) fn count(&mut self, pair: &Pair, games: &[&Game], occasion: Occasion) -> Option<Milestone> {
        self.counted += 1;
        self.watch_faults(pair, games);
        let milestone = match (&pair.settings, occasion) {
            (_, Occasion::Replay(Some(Milestone::Generation { generation, tuner }))) => {
                self.tuner.clone_from(&tuner);
                Some(Milestone::Generation { generation, tuner })
            }
            (Some(Settings::Proposed(proposal)), _) => {
                let generation = self.tell_tuner(proposal, games);
                generation.map(|generation| Milestone::Generation { generation, tuner: Box::new(self.tuner.clone()) })
            }
            _ => None,
        };
        self.begin_verification_when_due();
        milestone
    }

    fn tell_tuner(&mut self, proposal: &Proposal, games: &[&Game]) -> Option<Generation> {
        if let Some(direction) = self.direction {
            let fitness = |leg: usize| Some(direction.fitness(games.get(leg)?.value?));
            return self.tuner.count_fitness(proposal, [fitness(0), fitness(1)]);
        }
        let points: f64 = games.iter().enumerate().map(|(leg, game)| Pair::outcome(leg, game).points()).sum();
        self.tuner.count(proposal, points - 1.0)
    }

    fn watch_faults(&mut self, pair: &Pair, games: &[&Game]) {
        let is_verifying = self.verified.is_some();
        let culprits = || games.iter().enumerate().map(|(leg, game)| Pair::culprit(leg, game));
        if !is_verifying && matches!(pair.settings, Some(Settings::Fixed(_))) {
            self.control = if culprits().all(|seat| seat.is_some()) { Control::Failed } else { Control::NotNeeded };
            self.faults_in_a_row = 0;
            return;
        }
        for culprit in culprits() {
            match culprit {
                Some(0) if is_verifying => {}
                Some(_) => self.faults_in_a_row += 1,
                None => self.faults_in_a_row = 0,
            }
        }
        if self.control == Control::NotNeeded && self.fault_limit.is_some_and(|limit| self.faults_in_a_row >= limit) {
            self.control = if is_verifying { Control::Failed } else { Control::Due };
        }
    }

    fn begin_verification_when_due(&mut self) {
        if self.verified.is_none() && self.counted == self.issued && self.tuner.is_finished() {
            self.verified = Some(self.tuner.findings().best);
            self.verification_end = self.issued + (self.verification_end - self.tuning_end);
            self.tuning_end = self.issued;
            self.stage += 1;
            if self.control != Control::Failed {
                self.forgive();
            }
        }
    }

    /// Shares out a new budget. The tuner is always left a pair, with which it can finish its last generation.
    fn share_out(&mut self, budget: u64) {
        let verification = self.fixed_verification.unwrap_or(budget / 10);
        let least = (self.issued + 1).min(self.tuning_end);
        self.budget = budget;
        self.tuning_end = budget.saturating_sub(verification).max(least);
        self.verification_end = (self.tuning_end + verification).min(budget).max(self.tuning_end);
        self.tell_tuner_its_budget();
    }

    fn tell_tuner_its_budget(&mut self) {
        if self.tuning_end > self.issued {
            self.tuner.set_budget(self.proposed + (self.tuning_end - self.issued));
        }
    }

    /// Goes back to tuning if the verification has begun. Its games so far are spent, and a new one follows.
    pub(super) fn raise_budget(&mut self, games: u64) {
        let budget = games / 2;
        if self.verified.is_some() && budget > self.counted {
            self.verified = None;
            self.stage += 1;
            self.issued = self.counted;
            // A small extension goes half to tuning, where the verification's usual share would take it all.
            self.tuning_end = self.issued + (budget - self.issued).div_ceil(2);
            let half_way = self.tuning_end;
            self.share_out(budget);
            self.tuning_end = self.tuning_end.max(half_way);
            self.tell_tuner_its_budget();
            // A tuner that has converged takes no more pairs.
            self.begin_verification_when_due();
        } else if self.verified.is_none() {
            self.share_out(budget);
        }
    }

    /// Takes the games that the time allows as the budget. A verification under way can only be cut short, and one of
    /// a size that the user fixed is played in full.
    pub fn follow_pace(&mut self, games: u64) {
        if self.verified.is_none() {
            let least = (self.issued + 1).min(self.tuning_end) + self.fixed_verification.unwrap_or(0);
            self.share_out((games / 2).max(least));
        } else if self.fixed_verification.is_none() {
            self.budget = games / 2;
            self.verification_end = self.verification_end.min(self.budget.max(self.issued));
        }
    }

    pub fn set_window(&mut self, window: u64) {
        self.tuner.set_window(window);
    }

    pub fn findings(&self) -> Findings {
        let findings = self.tuner.findings();
        Findings { best: self.verified.clone().unwrap_or(findings.best), ..findings }
    }

    pub fn has_reused_openings(&self) -> bool {
        self.counted > if self.is_verifying() { self.openings } else { self.openings - self.reserved_openings }
    }

    pub fn is_verifying(&self) -> bool {
        self.verified.is_some()
    }

    pub(super) fn stage(&self) -> usize {
        self.stage
    }

    pub(super) fn is_finished(&self) -> bool {
        self.is_verifying() && self.counted >= self.verification_end
    }

    pub(super) fn budget(&self) -> u64 {
        2 * self.budget
    }

    pub(super) fn games_left(&self) -> u64 {
        2 * self.verification_end.saturating_sub(self.counted)
    }

    pub(super) fn start_is_broken(&self) -> bool {
        self.control == Control::Failed
    }

    pub(super) fn forgive(&mut self) {
        if self.control == Control::Failed || self.is_verifying() {
            self.control = Control::NotNeeded;
            self.faults_in_a_row = 0;
        }
    }
}
