//! `report.html`: one page without scripts or links, which is rewritten every few seconds while a run plays.
//!
//! Whatever could grow with the games, the engines or the parameters is sampled or cut, to keep the page cheap.

mod axis;
mod chart;
mod conditions;
mod engines;
mod history;
mod objective;
mod page;
mod parameter;
mod provenance;
mod repeat;
mod standings;
mod tournament;
mod tune;
mod widgets;
mod workers;

use self::page::{Page, Snapshot};
use super::text::Conclusion;
use super::{StageSummary, Summary, TuneSummary, text};
use crate::journal::Status;
use crate::journal::state::{RunState, Standings};
use crate::text::unix_millis_now;

pub fn of_run(state: &RunState, summary: &Summary) -> String {
    let mut page = match &summary.tune {
        Some(tune @ TuneSummary { objective: Some(objective), .. }) => objective::page(state, summary, tune, objective),
        Some(tune) => tune::page(state, summary, tune),
        None => tournament::page_of_run(state, summary),
    };
    page.status = Some(summary.status);
    page.snapshot = (summary.status == Status::Running)
        .then(|| Snapshot { unix_millis: unix_millis_now(), progress: text::progress(state) });
    page.notes.splice(0..0, summary.error.clone());
    page.notes.extend(summary.tune.iter().flat_map(text::earlier_verifications));
    page.notes.extend(text::unused_steps(&state.plan));
    page.notes.extend(summary.warnings.iter().cloned());
    if !summary.workers.is_empty() {
        workers::add_to(&mut page, &summary.workers);
    }
    page.user_note.clone_from(&summary.conditions.note);
    page.sections.extend(conditions::sections(state, &summary.conditions));
    page.sections.push(provenance::of_run(state));
    page.render()
}

/// Renders the page of games that were read from `files`.
pub fn of_games(stage: &StageSummary, standings: &Standings, files: &[String], notes: &[String]) -> String {
    with_files(tournament::page(stage, standings), files, notes)
}

/// Renders the page of games that were read from `files`, with a part for each limit.
pub fn of_limits<'a>(
    conclusion: Conclusion,
    parts: impl Iterator<Item = (&'a StageSummary, &'a Standings)>,
    files: &[String],
    notes: &[String],
) -> String {
    let mut page = Page::new("Games at different limits".to_owned(), conclusion);
    for (stage, standings) in parts {
        tournament::add_part(&mut page, "Games", stage, standings);
    }
    with_files(page, files, notes)
}

fn with_files(mut page: Page, files: &[String], notes: &[String]) -> String {
    page.notes.extend_from_slice(notes);
    page.sections.push(provenance::of_files(files));
    page.render()
}
