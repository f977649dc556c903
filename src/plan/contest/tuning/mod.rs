//! A tune: the tuner's pairs, then a verification of its result against the start at each limit, within one budget.

mod extension;
mod faults;
mod frozen;
mod openings;
mod resumable;

pub use self::extension::Extension;
use self::faults::{Control, FaultWatch};
use self::openings::Openings;
use self::resumable::ResumableTuner;
use super::{Contest, Counting, Evidence, Milestone, Pair, Place, Settings, TrialResult};
use crate::plan::{Plan, Stage, StageKind, TunePlan};
use crate::tuner::{EarlierTune, Findings, Values};

/// The budget of a tune by time, until its pace is known.
const PROVISIONAL_GAMES: u64 = 10_000;

/// All counts are in pairs.
pub struct Tuning {
    tuner: ResumableTuner,
    faults: FaultWatch,
    start: Values,
    reference: Option<Values>,
    /// How many of the first pairs are the pre-flight's evaluations of an objective's start.
    probes: u64,
    budget: u64,
    is_by_time: bool,
    /// How many limits the verification has. Each is a stage, and the sizes are those of one stage.
    limits: u64,
    /// The size that the plan gives the verification.
    asked_verification: Option<u64>,
    /// The verification's size, where the plan or an extension has fixed it.
    fixed_verification: Option<u64>,
    /// The size with which the verification began, which its later limits have too.
    verification_size: u64,
    openings: Openings,
    /// The stages that have begun. A finished tune that is extended has more than two.
    stages: Vec<Stage>,
    issued: u64,
    counted: u64,
    /// The number of pairs after which the verification begins, or its present stage did.
    tuning_end: u64,
    verification_end: u64,
    /// The findings with which tuning ended. Their best values are being verified.
    result: Option<Findings>,
    earlier: Vec<EarlierVerification>,
}

/// A stage of a verification that more tuning, or another stage, has followed.
pub struct EarlierVerification {
    pub stage: Stage,
    pub values: Values,
    pairs: u64,
}

impl Tuning {
    pub(super) fn new(plan: &Plan, tune: &TunePlan, window: u64) -> Self {
        let limits = plan.chess().map_or(1, |setup| setup.verification_limits().len().max(1) as u64);
        let budget = tune.games.unwrap_or(PROVISIONAL_GAMES + limits * tune.verify.unwrap_or(0)) / 2;
        let fixed_verification = tune.verify.map(|games| games / 2);
        let size = fixed_verification.unwrap_or(budget / 10 / limits).min(budget / limits);
        let (verification, all_fixed) = (limits * size, fixed_verification.map(|pairs| limits * pairs));
        // A budget by time may turn out far larger than the provisional one.
        let wanted = if tune.games.is_some() { verification } else { all_fixed.unwrap_or(tune.openings / 10) };
        Self {
            tuner: ResumableTuner::new(plan, tune, budget - verification, window),
            faults: FaultWatch::new(plan.fault_limit),
            start: Values::start(&tune.parameters),
            reference: tune.reference.as_ref().map(|reference| reference.values.clone()),
            probes: plan.objective().map_or(0, |setup| setup.probes.len() as u64 / 2),
            budget,
            is_by_time: tune.games.is_none(),
            limits,
            asked_verification: fixed_verification,
            fixed_verification,
            verification_size: size,
            openings: Openings::new(tune.openings, wanted),
            stages: vec![Stage { index: 0, kind: StageKind::Tuning }],
            issued: 0,
            counted: 0,
            tuning_end: budget - verification,
            verification_end: budget - verification + size,
            result: None,
            earlier: Vec::new(),
        }
    }

    /// The tuner's final findings, if it has finished and the verification has yet to begin.
    pub fn due_result(&self) -> Option<Findings> {
        (!self.is_verifying() && self.counted == self.issued && self.tuner.is_finished()).then(|| self.findings())
    }

    pub fn begin_verification(&mut self, result: Findings) {
        self.result = Some(result);
        self.verification_size = self.verification_end - self.tuning_end;
        self.verification_end = self.issued + self.verification_size;
        self.tuning_end = self.issued;
        self.stages.push(Stage { index: self.stages.len(), kind: StageKind::Verification(0) });
        if self.broken_player().is_none() {
            self.faults.reset();
        }
    }

