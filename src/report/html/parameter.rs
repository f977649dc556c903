//! What a tune found of one parameter: its row in the table, its path over the games and its Elo curve.

use maud::{Markup, html};

use super::axis::Axis;
use super::chart::{Chart, sampled};
use super::widgets::{bar, plain};
use crate::report::text::rough;
use crate::tuner::{Generation, Parameter, ParameterFindings, UNBOUNDED};

const CURVE_POINTS: u32 = 40;
/// The curve is drawn this many sensitivities to each side of its peak, where it has fallen by the square of that.
const CURVE_REACH: f64 = 3.0;

pub struct Tuned<'a> {
    /// Its place among the values of a generation.
    pub index: usize,
    pub parameter: &'a Parameter,
    pub found: &'a ParameterFindings,
    pub best: f64,
    pub gain_share: Option<f64>,
    /// Only games have Elo.
    pub unit: &'static str,
}

impl Tuned<'_> {
    /// A method without a model of the gain shows only how far it moved each value.
    pub fn importance(&self) -> f64 {
        let Parameter { start, min, max, .. } = self.parameter;
        self.gain_share.unwrap_or((self.best - start).abs() / (max - min))
    }

    pub fn row(&self, has_model: bool) -> Vec<Markup> {
        let Self { parameter, found, .. } = self;
        let flags = [(found.at_bound, "at its bound"), (found.no_effect == Some(true), "no effect seen")];
        let name =
            html! { (parameter.name) @for (_, flag) in flags.iter().filter(|it| it.0) { " " span.flag { (flag) } } };
        let mut row = vec![name, plain(self.short(parameter.start)), html! { b { (self.short(self.best)) } }];
        if has_model {
            let distance =
                |it: Option<f64>| html! { @if let Some(it) = it { "± " (rough(it)) } @else { span.muted { "open" } } };
            let share = self
                .gain_share
                .map(|it| html! { span.share { (bar(it, "")) (format!("{:.0}%", 100.0 * it.max(0.0))) } });
            row.extend([distance(found.uncertainty), share.unwrap_or_default(), distance(self.sensitivity())]);
        }
        row.push(html! { span.muted { (self.bound(parameter.min)) " to " (self.bound(parameter.max)) } });
        row
    }

    pub fn card(&self, generations: &[Generation]) -> Markup {
        html! {
            article {
                h3 { (self.parameter.name) " " small { (self.short(self.parameter.start)) " → " (self.short(self.best)) } }
                div.charts { (self.path(generations)) (self.curve().unwrap_or_default()) }
            }
        }
    }

    /// A real value to six digits. The values to paste are exact.
    fn short(&self, value: f64) -> String {
        self.parameter.format(if value.abs() < 1e5 { format!("{value:.5e}").parse().unwrap_or(value) } else { value })
    }

    fn bound(&self, value: f64) -> String {
        match value {
            UNBOUNDED => "∞".to_owned(),
            _ if value == -UNBOUNDED => "-∞".to_owned(),
            _ => self.short(value),
        }
    }

    fn sensitivity(&self) -> Option<f64> {
        self.found.sensitivity.filter(|_| self.found.no_effect != Some(true) && self.unit == "game")
    }

    fn path(&self, generations: &[Generation]) -> Markup {
        let &Parameter { start, min, max, .. } = self.parameter;
        let (mut points, mut spans) = (vec![(0.0, start)], Vec::new());
        for generation in sampled(generations) {
            let (games, value) =
                (2.0 * generation.pairs as f64, *generation.champion.get(self.index).unwrap_or(&start));
            let doubt = generation.uncertainty.get(self.index).copied().flatten();
            points.push((games, value));
            spans.push((games, doubt.map(|doubt| ((value - doubt).max(min), (value + doubt).min(max)))));
        }
        let last = points[points.len() - 1];
        let reach = spans.iter().filter_map(|&(_, span)| span).flat_map(|(low, high)| [low, high]);
        let values = Axis::over(points.iter().map(|&(_, value)| value).chain(reach));
        let mut chart = Chart::new(Axis::over([0.0, last.0]), values.padded());
        chart.band(&spans);
        chart.line(points);
        restarts(generations).for_each(|games| chart.event(games));
        chart.dot((0.0, start), "hollow");
        chart.dot(last, "");
        chart.render(&format!("Value by {}s", self.unit))
    }

    fn curve(&self) -> Option<Markup> {
        let &Parameter { start, min, max, .. } = self.parameter;
        let (peak, reach) = (self.found.peak?, CURVE_REACH * self.sensitivity()?);
        // It goes as far beyond the peak as the start lies before it.
        let reach = reach.max((peak - start).abs()).max((peak - self.best).abs()) * 1.1;
        let (low, high) = ((peak - reach).max(min), (peak + reach).min(max));
        let point = |value| Some((value, self.found.elo_at(value)? - self.found.elo_at(start)?));
        let values = (0..=CURVE_POINTS).map(|step| low + (high - low) * f64::from(step) / f64::from(CURVE_POINTS));
        let points: Vec<_> = values.map(point).collect::<Option<_>>()?;
        let mut chart = Chart::new(Axis::over([low, high]), Axis::over(points.iter().map(|it| it.1)).padded());
        chart.line(points);
        chart.dot(point(start)?, "hollow");
        chart.dot(point(self.best)?, "");
        Some(chart.render("Estimated Elo by value"))
    }
}

/// The games after which the tuner began anew.
pub fn restarts(generations: &[Generation]) -> impl Iterator<Item = f64> {
    const MOST_SHOWN: usize = 20;
    generations
        .windows(2)
        .filter(|it| it[1].restarts > it[0].restarts)
        .map(|it| 2.0 * it[1].pairs as f64)
        .take(MOST_SHOWN)
}
