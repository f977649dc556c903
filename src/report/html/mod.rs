//! `report.html`: one page without scripts or links, which a running run rewrites every few seconds.
//!
//! Whatever could grow with the games, the engines or the parameters is sampled or cut, so the page stays cheap to make.

mod axis;
mod chart;
mod course;
mod objective;
mod page;
mod parameter;
mod provenance;
mod tournament;
mod tune;
mod widgets;
mod workers;

use super::{StageSummary, Summary};
use crate::journal::state::{RunState, Standings};

pub fn of_run(state: &RunState, summary: &Summary) -> String {
    let mut page = match (&summary.tune, &summary.objective) {
        (Some(tuned), Some(found)) => objective::page(state, summary, tuned, found),
        (Some(tuned), None) => tune::page(state, summary, tuned),
        (None, _) => tournament::page_of_run(state, summary),
    };
    page.status = Some(summary.status);
    page.notes.splice(0..0, summary.error.clone());
    page.notes.extend(summary.warnings.iter().cloned());
    page.notes.extend(workers::note(&summary.workers));
    page.sections.extend(workers::table_of(&summary.workers));
    page.sections.push(provenance::of_run(state));
    page.render()
}

/// The page of games that were read from `files`.
pub fn of_games(stage: &StageSummary, standings: &Standings, files: &[String], notes: &[String]) -> String {
    let mut page = tournament::page(stage, standings);
    page.notes.extend_from_slice(notes);
    page.sections.push(provenance::of_files(files));
    page.render()
}
