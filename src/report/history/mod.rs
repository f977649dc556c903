//! The list of many runs, as text, CSV and JSON. Each row is made from the run's summary alone.

mod row;

use std::sync::Arc;

use anyhow::Result;
pub use row::{ListedRun, Row};
use serde_json::{Map, Value};

use super::csv::{escape_formula, file, rounded};
use super::text::columns;
use crate::text::excerpt;

pub const INDEX_FILE: &str = "index.html";

pub fn to_text(runs: &[Arc<ListedRun>]) -> String {
    let header =
        ["Started (UTC)", "Folder", "What", "Limit", "State", "Verdict", "Elo", "LLR", "Games", "Core-hours", "Note"];
    let cells = |ListedRun { folder, row, .. }: &ListedRun| {
        let state = [Some(row.state.to_string()), row.time_left_text()].into_iter().flatten().collect::<Vec<_>>();
        let remarks = [row.note.as_deref().map(excerpt), row.error.clone()].into_iter().flatten().collect::<Vec<_>>();
        let cells = [
            row.started_text(),
            folder.display().to_string(),
            excerpt(&row.what()),
            row.limit.clone().unwrap_or_default(),
            state.join(", "),
            row.verdict_text().to_owned(),
            row.elo_text(),
            row.llr_text(),
            row.games_text(),
            row.core_hours_text(),
            remarks.join("; "),
        ];
        cells.map(|cell| cell.replace(char::is_control, " ")).to_vec()
    };
    let rows: Vec<_> =
        [header.map(String::from).to_vec()].into_iter().chain(runs.iter().map(Arc::as_ref).map(cells)).collect();
    columns("<<<<<<>>>><", &rows)
}

pub fn to_csv(runs: &[Arc<ListedRun>]) -> Result<String> {
    let header = (
        ["folder", "started", "kind", "title", "note", "limit", "state", "verdict"],
        ["elo", "elo_error", "llr", "games", "core_hours", "seconds_left", "error"],
    );
    let text = |text: Option<&str>| escape_formula(text.unwrap_or_default()).into_owned();
    let rows = runs.iter().map(Arc::as_ref).map(|ListedRun { folder, row, .. }| {
        let (folder, title) = (folder.to_string_lossy(), Some(row.title.as_str()));
        let texts =
            [Some(&*folder), row.started.as_deref(), Some(&row.kind), title, row.note.as_deref(), row.limit.as_deref()];
        let (estimate, error) = (row.estimate(), text(row.error.as_deref()));
        let figures = [estimate.elo, estimate.elo_error, row.llr()].map(rounded);
        (texts.map(text), row.state, row.verdict(), figures, row.trials(), row.core_hours, row.seconds_left, error)
    });
    Ok(String::from_utf8(file(header, rows)?)?)
}

/// A damaged run has only its `folder`, an `error`, and `damaged` as its `status` and `state`.
pub fn to_json(runs: &[Arc<ListedRun>]) -> Result<String> {
    let object = |ListedRun { folder, row, summary, .. }: &ListedRun| {
        let mut object = Map::from_iter([("folder".to_owned(), Value::from(folder.to_string_lossy()))]);
        match summary {
            Some(summary) => object.append(&mut serde_json::from_str(summary)?),
            None => {
                let (state, error) = (row.state.to_string(), row.error.clone().unwrap_or_default());
                let keys = [("status", state.clone()), ("state", state), ("error", error)];
                object.extend(keys.map(|(key, text)| (key.to_owned(), text.into())));
            }
        }
        anyhow::Ok(object)
    };
    Ok(serde_json::to_string_pretty(&runs.iter().map(Arc::as_ref).map(object).collect::<Result<Vec<_>>>()?)? + "\n")
}
