//! The page of an objective's tune.

use maud::{Markup, html};

use super::axis::Axis;
use super::chart::{Chart, sampled};
use super::page::{Figure, Page, Tone};
use super::tune::{parameter_sections, values_to_paste};
use super::widgets::{half_section, plain, section, table};
use crate::journal::state::RunState;
use crate::plan::Direction;
use crate::report::objective::generation_value;
use crate::report::text::{self, count, duration, with_error};
use crate::report::{ObjectiveSummary, Summary, TuneSummary};

const MOST_FAILURES: usize = 5;
/// Positive values that span this ratio are drawn by their logarithms.
const LOGARITHMIC_SPAN: f64 = 100.0;

pub fn page(state: &RunState, summary: &Summary, tuned: &TuneSummary, found: &ObjectiveSummary) -> Page {
    let parameters = state.plan.parameters();
    let aim = if found.direction == Direction::Minimize { "Minimum" } else { "Maximum" };
    let value = |value: Option<f64>, error| value.map_or("n/a".to_owned(), |value| with_error(value, error));
    let basis = if found.noisy { "a mean with its 95% interval" } else { "as evaluated" };
    let mut page = Page {
        title: format!("{aim} of {} over {}", found.objective, count(parameters.len() as u64, "parameter")),
        tone: found.is_gain().map_or(Tone::Neutral, |is_gain| if is_gain { Tone::Good } else { Tone::Bad }),
        figures: vec![
            Figure::new("Value", value(found.value, found.value_error), basis),
            Figure::new("At the start", value(found.start_value, found.start_value_error), basis),
            Figure::new(
                "Evaluations",
                found.evaluations,
                format!("in {}; {} failed", duration(summary.seconds), found.failures),
            ),
            Figure::new("Generations", tuned.generations, count(tuned.restarts.into(), "restart")),
        ],
        sections: parameter_sections(state, tuned),
        ..Page::default()
    };
    page.announce(&text::objective_verdict(found));
    page.sections.extend(value_chart(state).map(|chart| half_section("The value", chart)));
    page.sections.push(half_section("Values to paste", values_to_paste(parameters, tuned)));
    page.sections.extend(failures(found));
    page
}

fn value_chart(state: &RunState) -> Option<Markup> {
    let history = sampled(&state.evaluations.history);
    let mut points: Vec<_> =
        history.filter_map(|it| Some((it.evaluations as f64, generation_value(&state.plan, it)?))).collect();
    let (lowest, highest) = points.iter().fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it.1), high.max(it.1)));
    let is_logarithmic = lowest > 0.0 && highest > LOGARITHMIC_SPAN * lowest;
    if is_logarithmic {
        points.iter_mut().for_each(|point| point.1 = point.1.log10());
    }
    let &last = points.last()?;
    let mut chart = Chart::new(Axis::over([0.0, last.0]), Axis::over(points.iter().map(|it| it.1)).padded());
    chart.line(points);
    chart.dot(last, "");
    let what =
        if state.plan.is_elitist() { "The best value so far" } else { "The mean value of each generation's offspring" };
    Some(chart.render(&format!("{what}{}, by evaluations", if is_logarithmic { ", as a power of ten" } else { "" })))
}

fn failures(found: &ObjectiveSummary) -> Option<Markup> {
    let rows = found.failed_evaluations.iter().take(MOST_FAILURES).map(|failed| {
        vec![
            html! { "It " (failed.failure) br; code.values { (text::assignments(&failed.values)) } },
            plain(failed.evaluation),
        ]
    });
    (found.failures > 0).then(|| section("The first evaluations that failed", table(&["Failure", "Evaluation"], rows)))
}
