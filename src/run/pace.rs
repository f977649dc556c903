//! Turning a budget of time into one of games, which is all that a tuner understands.

use crate::journal::state::RunState;
use crate::plan::Stage;

/// The pace is not trusted before this many games.
const GAMES_TO_JUDGE_BY: u64 = 8;

/// Where the measurement of the pace begins: the start of this session, or of the stage if that is later.
pub struct Pace {
    stage: Stage,
    games: u64,
    seconds: f64,
    budget: Option<u64>,
}

impl Pace {
    pub fn new(state: &RunState) -> Self {
        Self { stage: state.contest.stage(), games: state.trials, seconds: state.elapsed, budget: None }
    }

    /// The games that fit into the time, if that differs enough from the budget to be worth a record.
    pub fn new_budget(&mut self, state: &RunState) -> Option<u64> {
        let tune = state.plan.tune().filter(|_| !state.is_extended)?;
        let seconds_left = (tune.time?.0.as_secs_f64() - state.elapsed).max(0.0);
        if state.contest.stage() != self.stage {
            *self = Self::new(state);
        }
        let (games, seconds) = (state.trials - self.games, state.elapsed - self.seconds);
        if games < GAMES_TO_JUDGE_BY && seconds_left > 0.0 {
            return None;
        }
        let games_left = (games as f64 / seconds * seconds_left) as u64;
        let budget = state.trials.saturating_add(games_left).min(tune.games.unwrap_or(u64::MAX)) / 2 * 2;
        let has_changed = budget.abs_diff(self.budget.or(state.contest.budget())?) > games_left / 50;
        has_changed.then(|| *self.budget.insert(budget))
    }
}
