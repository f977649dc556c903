//! Turning a budget of time into one of games, which is all that a tuner understands.

use crate::journal::state::RunState;

/// The pace is not trusted before this many games.
const GAMES_TO_JUDGE_BY: u64 = 8;

#[derive(Default)]
pub struct Pace {
    /// The budget that was last recorded, and the index of the stage whose pace gave it.
    budget: Option<(u64, usize)>,
}

impl Pace {
    /// The games that fit into the time, if that differs enough from the budget to be worth a record.
    pub fn new_budget(&mut self, state: &RunState) -> Option<u64> {
        let (tune, seconds_left) = (state.plan.tune()?, (state.time_budget()? - state.elapsed).max(0.0));
        let ((games, seconds), stage) = (state.recent_play(), state.contest.stage().index);
        if games < GAMES_TO_JUDGE_BY && seconds_left > 0.0 {
            return None;
        }
        let games_left = (games as f64 / seconds * seconds_left) as u64;
        let budget = state.trials.saturating_add(games_left).min(tune.games.unwrap_or(u64::MAX)) / 2 * 2;
        let recorded = self.budget.filter(|&(_, of_stage)| of_stage == stage).map(|(budget, _)| budget);
        let has_changed = budget.abs_diff(recorded.or(state.contest.budget())?) > games_left / 50;
        has_changed.then(|| self.budget.insert((budget, stage)).0)
    }
}
