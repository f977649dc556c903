//! The section on a cluster's workers.

use maud::html;

use super::page::Page;
use super::widgets::{section, table};
use crate::report::WorkerSummary;

const MAX_ROWS: usize = 200;

pub fn add_to(page: &mut Page, workers: &[WorkerSummary]) {
    let count = workers.iter().filter(|worker| worker.deviates()).count();
    if count > 0 {
        page.notes.push(format!("the results of {count} worker(s) deviate from the others'; see the table of workers"));
    }
    let row = |it: &WorkerSummary| it.cells().map(|cell| html! { span.fault[it.deviates()] { (cell) } }).into();
    let content = html! {
        (table(&WorkerSummary::HEADINGS, WorkerSummary::most_notable(workers, MAX_ROWS).map(row)))
        p.muted {
            "The score is that of each pair's first player, which should be alike on all machines."
            @if workers.len() > MAX_ROWS { " summary.json lists " (workers.len() - MAX_ROWS) " more." }
        }
    };
    page.sections.push(section("Workers", content));
}
