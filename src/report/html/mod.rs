//! `report.html`, which is rewritten every few seconds while a run plays, and the index of many runs. Each is one file
//! that runs and loads nothing.
//!
//! Whatever could grow with the games, the engines or the parameters is sampled or cut, to keep the page cheap.

mod axis;
mod chart;
mod conditions;
mod data;
mod document;
mod engines;
mod history;
mod index;
mod objective;
mod page;
mod parameter;
mod provenance;
mod repeat;
mod screen;
mod standings;
mod tournament;
mod tune;
mod widgets;
mod workers;

pub use self::document::POLICY;
pub use self::index::index_page;
use self::page::{Page, Snapshot};
use self::widgets::TimeLeft;
use super::text::Conclusion;
use super::{NamedFile, SUMMARY_FILE, StageSummary, Summary, TuneSummary, csv_file, pgn_file, text};
use crate::journal::state::{RunState, Standings};
use crate::text::unix_millis_now;

/// `files` are those that are written beside the page, apart from the summary and the files that grow.
pub fn of_run(state: &RunState, summary: &Summary, files: &[NamedFile]) -> String {
    let mut page = match &summary.tune {
        Some(tune @ TuneSummary { objective: Some(objective), .. }) => objective::page(state, summary, tune, objective),
        Some(tune) => tune::page(state, summary, tune),
        None if let Some(data) = &summary.data => data::page(&summary.conditions.title, summary, data),
        None if let Some(screen) = &summary.screen => screen::page(state, summary, screen),
        None => tournament::page_of_run(state, summary),
    };
    page.state = Some(summary.progress.state);
    page.snapshot = summary.progress.state.is_live().then(|| Snapshot {
        unix_millis: unix_millis_now(),
        progress: text::progress(state),
        time_left: summary.progress.seconds_left.map(|left| TimeLeft {
            seconds: left,
            played: summary.seconds,
            is_test: state.plan.kind() == "sprt",
        }),
    });
    page.files = file_names(state, files);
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

fn file_names(RunState { plan, .. }: &RunState, files: &[NamedFile]) -> Vec<String> {
    let growing = pgn_file(plan).into_iter().chain(csv_file(plan));
    growing.chain(files.iter().map(|file| file.name.as_str())).chain([SUMMARY_FILE]).map(String::from).collect()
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
