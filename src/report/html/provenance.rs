//! The section that says where a report's games came from, and how to play them again.

use maud::{Markup, html};

use super::repeat;
use super::widgets::section;
use crate::journal::state::RunState;
use crate::report::text::concurrency_text;
use crate::text::format_utc;

pub fn of_run(state: &RunState) -> Markup {
    let budget_flag = if state.plan.data().is_some() { "--positions" } else { "--games" };
    let content = html! {
        pre.paste { (repeat::command(state)) }
        p.muted {
            "Paste it in the folder where the run was started."
            @if state.plan.data().is_some() { " Give it another " code { "--out" } "." }
            @if state.plan.engines().iter().any(|engine| engine.commit.is_some()) {
                " If a branch has moved since, give its commit from above after " code { "git:" } "."
            }
            @if let Some(budget) = state.contest.budget().filter(|_| state.is_extended) {
                " The run was then extended by " code { "resume " (budget_flag) " " (budget) } "."
            }
        }
        dl.facts {
            dt { "Seed" } dd { (state.plan.seed) }
            @if let Some(first) = state.sessions.first() {
                @let time = format_utc(first.started.saturating_mul(1000), "%Y-%m-%d %H:%M UTC");
                @let resumed = if state.sessions.len() > 1 { ", and resumed since" } else { "" };
                dt { "Started" } dd { (time) " by Highlander " (first.version) ", " (concurrency_text(first.tables)) (resumed) }
            }
            @for hash in &state.hashes {
                @let path = hash.path.as_ref().map_or("bundled".into(), |path| path.to_string_lossy());
                dt { (hash.name) } dd { (path) br; code.muted { "sha256 " (hash.sha256) } }
            }
        }
    };
    section("To repeat this run", content)
}

pub fn of_files(files: &[String]) -> Markup {
    section("Read from", html! { pre { (files.join("\n")) } })
}
