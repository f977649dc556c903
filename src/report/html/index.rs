//! The index of a folder of runs: a table on a wide screen, and a card for each run on a narrow one.

use std::path::{Component, Path};
use std::sync::Arc;

use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::document::document;
use super::widgets::{TimeLeft, tone, with_code};
use crate::report::history::ListedRun;
use crate::report::text::count;
use crate::report::{PAGE_FILE, State};
use crate::text::{format_utc, unix_millis_now};

const HEADINGS: [&str; 9] = ["Run", "Started (UTC)", "Limit", "State", "Verdict", "Elo", "LLR", "Games", "Core-hours"];
/// With these encoded, no folder's name can read as a scheme, a query or another path.
const ENCODED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The runs lie under `root`, which the path `link_to_root` leads to from the page. A live page reloads itself.
pub fn index_page(runs: &[Arc<ListedRun>], root: &Path, link_to_root: &Path, is_live: bool) -> String {
    let title = format!("Runs in {}", root.display());
    let notable = [State::Running, State::Waiting, State::Killed, State::Failed, State::Damaged].map(|state| {
        let number = runs.iter().filter(|run| run.row.state == state).count();
        (number > 0).then(|| format!("{number} {state}"))
    });
    let content = html! {
        header {
            p.title { (title) " " span.status { "as of " (format_utc(unix_millis_now(), "%Y-%m-%d %H:%M:%S UTC")) } }
            h1 { (count(runs.len() as u64, "run")) }
            p.explanation { (notable.into_iter().flatten().collect::<Vec<_>>().join(", ")) }
        }
        @if !runs.is_empty() {
            table.runs {
                thead { tr { @for heading in HEADINGS { th scope="col" { (heading) } } } }
                tbody { @for run in runs { (row(run, root, link_to_root)) } }
            }
        }
    };
    document(&title, is_live, content)
}

fn row(ListedRun { folder, row, files, .. }: &ListedRun, root: &Path, link_to_root: &Path) -> Markup {
    let name = folder.strip_prefix(root).unwrap_or(folder);
    let link = |file: &str| link(&link_to_root.join(name).join(file));
    let time_left = row.seconds_left_if_live();
    let time_left = time_left.map(|seconds| TimeLeft { seconds, played: row.seconds, is_test: row.is_test() });
    let figures = [row.elo_text(), row.llr_text(), row.games_text(), row.core_hours_text()];
    html! {
        tr {
            td.run {
                @if row.state != State::Damaged { a.what href=(link(PAGE_FILE)) { (row.what()) } }
                @if let Some(note) = &row.note { p.note { (note) } }
                p.place { (name.display()) @for file in files { " " a href=(link(file)) { (file) } } }
                @if let Some(error) = &row.error { p.fault { (with_code(error)) } }
            }
            td { (row.started_text()) }
            td.limit { (row.limit.as_deref().unwrap_or_default()) }
            td.state {
                span class={ "status " (row.state) } { (row.state) }
                @if let Some(time_left) = time_left { p.time-left { (time_left) } }
            }
            td class={ "verdict " (tone(row.is_good())) } { (row.verdict_text()) }
            @for (heading, figure) in HEADINGS[5..].iter().zip(figures) { td data-label=(heading) { (figure) } }
        }
    }
}

fn link(path: &Path) -> String {
    let encoded = |part: Component| percent_encode(part.as_os_str().as_encoded_bytes(), ENCODED_IN_LINKS).to_string();
    path.components().map(encoded).collect::<Vec<_>>().join("/")
}
