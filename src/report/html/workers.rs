//! The workers of a cluster.

use maud::{Markup, html};

use super::widgets::{section, table};
use crate::report::WorkerSummary;

const ROWS: usize = 200;

/// Nothing for a local run.
pub fn table_of(workers: &[WorkerSummary]) -> Option<Markup> {
    let row =
        |worker: &WorkerSummary| worker.cells().map(|cell| html! { span.fault[worker.deviates()] { (cell) } }).into();
    (!workers.is_empty()).then(|| {
        let content = html! {
            (table(&WorkerSummary::HEADINGS, WorkerSummary::foremost(workers, ROWS).map(row)))
            p.muted {
                "The score is that of each pair's first player, which should be alike on all machines."
                @if workers.len() > ROWS { " summary.json lists " (workers.len() - ROWS) " more." }
            }
        };
        section("Workers", content)
    })
}

pub fn note(workers: &[WorkerSummary]) -> Option<String> {
    let count = workers.iter().filter(|worker| worker.deviates()).count();
    (count > 0).then(|| format!("the results of {count} worker(s) deviate from the others'; see the table of workers"))
}
