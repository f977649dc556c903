//! The page of a screen.

use maud::{Markup, html};

use super::axis::Axis;
use super::page::{Figure, Page};
use super::tournament::{add_part, endings_and_searches, time_figure};
use super::widgets::{error_bar, plain, section, table, tone, with_code};
use crate::journal::state::RunState;
use crate::report::text::{self, at_limit, screen as words};
use crate::report::{PatchState, PatchSummary, ScreenSummary, Summary};

pub fn page(state: &RunState, summary: &Summary, screen: &ScreenSummary) -> Page {
    let kind = if screen.outcome.is_some() { "Test" } else { "Match" };
    let title = format!("{kind} of {}{}", text::title(&state.plan), at_limit(&screen.shared));
    let mut page = Page::new(title, words::conclusion(screen));
    (page.figures, page.notes) = (figures(summary, screen), words::cautions(screen));
    page.sections.push(patches(state, screen));
    page.sections.extend(endings_and_searches(&screen.shared, &[0, 1]));
    for (stage, its) in &screen.union_stages {
        add_part(&mut page, &words::stage_name(state, *stage), its, &state.stages[stage.index]);
    }
    page
}

fn figures(summary: &Summary, screen: &ScreenSummary) -> Vec<Figure> {
    let union = screen.confirmation.as_ref().and_then(|confirmation| confirmation.stage.head_to_head.as_ref());
    let figures = [
        union.map(|it| Figure::new("Elo", it.estimate.elo_text(), format!("of the union against {}", screen.base))),
        Some(Figure::new("Games", summary.stage.games, "of all patches and stages")),
        words::saving(screen)
            .map(|_| Figure::new("Games saved", screen.games_saved, "an estimate, against one by one")),
        Some(time_figure(summary)),
    ];
    figures.into_iter().flatten().collect()
}

/// The table is that of the terminal, with each interval drawn after its Elo.
fn patches(state: &RunState, screen: &ScreenSummary) -> Markup {
    let estimates = || screen.patches.iter().map(|patch| patch.result.estimate);
    let ends =
        estimates().flat_map(|it| [-1.0, 1.0].map(|side| it.elo.unwrap_or(0.0) + side * it.elo_error.unwrap_or(0.0)));
    let axis = Axis::over(ends.chain([0.0])).padded();
    let mut headings = words::headings(screen);
    let after_elo = headings.iter().position(|&heading| heading == "Elo").map_or(0, |column| column + 1);
    let row = |patch: &PatchSummary| {
        let (estimate, cells) = (patch.result.estimate, words::cells(patch).into_iter().zip(words::headings(screen)));
        let is_good =
            matches!(patch.state, PatchState::Passed | PatchState::Failed).then_some(patch.state == PatchState::Passed);
        let cell = |(text, heading)| match heading {
            "Verdict" => html! { span class={ "verdict " (tone(is_good)) } { (text) } },
            _ => plain(text),
        };
        let mut cells: Vec<_> = cells.map(cell).collect();
        cells.insert(after_elo, estimate.elo.map(|elo| error_bar(axis, elo, estimate.elo_error)).unwrap_or_default());
        cells
    };
    headings.insert(after_elo, "");
    let content = html! {
        (table(&headings, screen.patches.iter().map(row)))
        @if let Some(test) = state.plan.tests().first() { p.muted { "Each is tested for " (test) "." } }
        @for finding in words::findings(state.plan.patches(), screen) { p.finding { (with_code(&finding)) } }
        @if let Some(saving) = words::saving(screen) { p.muted { (saving) } }
    };
    section("Patches", content)
}
