//! The page of a tune. Only its verification measures Elo: all else is marked as the tuner's estimate.

use maud::{Markup, html};

use super::axis::Axis;
use super::chart::{Chart, sampled};
use super::course::elo_chart;
use super::page::{Figure, Page, Tone};
use super::parameter::{Tuned, restarts};
use super::tournament::{at_limit, play, results, time_figure};
use super::widgets::{half_section, plain, section, table};
use crate::journal::state::RunState;
use crate::report::text::{self, count, rough};
use crate::report::{Summary, TuneSummary};
use crate::tuner::{Generation, Parameter};

const MOST_ROWS: usize = 100;
const MOST_CHARTED: usize = 24;
const MOST_FAULTS: usize = 5;

pub fn page(state: &RunState, summary: &Summary, tuned: &TuneSummary) -> Page {
    let parameters = state.plan.parameters();
    let engine = state.plan.chess().map(|setup| format!(" of {}", setup.engine(0).name)).unwrap_or_default();
    let pairing = tuned.verification.as_ref().and_then(|stage| stage.head_to_head.as_ref());
    let mut page = Page {
        title: format!("Tune of {}{engine}{}", count(parameters.len() as u64, "parameter"), at_limit(&summary.stage)),
        tone: pairing.map(|pairing| Tone::of(&pairing.estimate)).unwrap_or_default(),
        figures: figures(state, summary, tuned),
        notes: tuned
            .verification
            .iter()
            .flat_map(text::cautions)
            .map(|it| format!("in the verification, {it}"))
            .collect(),
        sections: parameter_sections(state, tuned),
        ..Page::default()
    };
    page.announce(&text::tune_verdict(tuned));
    page.sections.push(half_section("Values to paste", values_to_paste(parameters, tuned)));
    page.sections.extend(remaining_chart(&state.generations).map(|it| half_section("Generations and restarts", it)));
    if let (Some(pairing), Some(standings)) = (pairing, state.stages.last()) {
        let elo = elo_chart(standings, "The result against the start, by games played, with its 95% interval");
        page.sections.extend(
            elo.filter(|_| tuned.reference.is_none()).map(|chart| half_section("Elo in the verification", chart)),
        );
        page.sections.push(half_section("Results of the verification", results(pairing)));
    }
    if let Some(pairing) = tuned.reference.as_ref().and_then(|stage| stage.head_to_head.as_ref()) {
        let scores = html! { @for line in text::verification_scores(tuned) { p { (line) } } (results(pairing)) };
        page.sections.push(half_section("Against the reference", scores));
    }
    page.sections.extend(play(&summary.stage, &Vec::from_iter(0..summary.stage.engines.len())));
    page.sections.extend(faulty_values(tuned));
    page
}

fn figures(state: &RunState, summary: &Summary, tuned: &TuneSummary) -> Vec<Figure> {
    let verified = tuned.verification.as_ref().and_then(|stage| Some((stage, stage.head_to_head.as_ref()?)));
    let gain = match verified {
        Some((stage, pairing)) => Figure::new(
            "Elo gained",
            pairing.estimate.elo_text(),
            format!("in {} games{}", stage.games, at_limit(stage)),
        ),
        None => Figure::new("Elo gained", "n/a", "until it is verified"),
    };
    let budget = state.contest.budget().map(|games| format!("of a budget of {games}")).unwrap_or_default();
    vec![
        gain,
        Figure::new("Games", summary.stage.games, budget),
        Figure::new("Generations", tuned.generations, count(tuned.restarts.into(), "restart")),
        time_figure(summary),
    ]
}

/// The table of the parameters and their charts, those that matter most first.
pub fn parameter_sections(state: &RunState, tuned: &TuneSummary) -> Vec<Markup> {
    let described = state.plan.parameters().iter().enumerate().map(|(index, parameter)| Tuned {
        index,
        parameter,
        found: &tuned.findings.parameters[index],
        best: tuned.findings.best[index],
        gain_share: tuned.parameters[index].gain_share,
        unit: state.plan.unit(),
    });
    let mut ranked: Vec<_> = described.collect();
    ranked.sort_by(|one, other| other.importance().total_cmp(&one.importance()));
    let has_model = tuned.remaining_elo.is_some();
    let model_header = ["Uncertainty", "Share of the gain", "Costs 1 Elo"].into_iter().filter(|_| has_model);
    let header: Vec<_> = ["Parameter", "Start", "Result"].into_iter().chain(model_header).chain(["Range"]).collect();
    let beyond = |shown: usize, file: &str| {
        html! { @if ranked.len() > shown { p.muted { "The first " (shown) " of " (ranked.len()) "; " (file) " has them all." } } }
    };
    let overview = html! {
        (table(&header, ranked.iter().take(MOST_ROWS).map(|it| it.row(has_model))))
        @if has_model {
            p.muted {
                "The tuner's estimates. The uncertainty is a standard deviation, and open while the games do not fix \
                 the value. The last figure is the step away from the peak that loses 1 Elo."
            }
        }
        (beyond(MOST_ROWS, "summary.json"))
    };
    let cards = html! {
        div.parameters { @for it in ranked.iter().take(MOST_CHARTED) { (it.card(&state.generations)) } }
        p.muted { "A ring marks the start and a dot the result." @if has_model { " The band is the uncertainty." } }
        (beyond(MOST_CHARTED, "generations.csv"))
    };
    let paths = (!state.generations.is_empty()).then(|| section("Each parameter's course", cards));
    [section("Which parameters matter", overview)].into_iter().chain(paths).collect()
}

pub fn values_to_paste(parameters: &[Parameter], tuned: &TuneSummary) -> Markup {
    html! {
        pre.paste { (text::values(parameters, &tuned.findings.best)) }
        p.muted { code { "--params best.toml" } " starts another tune from them." }
    }
}

fn remaining_chart(generations: &[Generation]) -> Option<Markup> {
    let point = |generation: &Generation| Some((2.0 * generation.pairs as f64, generation.remaining_elo?));
    let points: Vec<_> = sampled(generations).filter_map(point).collect();
    let &last = points.last()?;
    let mut chart = Chart::new(Axis::over([0.0, last.0]), Axis::over(points.iter().map(|it| 1.08 * it.1).chain([0.0])));
    chart.line(points);
    chart.dot(last, "");
    restarts(generations).for_each(|games| chart.event(games));
    let legend = if restarts(generations).next().is_some() { "; a dashed line is a restart" } else { "" };
    Some(chart.render(&format!("Elo that the tuner thinks is left, now {}, by games played{legend}", rough(last.1))))
}

fn faulty_values(tuned: &TuneSummary) -> Option<Markup> {
    let rows = tuned.faulty_values.iter().take(MOST_FAULTS).map(|faulty| {
        let values = html! { code.values { (text::assignments(&faulty.values)) } };
        vec![html! { "It " (faulty.fault) br; (values) }, plain(faulty.game)]
    });
    (!tuned.faulty_values.is_empty()).then(|| section("The first values that faulted", table(&["Fault", "Game"], rows)))
}
