//! The summary's account of where a run stands: what it is doing, and how much is left.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::journal::Status;
use crate::journal::state::RunState;
use crate::plan::contest::screen::Screen;
use crate::text::format_rfc3339;

/// This tells apart what a [`Status`] does not.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Running,
    Waiting,
    Finished,
    Interrupted,
    Failed,
    Killed,
    /// The run cannot be read, so only a list of runs has this.
    #[default]
    Damaged,
}

#[derive(Serialize)]
pub struct Progress {
    pub state: State,
    updated: Option<String>,
    /// What is left of the budget, or of the cap of a test's stage.
    games_left: Option<u64>,
    pub seconds_left: Option<f64>,
}

impl State {
    fn of(state: &RunState) -> Self {
        match state.status {
            Status::Running if state.is_waiting => Self::Waiting,
            Status::Running => Self::Running,
            Status::Finished => Self::Finished,
            Status::Interrupted if state.was_killed => Self::Killed,
            Status::Interrupted => Self::Interrupted,
            Status::Failed => Self::Failed,
        }
    }

    /// Whether a process is at work on the run.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Progress {
    pub fn of(state: &RunState) -> Self {
        Self {
            state: State::of(state),
            updated: state.updated.map(|seconds| format_rfc3339(seconds as i64)),
            games_left: state.contest.games_left(),
            seconds_left: match state.status {
                Status::Running => seconds_left(state).map(f64::round),
                Status::Finished => Some(0.0),
                Status::Interrupted | Status::Failed => None,
            },
        }
    }
}

/// The games or evaluations that are counted in a second of play, lately.
pub fn games_a_second(state: &RunState) -> f64 {
    let (games, seconds) = state.recent_play();
    if seconds > 0.0 { games as f64 / seconds } else { 0.0 }
}

/// The seconds of play that the run, or the present stage of a test, is expected to need yet.
pub fn seconds_left(state: &RunState) -> Option<f64> {
    let stage = state.contest.stage().index;
    let test = state.plan.tournament().and_then(|goal| goal.tests.get(stage)).zip(state.stages.get(stage));
    let forecast = test.and_then(|(test, standings)| test.games_left(standings.head_to_head().counts));
    let forecast = forecast.or_else(|| state.contest.screen().and_then(Screen::forecast));
    let (games, rate) = (forecast.into_iter().chain(state.contest.games_left()).min(), games_a_second(state));
    let by_games = games.filter(|_| rate > 0.0).map(|games| games as f64 / rate);
    by_games
        .into_iter()
        .chain(state.time_cap().or(state.time_budget()).map(|cap| (cap - state.elapsed).max(0.0)))
        .reduce(f64::min)
}
