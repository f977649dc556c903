//! Turning a budget of time into one of games, which is all that a tuner understands.

use crate::ledger::Ledger;

/// The pace is not trusted before this many games.
const GAMES_TO_JUDGE_BY: u64 = 8;

/// Where the measurement of the pace begins: the start of this session, or of the stage if that is later.
pub struct Pace {
    stage: usize,
    games: u64,
    seconds: f64,
    budget: Option<u64>,
}

impl Pace {
    pub fn new(ledger: &Ledger) -> Self {
        Self { stage: ledger.contest.stage(), games: ledger.games, seconds: ledger.elapsed, budget: None }
    }

    /// The games that fit into the time, if that differs enough from the budget to be worth a record.
    pub fn new_budget(&mut self, ledger: &Ledger) -> Option<u64> {
        let tune = ledger.plan.tune().filter(|_| !ledger.is_extended)?;
        let seconds_left = (tune.time?.0.as_secs_f64() - ledger.elapsed).max(0.0);
        if ledger.contest.stage() != self.stage {
            *self = Self::new(ledger);
        }
        let (games, seconds) = (ledger.games - self.games, ledger.elapsed - self.seconds);
        if games < GAMES_TO_JUDGE_BY && seconds_left > 0.0 {
            return None;
        }
        let games_left = (games as f64 / seconds * seconds_left) as u64;
        let budget = ledger.games.saturating_add(games_left).min(tune.games.unwrap_or(u64::MAX)) / 2 * 2;
        let is_news = budget.abs_diff(self.budget.or(ledger.contest.budget())?) > games_left / 50;
        is_news.then(|| *self.budget.insert(budget))
    }
}