    /// Ends the verification. The pairs that it has in flight are void.
    fn leave_verification(&mut self, next: StageKind) {
        let pairs = self.counted.saturating_sub(self.tuning_end);
        let values = self.findings().best;
        self.earlier.push(EarlierVerification { stage: self.stage(), values, pairs });
        self.stages.push(Stage { index: self.stages.len(), kind: next });
        self.issued = self.counted;
    }

    fn return_to_tuning(&mut self) {
        self.leave_verification(StageKind::Tuning);
        self.result = None;
    }

    fn verify_anew(&mut self) {
        self.leave_verification(StageKind::Verification(0));
        self.tuning_end = self.issued;
    }

    /// Begins the verification at its next limit, if that at the present one is over.
    fn verify_at_next_limit(&mut self) {
        if let StageKind::Verification(limit) = self.stage().kind
            && self.counted >= self.verification_end
            && self.later_verification_pairs() > 0
        {
            self.leave_verification(StageKind::Verification(limit + 1));
            (self.tuning_end, self.verification_end) = (self.issued, self.issued + self.verification_size);
        }
    }

    /// How many of the verification's limits follow the present stage, or follow the first while tuning goes on.
    fn later_limits(&self) -> u64 {
        let present = if let StageKind::Verification(limit) = self.stage().kind { limit as u64 } else { 0 };
        self.limits.saturating_sub(present + 1)
    }

    fn later_verification_pairs(&self) -> u64 {
        let size = if self.is_verifying() { self.verification_size } else { self.verification_end - self.tuning_end };
        self.later_limits().saturating_mul(size)
    }

    /// The stages of the present verification that have begun, one for each limit.
    pub fn verification_stages(&self) -> &[Stage] {
        let begun = if let StageKind::Verification(limit) = self.stage().kind { limit + 1 } else { 0 };
        &self.stages[self.stages.len() - begun..]
    }

    /// These leave out the stages of the present verification.
    pub fn earlier_verifications(&self) -> impl Iterator<Item = &EarlierVerification> {
        self.earlier.iter().filter(|earlier| !self.verification_stages().contains(&earlier.stage))
    }

    fn earlier_verification_pairs(&self) -> u64 {
        self.earlier.iter().map(|verification| verification.pairs).sum()
    }

    /// Divides a new budget between tuning and verification. The tuner keeps a pair to end its last generation with.
    fn divide_budget(&mut self, budget: u64) {
        let size = self.fixed_verification.unwrap_or(budget / 10 / self.limits);
        let least = (self.issued + 1).min(self.tuning_end);
        self.budget = budget;
        self.tuning_end = budget.saturating_sub(self.limits * size).max(least);
        self.verification_end = self.tuning_end + size.min(budget.saturating_sub(self.tuning_end) / self.limits);
        self.tell_tuner_its_budget();
    }

    fn tell_tuner_its_budget(&mut self) {
        if self.tuning_end > self.issued {
            self.tuner.allow(self.tuning_end - self.issued);
        }
    }

    /// Takes the games that the time allows as the budget. A verification under way can only be cut short, and one of
    /// a size that the user fixed is played in full.
    pub fn follow_pace(&mut self, games: u64) {
        if !self.is_verifying() {
            let least = (self.issued + 1).min(self.tuning_end) + self.limits * self.fixed_verification.unwrap_or(0);
            self.divide_budget((games / 2).max(least));
        } else if self.fixed_verification.is_none() {
            self.budget = games / 2;
            let share = self.budget.saturating_sub(self.tuning_end) / (self.later_limits() + 1);
            self.verification_end = self.verification_end.min((self.tuning_end + share).max(self.issued));
            self.verify_at_next_limit();
        }
    }

    pub fn set_window(&mut self, window: u64) {
        self.tuner.set_window(window);
    }

    /// Whether there is tuning left to do, and today's tuner would not have played the recorded pairs.
    pub fn needs_new_tuner(&self) -> bool {
        self.tuner.is_dropped() && !self.is_verifying()
    }

