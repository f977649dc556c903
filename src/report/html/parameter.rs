//! One tuned parameter's row in the table, and its card with the charts of its value and its Elo curve.

use maud::{Markup, html};

use super::axis::Axis;
use super::chart::{Chart, sampled};
use super::widgets::{bar, plain};
use crate::journal::state::RunState;
use crate::plan::contest::Generation;
use crate::report::ParameterSummary;
use crate::report::text::Finding;
use crate::stats::Z_95;
use crate::text::round_to_digits;
use crate::tuner::{Parameter, UNBOUNDED};

const CURVE_POINTS: u32 = 40;
/// The curve spans this many sensitivities to each side of its peak, where it has fallen by this number squared.
const CURVE_HALF_WIDTH: f64 = 3.0;
const MAX_RESTARTS_SHOWN: usize = 20;

impl ParameterSummary {
    pub(super) fn row(&self, findings: &[Finding]) -> Vec<Markup> {
        let Parameter { start, min, max, .. } = self.parameter;
        let name = html! { (self.name) @for remark in self.remarks() { " " span.flag { (remark) } } };
        let mut row = vec![name, plain(self.rounded(start)), html! { b { (self.rounded(self.value)) } }];
        row.extend(findings.iter().map(|&finding| match self.gain_share.filter(|_| finding == Finding::GainShare) {
            Some(share) => html! { span.share { (bar(share, "")) (finding.cell(self)) } },
            None => plain(finding.cell(self)),
        }));
        row.push(html! { span.muted { (self.bound(min)) " to " (self.bound(max)) } });
        row
    }

    /// `index` is the parameter's index in the plan.
    pub(super) fn card(&self, index: usize, state: &RunState) -> Markup {
        html! {
            article {
                h3 { (self.name) " " small { (self.rounded(self.parameter.start)) " → " (self.rounded(self.value)) } }
                div.charts { (self.value_chart(index, state)) (self.elo_curve().unwrap_or_default()) }
            }
        }
    }

    /// Shows a real value to six digits. Only the values to paste are exact.
    fn rounded(&self, value: f64) -> String {
        self.parameter.format(if value.abs() < 1e5 { round_to_digits(value, 6) } else { value })
    }

    fn bound(&self, value: f64) -> String {
        match value {
            UNBOUNDED => "∞".to_owned(),
            _ if value == -UNBOUNDED => "-∞".to_owned(),
            _ => self.rounded(value),
        }
    }

    fn value_chart(&self, index: usize, state: &RunState) -> Markup {
        let Parameter { start, min, max, .. } = self.parameter;
        let (mut points, mut spans) = (vec![(0.0, start)], Vec::new());
        for Generation { pairs, findings } in sampled(&state.generations) {
            let (games, value) = (2.0 * *pairs as f64, findings.best[index]);
            let error = findings.parameters[index].uncertainty.map(|deviation| Z_95 * deviation);
            points.push((games, value));
            spans.push((games, error.map(|it| ((value - it).max(min), (value + it).min(max)))));
        }
        let last = points[points.len() - 1];
        let extremes = spans.iter().filter_map(|&(_, span)| span).flat_map(|(low, high)| [low, high]);
        let values = Axis::over(points.iter().map(|&(_, value)| value).chain(extremes));
        let mut chart = Chart::new(Axis::over([0.0, last.0]), values.padded(), points);
        chart.band(&spans);
        restarts(&state.generations).for_each(|games| chart.vertical_rule(games));
        chart.dot((0.0, start), "hollow");
        chart.dot(last, "");
        chart.render(&format!("Value by {}s", state.plan.unit()))
    }

    fn elo_curve(&self) -> Option<Markup> {
        let Parameter { start, min, max, .. } = self.parameter;
        let (peak, half_width) = (self.findings.peak?, CURVE_HALF_WIDTH * self.shown_sensitivity()?);
        // The curve is widened until it includes the start and the result.
        let half_width = half_width.max((peak - start).abs()).max((peak - self.value).abs()) * 1.1;
        let (low, high) = ((peak - half_width).max(min), (peak + half_width).min(max));
        let point = |value| Some((value, self.findings.elo_at(value)? - self.findings.elo_at(start)?));
        let values = (0..=CURVE_POINTS).map(|step| low + (high - low) * f64::from(step) / f64::from(CURVE_POINTS));
        let points: Vec<_> = values.map(point).collect::<Option<_>>()?;
        let mut chart = Chart::new(Axis::over([low, high]), Axis::over(points.iter().map(|it| it.1)).padded(), points);
        chart.dot(point(start)?, "hollow");
        chart.dot(point(self.value)?, "");
        Some(chart.render("Estimated Elo by value"))
    }
}

/// Returns how many games had been played at each restart of the tuner.
pub fn restarts(generations: &[Generation]) -> impl Iterator<Item = f64> {
    let restarted = generations.windows(2).filter(|it| it[1].findings.restarts > it[0].findings.restarts);
    restarted.map(|it| 2.0 * it[1].pairs as f64).take(MAX_RESTARTS_SHOWN)
}
