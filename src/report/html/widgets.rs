//! The small parts of which sections are made.

use maud::{Markup, html};

use super::axis::Axis;
use super::chart::percent;

/// A card across the page.
pub fn section(title: &str, content: Markup) -> Markup {
    html! { section.wide { h2 { (title) } (content) } }
}

/// A card that shares its row with another where there is room.
pub fn half_section(title: &str, content: Markup) -> Markup {
    html! { section { h2 { (title) } (content) } }
}

/// The first column is text and the others are figures. On a narrow screen it scrolls sideways.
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

pub fn plain(text: impl ToString) -> Markup {
    html! { (text.to_string()) }
}

/// Names with their values.
pub fn facts(facts: impl IntoIterator<Item = (String, Markup)>) -> Markup {
    html! { dl.facts { @for (name, value) in facts { dt { (name) } dd { (value) } } } }
}

/// Labelled counts as bars, each with the class of its colour.
pub fn histogram(counts: &[(String, u64, &str)]) -> Markup {
    let (total, most) = counts
        .iter()
        .fold((0.0, 1.0), |(total, most), &(_, count, _)| (total + count as f64, f64::max(most, count as f64)));
    html! {
        table.histogram {
            @for (label, count, class) in counts {
                tr {
                    th scope="row" { (label) }
                    td { (bar(*count as f64 / most, class)) }
                    td { (count) }
                    td.muted { (percent(*count as f64 / f64::max(total, 1.0))) }
                }
            }
        }
    }
}

pub fn bar(fraction: f64, class: &str) -> Markup {
    html! { span.track { span class={ "bar " (class) } style={ "width:" (percent(fraction.clamp(0.0, 1.0))) } {} } }
}

/// A value with its interval, beside a mark at zero.
pub fn error_bar(axis: Axis, value: f64, error: Option<f64>) -> Markup {
    let at = |value| percent(axis.place(value));
    html! {
        svg.interval aria-hidden="true" {
            line.rule x1=(at(0.0)) x2=(at(0.0)) y1="-8" y2="26" {}
            @if let Some(error) = error { line.whisker x1=(at(value - error)) x2=(at(value + error)) y1="9" y2="9" {} }
            circle.dot cx=(at(value)) cy="9" r="4" {}
        }
    }
}
