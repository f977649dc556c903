//! Results in words and aligned columns, for the terminal.

mod columns;
mod objective;
mod tournament;
mod tune;

pub use columns::columns;
pub use objective::{value_text, verdict as objective_verdict, with_error};
pub use tournament::{at_limit, cautions, depth, faults, head_to_head, ranking, score, stage, verdict};
pub use tune::{assignments, values, verdict as tune_verdict, verification_scores};

use super::{Summary, WorkerSummary};
use crate::journal::state::RunState;

const WORKERS_SHOWN: usize = 20;

/// Returns everything that is printed when a run ends.
pub fn results(state: &RunState, summary: &Summary) -> String {
    let mut text = match &summary.tune {
        Some(tune) => tune::results(state, summary, tune),
        None => tournament::results(state, summary),
    };
    if !summary.workers.is_empty() {
        let mut rows = vec![WorkerSummary::HEADINGS.map(String::from).to_vec()];
        rows.extend(WorkerSummary::most_notable(&summary.workers, WORKERS_SHOWN).map(|worker| worker.cells().into()));
        text += &format!("\n{}", columns("<>>>>><", &rows));
    }
    if summary.workers.len() > WORKERS_SHOWN {
        text += &format!("and {} more, in summary.json\n", summary.workers.len() - WORKERS_SHOWN);
    }
    text
}

/// Returns `1 game` or `2 games`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Says where a session plays. Only a session on a cluster begins without tables.
pub fn concurrency_text(tables: usize) -> String {
    if tables == 0 { "on a cluster".to_owned() } else { format!("{tables} at once") }
}

/// Returns `45s`, `12m 05s`, `3h 20m` or `2d 4h`.
pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds @ ..172_800 => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{}d {}h", seconds / 86_400, seconds / 3600 % 24),
    }
}

/// Rounds to three significant digits, for figures that are only estimates.
pub fn three_digits(value: f64) -> String {
    format!("{value:.2e}").parse::<f64>().unwrap_or(value).to_string()
}
