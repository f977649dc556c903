//! The page of a tune. Only its verification measures Elo: all else is marked as the tuner's estimate.

use maud::{Markup, html};

use super::axis::Axis;
use super::chart::{Chart, sampled};
use super::history::elo_chart;
use super::page::{Figure, Page};
use super::parameter::restarts;
use super::tournament::{endings_and_searches, results_histogram, time_figure};
use super::widgets::{half_section, plain, rest_note, section, table};
use crate::journal::state::RunState;
use crate::plan::contest::Generation;
use crate::report::text::{self, Finding, at_limit, count};
use crate::report::tune::by_name;
use crate::report::{Summary, TuneSummary};

const MAX_ROWS: usize = 100;
const MAX_CARDS: usize = 24;
const MAX_FAULTS: usize = 5;

pub fn page(state: &RunState, summary: &Summary, tune: &TuneSummary) -> Page {
    let parameters = count(tune.parameters.len() as u64, "parameter");
    let engine = state.plan.chess().map(|setup| format!(" of {}", setup.engine(0).name)).unwrap_or_default();
    let cautions = tune.verifications.iter().flat_map(|it| text::cautions(&it.games));
    let title = format!("Tune of {parameters}{engine}{}", at_limit(&summary.stage));
    let mut page = Page {
        figures: figures(state, summary, tune),
        notes: cautions.map(|caution| format!("in the verification, {caution}")).collect(),
        sections: parameter_sections(state, tune),
        ..Page::new(title, text::tune_conclusion(summary, tune))
    };
    page.sections.splice(0..0, limits_section(tune));
    page.sections.extend(values_section(tune));
    let remaining = remaining_chart(&state.generations).filter(|_| tune.shortfall.is_none());
    page.sections.extend(remaining.map(|chart| half_section("Generations and restarts", chart)));
    if let (Some((_, result)), Some(standings)) = (tune.verified(), state.stages.get(tune.decisive_stage.index)) {
        let elo = elo_chart(standings, "The result against the start, by games played, with its 95% interval");
        let elo = elo.filter(|_| tune.reference.is_none());
        page.sections.extend(elo.map(|chart| half_section("Elo in the verification", chart)));
        page.sections.push(half_section("Results of the verification", results_histogram(result.counts)));
    }
    if let Some(counts) = tune.reference.as_ref().and_then(|stage| Some(stage.head_to_head.as_ref()?.counts)) {
        let scores = html! { @for line in text::verification_scores(tune) { p { (line) } } };
        page.sections.push(half_section("Against the reference", html! { (scores) (results_histogram(counts)) }));
    }
    page.sections.extend(endings_and_searches(&summary.stage, &Vec::from_iter(0..summary.stage.engines.len())));
    page.sections.extend(faulty_values(state, "The first values that faulted", ["Fault", "Game"]));
    page
}

fn figures(state: &RunState, summary: &Summary, tune: &TuneSummary) -> Vec<Figure> {
    let (gain, basis) = match tune.verified() {
        Some((stage, result)) => {
            (result.estimate.elo_text(), format!("in {} games{}", stage.games - stage.repeats, at_limit(stage)))
        }
        None => ("n/a".to_owned(), "until it is verified".to_owned()),
    };
    let budget = state.contest.budget().map(|games| format!("in all, of a budget of {games}")).unwrap_or_default();
    let games = Figure::new("Games", summary.stage.games, budget);
    vec![Figure::new("Elo against the start", gain, basis), games, generations_figure(tune), time_figure(summary)]
}

pub fn generations_figure(tune: &TuneSummary) -> Figure {
    Figure::new("Generations", tune.generations, count(tune.restarts.into(), "restart"))
}

/// Shows the table of the parameters and their charts, with those that matter most first.
pub fn parameter_sections(state: &RunState, tune: &TuneSummary) -> Vec<Markup> {
    if tune.shortfall.is_some() {
        return Vec::new();
    }
    let (ranked, findings) = (tune.by_importance(), Finding::all_of(tune));
    let headings = findings.iter().map(|finding| finding.heading());
    let header: Vec<_> = ["Parameter", "Start", "Result"].into_iter().chain(headings).chain(["Range"]).collect();
    let overview = html! {
        (table(&header, ranked.iter().take(MAX_ROWS).map(|(_, it)| it.row(findings))))
        @if let Some(legend) = Finding::legend(findings) { p.muted { (legend) } }
        (rest_note(MAX_ROWS, ranked.len(), "summary.json"))
    };
    let cards = html! {
        div.parameters { @for (index, it) in ranked.iter().take(MAX_CARDS) { (it.card(*index, state)) } }
        p.muted {
            "A ring marks the start and a dot the result."
            @if !findings.is_empty() { " The band is the uncertainty." }
        }
        (rest_note(MAX_CARDS, ranked.len(), "generations.csv"))
    };
    let cards = (!state.generations.is_empty()).then(|| section("Each parameter's course", cards));
    [section("Which parameters matter", overview)].into_iter().chain(cards).collect()
}

fn limits_section(tune: &TuneSummary) -> Option<Markup> {
    let (results, caution) = (Vec::from_iter(text::limit_results(tune)), text::longer_games(tune, None, false));
    let content = html! {
        @for result in &results { p { (result) } }
        @if let Some((caution, command)) = &caution { p { (caution) ": " code { (command) } } }
    };
    (!results.is_empty() || caution.is_some()).then(|| section("Where the result holds", content))
}

pub fn values_section(tune: &TuneSummary) -> Option<Markup> {
    let hint = html! {
        @if let Some(note) = text::minimal_note(tune) { p.muted { (note) } }
        p.muted { code { "--params best.toml" } " starts another tune from them." }
    };
    Some(half_section(text::values_heading(tune)?, html! { pre.paste { (text::values(tune)) } (hint) }))
}

fn remaining_chart(generations: &[Generation]) -> Option<Markup> {
    let point = |generation: &Generation| Some((2.0 * generation.pairs as f64, generation.findings.remaining_elo?));
    let points: Vec<_> = sampled(generations).filter_map(point).collect();
    let &last = points.last()?;
    let elo = Axis::over(points.iter().map(|it| 1.08 * it.1).chain([0.0]));
    let mut chart = Chart::new(Axis::over([0.0, last.0]), elo, points);
    chart.dot(last, "");
    restarts(generations).for_each(|games| chart.vertical_rule(games));
    let legend = if restarts(generations).next().is_some() { "; a dashed line is a restart" } else { "" };
    Some(
        chart.render(&format!("{}. The line shows that estimate by games played{legend}", text::remaining_elo(last.1))),
    )
}

/// Lists the first values with which the engine or the objective failed, if there are any.
pub fn faulty_values(state: &RunState, title: &str, header: [&str; 2]) -> Option<Markup> {
    let rows = state.faulty_values.iter().take(MAX_FAULTS).map(|faulty| {
        let values = text::assignments(&by_name(state.plan.parameters(), &faulty.values));
        vec![html! { "It " (faulty.description) br; code.values { (values) } }, plain(faulty.trial)]
    });
    (!state.faulty_values.is_empty()).then(|| section(title, table(&header, rows)))
}
