//! Line charts as inline SVG. The shapes stretch with the page while the text, placed by percentages, keeps its size.

use maud::{Markup, html};

use super::axis::Axis;

/// More points than this cannot be told apart.
const MOST_POINTS: usize = 160;

pub struct Chart {
    x: Axis,
    y: Axis,
    shapes: Vec<Markup>,
    marks: Vec<Markup>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, shapes: Vec::new(), marks: Vec::new() }
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = (f64, f64)>) {
        self.shapes.push(html! { polyline.line points=(self.points(points)) {} });
    }

    /// Shades from the lower to the upper value at each place, and breaks off where there are none.
    pub fn band(&mut self, spans: &[(f64, Option<(f64, f64)>)]) {
        for stretch in spans.split(|(_, span)| span.is_none()).filter(|stretch| stretch.len() > 1) {
            let known = || stretch.iter().filter_map(|&(x, span)| Some((x, span?)));
            let outline = known().map(|(x, (low, _))| (x, low)).chain(known().rev().map(|(x, (_, high))| (x, high)));
            self.shapes.push(html! { polygon.band points=(self.points(outline)) {} });
        }
    }

    /// A level across the chart.
    pub fn rule(&mut self, y: f64, class: &str, label: &str) {
        let y = self.down(y);
        self.marks.push(html! {
            g class=(class) {
                line.rule x1="0" x2="100%" y1=(y) y2=(y) {}
                @if !label.is_empty() { text.label x="4" y=(y) dy="-5" { (label) } }
            }
        });
    }

    /// A moment, such as a restart.
    pub fn event(&mut self, x: f64) {
        let x = self.across(x);
        self.marks.push(html! { line.rule x1=(x) x2=(x) y1="0" y2="100%" {} });
    }

    pub fn dot(&mut self, (x, y): (f64, f64), class: &str) {
        if [self.x.place(x), self.y.place(y)].iter().all(|place| (-0.001..=1.001).contains(place)) {
            self.marks.push(html! { circle class={ "dot " (class) } cx=(self.across(x)) cy=(self.down(y)) r="4" {} });
        }
    }

    pub fn render(&self, caption: &str) -> Markup {
        html! {
            figure.chart {
                svg role="img" aria-label=(caption) {
                    @for (value, label) in self.y.ticks(5) {
                        @let y = self.down(value);
                        line.grid x1="0" x2="100%" y1=(y) y2=(y) {}
                        text x="-7" y=(y) dy="4" text-anchor="end" { (label) }
                    }
                    @for (value, label) in self.x.ticks(5) {
                        text x=(self.across(value)) y="100%" dy="16" text-anchor="middle" { (label) }
                    }
                    svg viewBox="0 0 1000 1000" preserveAspectRatio="none" { @for shape in &self.shapes { (shape) } }
                    @for mark in &self.marks { (mark) }
                }
                figcaption { (caption) }
            }
        }
    }

    fn points(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        let point = |(x, y)| format!("{:.0},{:.0} ", 1000.0 * self.x.place(x), 1000.0 * (1.0 - self.y.place(y)));
        points.into_iter().map(point).collect()
    }

    fn across(&self, x: f64) -> String {
        percent(self.x.place(x))
    }

    fn down(&self, y: f64) -> String {
        percent(1.0 - self.y.place(y))
    }
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// As many items as a chart can show, evenly spaced and ending with the last.
pub fn sampled<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().rev().step_by(items.len().div_ceil(MOST_POINTS).max(1)).rev()
}
