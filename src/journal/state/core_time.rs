//! What a run has cost: the time of all the cores that played it.

use crate::chess::Side;
use crate::journal::{Session, TrialOutcome};
use crate::plan::Plan;
use crate::plan::contest::Pair;

/// On one machine, a run holds its tables' cores for as long as it plays. Workers come and go without a record, so on
/// a cluster the engines' searches are added up instead.
#[derive(Default)]
pub struct CoreTime {
    /// The core-seconds of earlier sessions, and of all workers' games.
    seconds: f64,
    /// The cores of the present session, and the run's seconds of play when it began.
    cores: usize,
    began: f64,
}

impl CoreTime {
    /// `elapsed` is the run's seconds of play.
    pub fn seconds(&self, elapsed: f64) -> f64 {
        self.seconds + self.cores as f64 * (elapsed - self.began).max(0.0)
    }

    pub(super) fn begin_session(&mut self, session: &Session, plan: &Plan, elapsed: f64) {
        let threads = session.tables.saturating_mul(plan.threads_per_game());
        let cores = session.machine.as_ref().map_or(threads, |machine| threads.min(machine.cores));
        *self = Self { seconds: self.seconds(elapsed), cores, began: elapsed };
    }

    /// A session with a worker is on a cluster, so any tables that it began with were not this machine's.
    pub(super) fn note_worker(&mut self) {
        self.cores = 0;
    }

    /// `outcomes` are in the order of their legs.
    pub(super) fn add_workers_games(&mut self, plan: &Plan, pair: &Pair, outcomes: &[&TrialOutcome]) {
        let Some(setup) = plan.chess() else { return };
        let games = outcomes.iter().filter_map(|outcome| outcome.chess()).enumerate();
        for (leg, game) in games.filter(|(_, game)| game.worker.is_some()) {
            for (side, usage) in [Side::White, Side::Black].into_iter().zip(game.usage) {
                let threads = setup.engine(setup.engine_index(pair, Pair::seat(leg, side))).threads_in(pair.stage);
                self.seconds += threads as f64 * usage.micros as f64 / 1e6;
            }
        }
    }
}
