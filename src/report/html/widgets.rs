//! The small parts of which sections are made.

use maud::{Markup, Render, html};

use super::axis::Axis;
use super::chart::percent;
use crate::report::text;

/// The section spans the width of the page.
pub fn section(title: &str, content: Markup) -> Markup {
    html! { section.wide { h2 { (title) } (content) } }
}

/// The section shares its row with another if there is room.
pub fn half_section(title: &str, content: Markup) -> Markup {
    html! { section { h2 { (title) } (content) } }
}

/// The first column is text and the others are figures. On a narrow screen the table scrolls sideways.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<Markup>>) -> Markup {
    html! {
        div.scroll {
            table {
                thead { tr { @for title in header { th scope="col" { (title) } } } }
                tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
            }
        }
    }
}

pub fn rest_note(shown: usize, total: usize, file: &str) -> Markup {
    html! { @if let Some(note) = text::rest_note(shown, total, file) { p.muted { (note) } } }
}

pub fn plain(text: impl ToString) -> Markup {
    html! { (text.to_string()) }
}

/// Messages mark names and commands with backticks.
pub fn with_code(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// Returns the class that colours a result.
pub fn tone(is_good: Option<bool>) -> &'static str {
    is_good.map_or("neutral", |is_good| if is_good { "good" } else { "bad" })
}

/// Draws a bar for each label, count and colour class.
pub fn histogram(counts: &[(impl Render, u64, &str)]) -> Markup {
    let total: f64 = counts.iter().map(|&(_, count, _)| count as f64).sum();
    let most = counts.iter().map(|&(_, count, _)| count as f64).fold(1.0, f64::max);
    html! {
        table.histogram {
            @for (label, count, class) in counts {
                tr {
                    th scope="row" { (label) }
                    td { (bar(*count as f64 / most, class)) }
                    td { (count) }
                    td.muted { (percent(*count as f64 / total.max(1.0))) }
                }
            }
        }
    }
}

pub fn bar(fraction: f64, class: &str) -> Markup {
    html! { span.track { span class={ "bar " (class) } style={ "width:" (percent(fraction.clamp(0.0, 1.0))) } {} } }
}

/// It is drawn as a bar of the time that has been played, with the time left in words.
pub struct TimeLeft {
    pub seconds: f64,
    pub played: f64,
    pub is_test: bool,
}

impl Render for TimeLeft {
    fn render(&self) -> Markup {
        let share = self.played / (self.played + self.seconds).max(1.0);
        html! { (bar(share, "")) small { (text::time_left(self.seconds, self.is_test)) } }
    }
}

/// Draws a value with its interval, beside a mark at zero.
pub fn error_bar(axis: Axis, value: f64, error: Option<f64>) -> Markup {
    let at = |value| percent(axis.fraction(value));
    html! {
        svg.interval aria-hidden="true" {
            line.rule x1=(at(0.0)) x2=(at(0.0)) y1="-8" y2="26" {}
            @if let Some(error) = error { line.whisker x1=(at(value - error)) x2=(at(value + error)) y1="9" y2="9" {} }
            circle.dot cx=(at(value)) cy="9" r="4" {}
        }
    }
}
