//! When a search ends: the limits of `go`, and the share of the clock that a move gets.

use std::time::Duration;

use shakmaty::Move;

use super::Settings;

/// The limits of a search. With none set, the search goes on until it is stopped.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub depth: Option<i32>,
    pub nodes: Option<u64>,
    pub movetime: Option<Duration>,
    pub clock: Option<Clock>,
    /// The root moves to choose from. An empty list allows all.
    pub moves: Vec<Move>,
}

/// The clock of the side to move.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub remaining: Duration,
    pub increment: Duration,
    pub moves_to_go: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct TimeBudget {
    /// No iteration starts after this time, stretched by how unsure the search is.
    pub share: Option<Duration>,
    /// The search is cut off at this time.
    pub limit: Option<Duration>,
}

impl Limits {
    pub fn budget(&self, settings: &Settings) -> TimeBudget {
        let overhead = Duration::from_millis(settings.move_overhead as u64);
        let movetime = self.movetime.map(|time| time - overhead.min(time / 4));
        let Some(clock) = self.clock else { return TimeBudget { share: None, limit: movetime } };

        let available = clock.remaining.saturating_sub(overhead);
        let horizon = settings.time_horizon as u32;
        let moves = clock.moves_to_go.map_or(horizon, |moves| moves.saturating_add(1).min(horizon));
        let share = available / moves + clock.increment * settings.time_increment_percent as u32 / 100;
        // The increment arrives only after the move, so no move may count on it.
        let limit = (share * settings.time_limit_percent as u32 / 100).min(available / 2);
        TimeBudget { share: Some(share.min(limit)), limit: Some(movetime.map_or(limit, |time| time.min(limit))) }
    }
}

impl TimeBudget {
    /// `best_move_share` is the fraction of the nodes that went to the best move: the larger, the clearer the choice.
    pub fn allows_iteration(&self, elapsed: Duration, best_move_share: f64) -> bool {
        self.share.is_none_or(|share| elapsed < share.mul_f64(2.0 - 1.5 * best_move_share))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spending_every_limit_in_full_never_empties_the_clock() {
        let settings = Settings::default();
        for (start, increment, moves_to_go) in [(100, 1, None), (2000, 20, None), (50, 5000, None), (1000, 0, Some(1))]
        {
            let (mut remaining, increment) = (Duration::from_millis(start), Duration::from_millis(increment));
            for _ in 0..300 {
                let limits = Limits { clock: Some(Clock { remaining, increment, moves_to_go }), ..Limits::default() };
                remaining -= limits.budget(&settings).limit.unwrap();
                assert!(remaining >= Duration::from_millis(10));
                remaining += increment;
            }
        }
    }
}
