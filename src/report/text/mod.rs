//! Results in words and aligned columns, for the terminal.

mod columns;
mod objective;
mod tournament;
mod tune;
mod workers;

pub use columns::columns;
pub use objective::{value_text, verdict as objective_verdict, with_error};
pub use tournament::{cautions, depth, faults, head_to_head, ranking, score, stage, verdict};
pub use tune::{assignments, values, verdict as tune_verdict, verification_scores};

use super::Summary;
use crate::journal::state::RunState;

/// All that is printed when a run ends.
pub fn results(state: &RunState, summary: &Summary) -> String {
    let results = match (&summary.tune, &summary.objective) {
        (Some(tuned), Some(found)) => objective::results(state.plan.parameters(), summary, tuned, found),
        (Some(tuned), None) => tune::results(state.plan.parameters(), summary, tuned),
        (None, _) => tournament::results(state, summary),
    };
    results + &workers::table(&summary.workers)
}

/// `1 game` or `2 games`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Where a session plays. Only a cluster begins without tables.
pub fn placement(tables: usize) -> String {
    if tables == 0 { "on a cluster".to_owned() } else { format!("{tables} at once") }
}

/// `45s`, `12m 05s`, `3h 20m` or `2d 4h`.
pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds @ ..172_800 => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{}d {}h", seconds / 86_400, seconds / 3600 % 24),
    }
}

/// A number rounded to three significant digits, for figures that are only estimates.
pub fn rough(value: f64) -> String {
    format!("{value:.2e}").parse::<f64>().unwrap_or(value).to_string()
}
