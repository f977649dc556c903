//! The frame of every report: the verdict first, then the main figures, the warnings and the sections.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::journal::Status;

const STYLE: &str = include_str!("style.css");
/// This policy has the browser ensure that the page loads and runs nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const RELOAD_SECONDS: u32 = 10;
const NOTES_SHOWN: usize = 12;

#[derive(Default)]
pub struct Page {
    /// The title says what was played, as in `Match of new and base at 10+0.1`.
    pub title: String,
    pub status: Option<Status>,
    pub headline: String,
    /// The part of the verdict that follows the headline.
    pub explanation: Option<String>,
    /// This colours the header. It is `None` for a result that is neither good nor bad.
    pub is_good: Option<bool>,
    pub figures: Vec<Figure>,
    pub notes: Vec<String>,
    pub sections: Vec<Markup>,
}

pub struct Figure {
    label: &'static str,
    value: String,
    detail: String,
}

impl Figure {
    pub fn new(label: &'static str, value: impl ToString, detail: impl Into<String>) -> Self {
        Self { label, value: value.to_string(), detail: detail.into() }
    }
}

impl Page {
    /// Splits a verdict of the form `Headline: explanation`.
    pub fn set_verdict(&mut self, verdict: &str) {
        let (headline, explanation) = verdict.split_once(": ").map_or((verdict, None), |(it, rest)| (it, Some(rest)));
        (self.headline, self.explanation) = (headline.to_owned(), explanation.map(sentence));
    }

    pub fn render(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    @if self.status == Some(Status::Running) {
                        meta http-equiv="refresh" content=(RELOAD_SECONDS);
                    }
                    // Without an icon, a browser asks the server for one.
                    link rel="icon" href="data:,";
                    title { (self.title) }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    (self.header())
                    main { @for section in &self.sections { (section) } }
                    footer { "Highlander " (env!("CARGO_PKG_VERSION")) ". Every ± of Elo is a 95% interval." }
                }
            }
        };
        page.into_string()
    }

    fn header(&self) -> Markup {
        let colour = self.is_good.map_or("neutral", |is_good| if is_good { "good" } else { "bad" });
        html! {
            header class=(colour) {
                p.title {
                    span { (self.title) }
                    @if let Some(status) = self.status { " " span class={ "status " (status) } { (status) } }
                }
                h1 { (self.headline) }
                @if let Some(explanation) = &self.explanation { p.explanation { (explanation) } }
                dl.figures {
                    @for figure in &self.figures {
                        div { dt { (figure.label) } dd { (with_small_error(&figure.value)) } dd.detail { (figure.detail) } }
                    }
                }
                @if !self.notes.is_empty() {
                    ul.notes {
                        @for note in self.notes.iter().take(NOTES_SHOWN) { li { (with_code(&sentence(note))) } }
                        @if self.notes.len() > NOTES_SHOWN { li { "summary.json has more warnings." } }
                    }
                }
            }
        }
    }
}

fn with_small_error(text: &str) -> Markup {
    match text.split_once(" ± ") {
        Some((figure, error)) => html! { (figure) " " small { "± " (error) } },
        None => html! { (text) },
    }
}

/// Messages mark names and commands with backticks.
fn with_code(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
