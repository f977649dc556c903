//! `report.html`: one page without scripts or links, which is rewritten every few seconds while a run plays.
//!
//! Whatever could grow with the games, the engines or the parameters is sampled or cut, to keep the page cheap.

mod axis;
mod chart;
mod history;
mod objective;
mod page;
mod parameter;
mod provenance;
mod tournament;
mod tune;
mod widgets;
mod workers;

use super::{StageSummary, Summary, TuneSummary};
use crate::journal::state::{RunState, Standings};

pub fn of_run(state: &RunState, summary: &Summary) -> String {
    let mut page = match &summary.tune {
        Some(tune @ TuneSummary { objective: Some(objective), .. }) => objective::page(state, summary, tune, objective),
        Some(tune) => tune::page(state, summary, tune),
        None => tournament::page_of_run(state, summary),
    };
    page.status = Some(summary.status);
    page.notes.splice(0..0, summary.error.clone());
    page.notes.extend(summary.warnings.iter().cloned());
    if !summary.workers.is_empty() {
        workers::add_to(&mut page, &summary.workers);
    }
    page.sections.push(provenance::of_run(state));
    page.render()
}

/// Renders the page of games that were read from `files`.
pub fn of_games(stage: &StageSummary, standings: &Standings, files: &[String], notes: &[String]) -> String {
    let mut page = tournament::page(stage, standings);
    page.notes.extend_from_slice(notes);
    page.sections.push(provenance::of_files(files));
    page.render()
}
