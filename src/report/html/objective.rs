//! The page of an objective's tune.

use maud::Markup;

use super::axis::Axis;
use super::chart::{Chart, sampled};
use super::page::{Figure, Page};
use super::tune::{faulty_values, generations_figure, parameter_sections, values_section};
use super::widgets::half_section;
use crate::journal::state::RunState;
use crate::plan::Direction;
use crate::report::objective::generation_value;
use crate::report::text::{self, count, duration, with_error};
use crate::report::{ObjectiveSummary, Summary, TuneSummary};

/// Positive values that span this ratio are drawn by their logarithms.
const LOGARITHMIC_SPAN: f64 = 100.0;

pub fn page(state: &RunState, summary: &Summary, tune: &TuneSummary, objective: &ObjectiveSummary) -> Page {
    let aim = if objective.direction == Direction::Minimize { "Minimum" } else { "Maximum" };
    let value = |value: Option<f64>, error| value.map_or("n/a".to_owned(), |value| with_error(value, error));
    let basis = if objective.noisy { "a mean with its 95% interval" } else { "as evaluated" };
    let effort = format!("in {}; {} failed", duration(summary.seconds), objective.failures);
    let title = format!("{aim} of {} over {}", objective.objective, count(tune.parameters.len() as u64, "parameter"));
    let mut page = Page {
        figures: vec![
            Figure::new("Value", value(objective.value, objective.value_error), basis),
            Figure::new("At the start", value(objective.start_value, objective.start_value_error), basis),
            Figure::new("Evaluations", objective.evaluations, effort),
            generations_figure(tune),
        ],
        sections: parameter_sections(state, tune),
        ..Page::new(title, text::tune_conclusion(summary, tune))
    };
    page.sections.extend(value_chart(state).map(|chart| half_section("The value", chart)));
    page.sections.extend(values_section(tune));
    page.sections.extend(faulty_values(state, "The first evaluations that failed", ["Failure", "Evaluation"]));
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
    let mut chart = Chart::new(Axis::over([0.0, last.0]), Axis::over(points.iter().map(|it| it.1)).padded(), points);
    chart.dot(last, "");
    let what =
        if state.plan.is_elitist() { "The best value so far" } else { "The mean value of each generation's offspring" };
    Some(chart.render(&format!("{what}{}, by evaluations", if is_logarithmic { ", as a power of ten" } else { "" })))
}
