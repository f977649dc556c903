//! Matches and sequential tests: rounds in which every pairing meets once.

use super::stopping::FaultStreaks;
use super::{Contest, Counting, Evidence, Milestone, Pair, Place, TimeCap, TrialResult};
use crate::plan::{Plan, Stage, TournamentPlan};
use crate::stats::Verdict;

pub struct Tournament {
    plan: TournamentPlan,
    pairings: Vec<[usize; 2]>,
    stages: Vec<Stage>,
    /// The verdicts of the stages that have ended.
    verdicts: Vec<Verdict>,
    /// These two count the pairs of the current stage.
    issued: u64,
    counted: u64,
    fault_streaks: FaultStreaks,
    time_cap: TimeCap,
}

impl Tournament {
    pub(super) fn new(run: &Plan, plan: &TournamentPlan) -> Self {
        let stages = vec![Stage::of_tournament(0)];
        let players = run.players(stages[0]).len();
        Self {
            plan: plan.clone(),
            pairings: plan.pairings(players),
            stages,
            verdicts: Vec::new(),
            issued: 0,
            counted: 0,
            fault_streaks: FaultStreaks::new(players, run.fault_limit),
            time_cap: TimeCap::of(plan.time),
        }
    }

    pub fn verdict(&self, stage: usize) -> Verdict {
        self.verdicts.get(stage).copied().unwrap_or_default()
    }

    fn stage_pairs(&self) -> Option<u64> {
        self.plan.games.map(|games| (games / self.plan.schedule.legs()).saturating_mul(self.pairings.len() as u64))
    }
}

impl Contest for Tournament {
    fn next(&self, place: Place) -> Option<Pair> {
        if self.is_finished() || self.stage_pairs().is_some_and(|pairs| self.issued >= pairs) {
            return None;
        }
        // Games are numbered through all stages, so a later stage goes on in the book and its evidence is fresh.
        let slot = self.plan.schedule.slot(place.first_game, self.pairings.len());
        let &[first, second] = self.pairings.get(slot.pairing)?;
        Some(Pair {
            place,
            stage: self.stage(),
            players: if slot.is_swapped { [second, first] } else { [first, second] },
            opening: slot.opening,
            is_single: self.plan.schedule.single_games,
            settings: None,
            patches: None,
        })
    }

    fn issue(&mut self, _: &Pair) {
        self.issued += 1;
    }

    fn count(
        &mut self,
        pair: &Pair,
        results: &[TrialResult],
        evidence: Evidence,
        counting: Counting,
    ) -> Option<Milestone> {
        self.counted += 1;
        self.fault_streaks.add(pair, results);
        let verdict = evidence.verdict(self.plan.tests.get(self.verdicts.len())?, &counting)?;
        self.verdicts.push(verdict);
        self.stages.push(Stage::of_tournament(self.verdicts.len()));
        (self.issued, self.counted) = (0, 0);
        Some(Milestone::Verdict(verdict))
    }

    fn budget(&self) -> Option<u64> {
        self.plan.games
    }

    /// As in a tune, a budget of games takes the place of any time.
    fn raise_budget(&mut self, games: u64) {
        self.plan.games = Some(games);
        self.time_cap = TimeCap::default();
    }

    fn games_left(&self) -> Option<u64> {
        if self.is_decided() || self.time_cap.is_reached {
            return Some(0);
        }
        self.stage_pairs().map(|pairs| pairs.saturating_sub(self.counted).saturating_mul(self.plan.schedule.legs()))
    }

    fn broken_player(&self) -> Option<usize> {
        self.fault_streaks.broken_players().next()
    }

    fn begin_session(&mut self) {
        self.fault_streaks.clear();
    }

    fn stages(&self) -> &[Stage] {
        &self.stages
    }

    fn is_finished(&self) -> bool {
        self.games_left() == Some(0)
    }

    fn outcome(&self) -> Option<Verdict> {
        let not_passed = self.verdicts.iter().copied().find(|&verdict| verdict != Verdict::H1);
        let passed = self.is_decided().then_some(Verdict::H1);
        (!self.plan.tests.is_empty()).then(|| not_passed.or(passed).unwrap_or_default())
    }

    fn is_decided(&self) -> bool {
        self.verdicts.iter().any(|&it| it != Verdict::H1) || self.verdicts.len() >= self.plan.tests.len().max(1)
    }

    fn time_cap(&self) -> TimeCap {
        self.time_cap
    }

    fn set_time_cap(&mut self, cap: TimeCap) {
        self.time_cap = cap;
    }
}
