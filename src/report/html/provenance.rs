//! Where a report's games came from, and what it takes to play them again.

use jiff::Timestamp;
use maud::{Markup, html};

use super::widgets::{facts, plain, section};
use crate::journal::state::RunState;
use crate::report::shell_command;
use crate::report::text::placement;

pub fn of_run(state: &RunState) -> Markup {
    let plan = &state.plan;
    let mut rows = vec![("Seed".to_owned(), html! { code { "--seed " (plan.seed) } })];
    if plan.tune().is_some() {
        rows.push(("Window".to_owned(), html! { code { "--window " (state.window) } }));
    }
    rows.extend(state.sessions.first().map(|first| {
        let time = Timestamp::from_second(first.started).unwrap_or_default().strftime("%Y-%m-%d %H:%M UTC");
        let resumed = if state.sessions.len() > 1 { ", and resumed since" } else { "" };
        let place = placement(first.tables);
        ("Started".to_owned(), plain(format!("{time} by Highlander {}, {place}{resumed}", first.version)))
    }));
    rows.extend(state.hashes.iter().map(|hash| {
        let path = hash.path.as_ref().map_or("bundled".into(), |path| path.to_string_lossy());
        (hash.name.clone(), html! { (path) br; code.muted { "sha256 " (hash.sha256) } })
    }));
    let command = shell_command(plan.command.iter().map(String::as_str));
    section("To repeat this run", html! { pre { (command) } (facts(rows)) })
}

pub fn of_files(files: &[String]) -> Markup {
    section("Read from", html! { pre { (files.join("\n")) } })
}
