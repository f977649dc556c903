//! The text that `check` prints.

use super::{CheckReport, Grade, OptionReport};
use crate::inspect::probe::Effect;
use crate::report::text::{columns, count};

const MAX_CELL_WIDTH: usize = 36;

pub fn label(grade: Grade) -> &'static str {
    match grade {
        Grade::Ok => "ok",
        Grade::Note => "note",
        Grade::Warning => "warning",
        Grade::Failure => "failure",
    }
}

pub fn options(report: &CheckReport) -> String {
    let effect_title = report.depth.map_or(String::new(), |depth| format!("Effect at depth {depth}"));
    let header = ["Option", "Type", "Default", "Range", &effect_title].map(String::from).to_vec();
    columns("<<<<<", &[header].into_iter().chain(report.options.iter().map(row)).collect::<Vec<_>>())
}

fn row(option: &OptionReport) -> Vec<String> {
    let range = match (option.min, option.max) {
        (Some(min), Some(max)) => format!("{min} to {max}"),
        _ => option.choices.join(", "),
    };
    let effect = option.effect.map_or("", |effect| match effect {
        Effect::Changes => "changes the search",
        Effect::Stale => "needs a restart: partly applied",
        Effect::Ignored => "needs a restart: ignored",
        Effect::Inert => "none seen",
        Effect::Breaks => "crashes or hangs",
        Effect::Unknown => "not tried",
    });
    let name = option.name.replace(char::is_control, " ");
    vec![name, option.kind.to_owned(), shortened(&option.default), shortened(&range), effect.to_owned()]
}

fn shortened(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    if text.chars().count() > MAX_CELL_WIDTH { format!("{text:.*}...", MAX_CELL_WIDTH - 3) } else { text }
}

pub fn conclusion(report: &CheckReport) -> String {
    match (report.count(Grade::Failure), report.count(Grade::Warning)) {
        (0, 0) => "The engine can play, and nothing calls for a warning.".to_owned(),
        (0, warnings) => format!("The engine can play, with {}.", count(warnings, "warning")),
        _ => "The engine cannot play.".to_owned(),
    }
}
