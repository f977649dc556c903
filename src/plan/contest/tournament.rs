//! Matches and sequential tests: rounds in which every pairing meets once.

use super::{Contest, Counting, Evidence, Milestone, Pair, Place, TrialResult};
use crate::chess::Seconds;
use crate::plan::{Plan, Stage, TournamentPlan};
use crate::stats::Verdict;

/// After this many pairs in a row that only repeat earlier ones, a test has all the evidence that it can get.
const REPEATS_THAT_END_A_TEST: u64 = 100;

pub struct Tournament {
    plan: TournamentPlan,
    pairings: Vec<[usize; 2]>,
    stages: Vec<Stage>,
    /// The verdicts of the stages that have ended.
    verdicts: Vec<Verdict>,
    /// These two count the pairs of the current stage.
    issued: u64,
    counted: u64,
    faults_in_a_row: Vec<u32>,
    fault_limit: Option<u32>,
    is_out_of_time: bool,
}

impl Tournament {
    pub(super) fn new(run: &Plan, plan: &TournamentPlan) -> Self {
        let stages = vec![Stage::of_tournament(0)];
        let (players, fault_limit) = (run.players(stages[0]).len(), run.fault_limit);
        Self {
            plan: plan.clone(),
            pairings: plan.pairings(players),
            stages,
            verdicts: Vec::new(),
            issued: 0,
            counted: 0,
            faults_in_a_row: vec![0; players],
            fault_limit,
            is_out_of_time: false,
        }
    }

    /// The cap of time, which the runner compares with its clock.
    pub fn time(&self) -> Option<Seconds> {
        self.plan.time
    }

    /// The pairs in flight stay so, and are played if the test is given more time.
    pub fn run_out_of_time(&mut self) {
        self.is_out_of_time = true;
    }

    pub fn is_out_of_time(&self) -> bool {
        self.is_out_of_time
    }

    pub fn set_time(&mut self, time: Option<Seconds>) {
        (self.plan.time, self.is_out_of_time) = (time, false);
    }

    pub fn verdict(&self, stage: usize) -> Verdict {
        self.verdicts.get(stage).copied().unwrap_or_default()
    }

    /// The verdict over all stages. A match has none.
    pub fn outcome(&self) -> Option<Verdict> {
        let not_passed = self.verdicts.iter().copied().find(|&verdict| verdict != Verdict::H1);
        let passed = self.is_decided().then_some(Verdict::H1);
        (!self.plan.tests.is_empty()).then(|| not_passed.or(passed).unwrap_or_default())
    }

    /// Whether a test has failed or can get no more evidence, or all have passed.
    pub fn is_decided(&self) -> bool {
        self.verdicts.iter().any(|&it| it != Verdict::H1) || self.verdicts.len() >= self.plan.tests.len().max(1)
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
        for result in results {
            match result.faulty_seat {
                // The other player has not shown that it can finish a game, so its count stands.
                Some(seat) => self.faults_in_a_row[pair.players[seat]] += 1,
                None => pair.players.iter().for_each(|&player| self.faults_in_a_row[player] = 0),
            }
        }
        let test = self.plan.tests.get(self.verdicts.len())?;
        let verdict = match counting {
            Counting::Live => {
                let verdict = test.status(evidence.counts).verdict;
                let has_ended = verdict != Verdict::Undecided || evidence.repeats_in_a_row >= REPEATS_THAT_END_A_TEST;
                has_ended.then_some(verdict)?
            }
            // The first release took repeats for evidence, so its verdict stands only if it holds without them.
            Counting::Replay(Some(Milestone::Verdict(verdict))) => {
                let holds = !evidence.has_repeats || test.status(evidence.counts).verdict == verdict;
                if holds { verdict } else { Verdict::Undecided }
            }
            Counting::Replay(_) => return None,
        };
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
        self.set_time(None);
    }

    fn games_left(&self) -> Option<u64> {
        if self.is_decided() || self.is_out_of_time {
            return Some(0);
        }
        self.stage_pairs().map(|pairs| pairs.saturating_sub(self.counted).saturating_mul(self.plan.schedule.legs()))
    }

    fn broken_player(&self) -> Option<usize> {
        let limit = self.fault_limit?;
        self.faults_in_a_row.iter().position(|&faults| faults >= limit)
    }

    fn begin_session(&mut self) {
        self.faults_in_a_row.fill(0);
    }

    fn stages(&self) -> &[Stage] {
        &self.stages
    }

    fn is_finished(&self) -> bool {
        self.games_left() == Some(0)
    }
}
