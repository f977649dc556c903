//! Line charts as inline SVG. The shapes stretch with the page while the text, placed by percentages, keeps its size.

use maud::{Markup, html};

use super::axis::Axis;

/// More points than this cannot be told apart.
const MAX_POINTS: usize = 160;

pub struct Chart {
    x: Axis,
    y: Axis,
    line: Vec<(f64, f64)>,
    bands: Vec<Markup>,
    marks: Vec<Markup>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis, line: Vec<(f64, f64)>) -> Self {
        Self { x, y, line, bands: Vec::new(), marks: Vec::new() }
    }

    /// Shades from the lower to the upper value at each x. The band has a gap where the values are `None`.
    pub fn band(&mut self, spans: &[(f64, Option<(f64, f64)>)]) {
        for stretch in spans.split(|(_, span)| span.is_none()).filter(|stretch| stretch.len() > 1) {
            let known = || stretch.iter().filter_map(|&(x, span)| Some((x, span?)));
            let outline = known().map(|(x, (low, _))| (x, low)).chain(known().rev().map(|(x, (_, high))| (x, high)));
            self.bands.push(html! { polygon.band points=(self.points(outline)) {} });
        }
    }

    pub fn horizontal_rule(&mut self, y: f64, class: &str, label: &str) {
        let y = self.y_percent(y);
        self.marks.push(html! {
            g class=(class) {
                line.rule x1="0" x2="100%" y1=(y) y2=(y) {}
                @if !label.is_empty() { text.label x="4" y=(y) dy="-5" { (label) } }
            }
        });
    }

    pub fn vertical_rule(&mut self, x: f64) {
        let x = self.x_percent(x);
        self.marks.push(html! { line.rule x1=(x) x2=(x) y1="0" y2="100%" {} });
    }

    pub fn dot(&mut self, (x, y): (f64, f64), class: &str) {
        if [self.x.fraction(x), self.y.fraction(y)].iter().all(|fraction| (-0.001..=1.001).contains(fraction)) {
            let (x, y) = (self.x_percent(x), self.y_percent(y));
            self.marks.push(html! { circle class={ "dot " (class) } cx=(x) cy=(y) r="4" {} });
        }
    }

    pub fn render(&self, caption: &str) -> Markup {
        html! {
            figure.chart {
                svg role="img" aria-label=(caption) {
                    @for (value, label) in self.y.ticks(5) {
                        @let y = self.y_percent(value);
                        line.grid x1="0" x2="100%" y1=(y) y2=(y) {}
                        text x="-7" y=(y) dy="4" text-anchor="end" { (label) }
                    }
                    @for (value, label) in self.x.ticks(5) {
                        text x=(self.x_percent(value)) y="100%" dy="16" text-anchor="middle" { (label) }
                    }
                    svg viewBox="0 0 1000 1000" preserveAspectRatio="none" {
                        @for band in &self.bands { (band) }
                        polyline.line points=(self.points(self.line.iter().copied())) {}
                    }
                    @for mark in &self.marks { (mark) }
                }
                figcaption { (caption) }
            }
        }
    }

    fn points(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        let point = |(x, y)| format!("{:.0},{:.0} ", 1000.0 * self.x.fraction(x), 1000.0 * (1.0 - self.y.fraction(y)));
        points.into_iter().map(point).collect()
    }

    fn x_percent(&self, x: f64) -> String {
        percent(self.x.fraction(x))
    }

    fn y_percent(&self, y: f64) -> String {
        percent(1.0 - self.y.fraction(y))
    }
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// Returns as many items as a chart can show, evenly spaced and ending with the last.
pub fn sampled<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().rev().step_by(items.len().div_ceil(MAX_POINTS).max(1)).rev()
}
