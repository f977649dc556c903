//! The sections that say what played, under which rules, and on which machine.

use indexmap::IndexSet;
use maud::{Markup, html};

use super::engines::EngineFacts;
use super::widgets::section;
use crate::chess::book::BookOrder;
use crate::chess::{DrawRule, ResignRule};
use crate::journal::Machine;
use crate::journal::state::RunState;
use crate::report::text::{count, listed, three_digits};
use crate::report::{AdjudicationSummary, BookSummary, Conditions};

pub fn sections(state: &RunState, conditions: &Conditions) -> impl Iterator<Item = Markup> {
    let engines = EngineFacts::of(state);
    let machines = state.sessions.iter().filter_map(|session| Some(machine_text(session.machine.as_ref()?)));
    let machines: IndexSet<_> = machines.collect();
    let random_plies = state.plan.chess().map(|setup| setup.random_plies).filter(|&plies| plies > 0);
    let content = html! {
        dl.facts {
            (engines.shared())
            @if let Some(book) = &conditions.book { dt { "Book" } dd { (book_text(book)) } }
            @if let Some(plies) = random_plies { dt { "Random plies" } dd { (plies) " or " (plies + 1) } }
            @if let Some(rules) = &conditions.adjudication { dt { "Adjudication" } dd { (adjudication_text(rules)) } }
            @if !machines.is_empty() { dt { "Machine" } dd { (listed(machines.into_iter(), "; then ")) } }
            dt { "Cost" } dd { (three_digits(conditions.core_hours)) " core-hours" }
        }
        (engines.shared_rest_note())
    };
    engines.differences().into_iter().chain([section("What played", content)])
}

fn book_text(BookSummary { name, path, order, plies, chess960, .. }: &BookSummary) -> String {
    let parts = [
        Some(if path.is_some() { name.clone() } else { format!("{name} (bundled)") }),
        Some(if *order == BookOrder::Random { "in random order" } else { "in its own order" }.to_owned()),
        plies.map(|plies| format!("cut to {plies} plies")),
        chess960.then(|| "Chess960".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn adjudication_text(rules: &AdjudicationSummary) -> String {
    let AdjudicationSummary { resign, draw, max_moves, syzygy, max_opening_score } = rules;
    let moves = |number: u32| count(number.into(), "move");
    let rules = [
        resign.map(|ResignRule { moves: number, centipawns, two_sided }| {
            let agreed = if two_sided { ", if the opponent agrees" } else { "" };
            format!("a loss after {} at or below −{centipawns} cp{agreed}", moves(number))
        }),
        draw.map(|DrawRule { from_move, moves: number, centipawns }| {
            format!("a draw after {} within {centipawns} cp, from move {from_move}", moves(number))
        }),
        max_moves.map(|number| format!("a draw after {}", moves(number))),
        (!syzygy.is_empty()).then(|| "Syzygy tables".to_owned()),
        max_opening_score.map(|centipawns| format!("an opening beyond ±{centipawns} cp is dropped")),
    ];
    let rules: Vec<_> = rules.into_iter().flatten().collect();
    if rules.is_empty() { "none".to_owned() } else { rules.join("; ") }
}

fn machine_text(Machine { name, cpu, cores, system }: &Machine) -> String {
    let cpu = cpu.as_ref().map(|cpu| format!(" of {cpu}")).unwrap_or_default();
    format!("{name}, {}{cpu}, {system}", count(*cores as u64, "core"))
}
