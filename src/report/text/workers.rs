//! The table of a cluster's workers.

use super::columns;
use crate::report::WorkerSummary;

const ROWS: usize = 20;

/// Nothing for a local run.
pub fn table(workers: &[WorkerSummary]) -> String {
    if workers.is_empty() {
        return String::new();
    }
    let rows = WorkerSummary::foremost(workers, ROWS).map(|worker| worker.cells().into());
    let rows: Vec<Vec<String>> = [WorkerSummary::HEADINGS.map(String::from).into()].into_iter().chain(rows).collect();
    let rest = if workers.len() > ROWS {
        format!("and {} more, in summary.json\n", workers.len() - ROWS)
    } else {
        String::new()
    };
    format!("\n{}{rest}", columns("<>>>>><", &rows))
}