    pub fn findings(&self) -> Findings {
        self.result.clone().unwrap_or_else(|| self.tuner.findings())
    }

    /// The games of tuning, for a tune that goes on from this one.
    pub fn games(&self, is_at_next_limit: bool) -> EarlierTune {
        self.tuner.games(&self.findings().best, is_at_next_limit)
    }

    pub fn has_reused_openings(&self) -> bool {
        self.openings.has_wrapped(self.counted, self.is_verifying())
    }

    pub fn is_verifying(&self) -> bool {
        self.result.is_some()
    }
}

impl Contest for Tuning {
    fn next(&self, place: Place) -> Option<Pair> {
        let in_tuning_part = self.openings.for_tuning(self.issued);
        let is_control =
            self.issued < self.probes || (self.faults.control == Control::Due && self.issued + 1 < self.tuning_end);
        let mut players = [0, 1];
        let (settings, opening) = match &self.result {
            Some(_) if self.issued >= self.verification_end => return None,
            Some(Findings { best, .. }) => {
                let earlier = self.issued - self.tuning_end;
                let reference = self.reference.as_ref().filter(|_| earlier % 2 == 1);
                players[1] += usize::from(reference.is_some());
                let from_the_end = self.openings.for_verification(self.earlier_verification_pairs() + earlier);
                (Settings::Fixed([best.clone(), reference.unwrap_or(&self.start).clone()]), from_the_end)
            }
            None if is_control => (Settings::Fixed([self.start.clone(), self.start.clone()]), in_tuning_part),
            None => (Settings::Proposed(self.tuner.propose()?), in_tuning_part),
        };
        let (stage, settings) = (self.stage(), Some(settings));
        Some(Pair { place, stage, players, opening, is_single: false, settings, patches: None })
    }

    fn issue(&mut self, pair: &Pair) {
        self.issued += 1;
        if !self.is_verifying() {
            self.openings.note_tuned_on(pair.opening);
        }
        if let Some(Settings::Proposed(values)) = &pair.settings {
            self.tuner.issue(values);
        } else if !self.is_verifying() {
            self.faults.control = Control::InFlight;
            self.tell_tuner_its_budget();
        }
    }

    fn count(&mut self, pair: &Pair, results: &[TrialResult], _: Evidence, counting: Counting) -> Option<Milestone> {
        self.counted += 1;
        self.faults.count(pair, results);
        self.verify_at_next_limit();
        if pair.is_proposed() { self.tuner.count(pair, results, counting) } else { None }
    }

    fn budget(&self) -> Option<u64> {
        Some(2 * self.budget)
    }

    /// Only the first release recorded this for a tune, and let a small extension shrink the verification. Later ones
    /// record an [`Extension`].
    fn raise_budget(&mut self, games: u64) {
        let budget = games / 2;
        if !self.is_verifying() {
            self.divide_budget(budget);
        } else if budget > self.counted {
            self.return_to_tuning();
            // A small extension goes half to tuning, where the verification's usual share would take it all.
            let half_way = self.issued + (budget - self.issued).div_ceil(2);
            self.tuning_end = half_way;
            self.divide_budget(budget);
            self.tuning_end = self.tuning_end.max(half_way);
            self.tell_tuner_its_budget();
        }
    }

    fn games_left(&self) -> Option<u64> {
        Some(2 * (self.verification_end + self.later_verification_pairs()).saturating_sub(self.counted))
    }

    fn broken_player(&self) -> Option<usize> {
        // The start values are the second player of a verification.
        (self.faults.control == Control::Failed).then_some(1)
    }

    fn begin_session(&mut self) {
        if self.broken_player().is_some() || self.is_verifying() {
            self.faults.reset();
        }
        if self.needs_new_tuner() {
            self.tuner.replace(self.tuning_end.saturating_sub(self.issued));
        }
    }

    fn is_finished(&self) -> bool {
        self.is_verifying() && self.counted >= self.verification_end
    }

    fn stages(&self) -> &[Stage] {
        &self.stages
    }
}
