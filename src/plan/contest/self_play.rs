//! The games of `data`: one engine plays itself, a game on each opening, until there are enough positions.

use super::stopping::FaultStreaks;
use super::{Contest, Counting, Evidence, Milestone, Pair, Place, TrialResult};
use crate::plan::{DataPlan, Plan, Stage};

pub struct SelfPlay {
    wanted: u64,
    /// The positions of the counted games.
    pub positions: u64,
    /// How many of this session's latest games in a row gave no position.
    pub empty_games_in_a_row: u64,
    games: u64,
    next_opening: u64,
    fault_streaks: FaultStreaks,
}

impl SelfPlay {
    pub const STAGE: Stage = Stage::of_tournament(0);

    pub(super) fn new(run: &Plan, plan: &DataPlan) -> Self {
        let fault_streaks = FaultStreaks::new(2, run.fault_limit);
        Self { wanted: plan.positions, positions: 0, empty_games_in_a_row: 0, games: 0, next_opening: 0, fault_streaks }
    }

    /// The seats are White and Black, and there is no second leg.
    pub fn pair(place: Place, opening: u64) -> Pair {
        Pair { place, stage: Self::STAGE, players: [0, 1], opening, is_single: true, settings: None, patches: None }
    }

    /// Adds the positions of the game that was counted last.
    pub fn add_positions(&mut self, positions: u64) {
        self.positions = self.positions.saturating_add(positions);
        self.empty_games_in_a_row = if positions == 0 { self.empty_games_in_a_row + 1 } else { 0 };
    }

    pub fn positions_left(&self) -> u64 {
        self.wanted.saturating_sub(self.positions)
    }
}

impl Contest for SelfPlay {
    /// The runner moves the pair's opening on to the first one that is no repeat.
    fn next(&self, place: Place) -> Option<Pair> {
        (!self.is_finished()).then(|| Self::pair(place, self.next_opening))
    }

    fn issue(&mut self, pair: &Pair) {
        self.next_opening = pair.opening.saturating_add(1);
    }

    fn count(&mut self, pair: &Pair, results: &[TrialResult], _: Evidence, _: Counting) -> Option<Milestone> {
        self.games += 1;
        self.fault_streaks.add(pair, results);
        None
    }

    fn stages(&self) -> &[Stage] {
        &[Self::STAGE]
    }

    fn is_finished(&self) -> bool {
        self.positions_left() == 0
    }

    fn budget(&self) -> Option<u64> {
        Some(self.wanted)
    }

    fn raise_budget(&mut self, positions: u64) {
        self.wanted = positions;
    }

    /// This is an estimate from the positions that a game has given so far.
    fn games_left(&self) -> Option<u64> {
        let games_a_position = (self.positions > 0).then(|| self.games as f64 / self.positions as f64)?;
        Some((self.positions_left() as f64 * games_a_position).ceil() as u64)
    }

    fn broken_player(&self) -> Option<usize> {
        self.fault_streaks.broken_players().next()
    }

    fn begin_session(&mut self) {
        self.fault_streaks.clear();
        self.empty_games_in_a_row = 0;
    }
}
