//! The time that a run has played, which a budget of time is measured against.

use std::time::Duration;

use crate::platform::Stopwatch;

/// It leaves out our own pauses, and the time in which the run waits for its turn or for a worker.
pub struct PlayTime {
    seconds: f64,
    session: Stopwatch,
    /// The stopwatch's reading at the last update, and whether anybody could play then.
    last_update: (Duration, bool),
}

impl PlayTime {
    /// No time counts before the first update.
    pub fn start(earlier_seconds: f64) -> Self {
        Self { seconds: earlier_seconds, session: Stopwatch::start(), last_update: (Duration::ZERO, false) }
    }

    /// Returns the seconds of all sessions.
    pub fn update(&mut self, can_play: bool) -> f64 {
        let (then, could_play) = self.last_update;
        let now = self.session.elapsed().max(then);
        if could_play {
            self.seconds += (now - then).as_secs_f64();
        }
        self.last_update = (now, can_play);
        self.seconds
    }
}
