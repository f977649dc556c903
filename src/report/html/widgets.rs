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
