//! The frame of every report: the verdict first, then the main figures, the warnings and the sections.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::journal::Status;
use crate::report::text::Conclusion;
use crate::text::format_utc;

const STYLE: &str = include_str!("style.css");
/// This policy has the browser ensure that the page loads and runs nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const RELOAD_SECONDS: u32 = 10;
const NOTES_SHOWN: usize = 12;

pub struct Page {
    /// The title says what was played, as in `Match of new and base at 10+0.1`.
    pub title: String,
    /// The text of `--note`.
    pub user_note: Option<String>,
    pub status: Option<Status>,
    pub snapshot: Option<Snapshot>,
    pub conclusion: Conclusion,
    pub figures: Vec<Figure>,
    pub notes: Vec<String>,
    pub sections: Vec<Markup>,
}

/// Where a live run stood when its page was written. The page cannot know what has become of it since.
pub struct Snapshot {
    pub unix_millis: i64,
    pub progress: String,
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
    pub fn new(title: String, conclusion: Conclusion) -> Self {
        let (figures, notes, sections) = Default::default();
        Self { title, user_note: None, status: None, snapshot: None, conclusion, figures, notes, sections }
    }

    pub fn render(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    @if self.snapshot.is_some() {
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
                    footer { "Highlander " (env!("CARGO_PKG_VERSION")) ". Every ± is a 95% interval." }
                }
            }
        };
        page.into_string()
    }

    fn header(&self) -> Markup {
        let Conclusion { headline, explanation, faults, is_good } = &self.conclusion;
        let colour = is_good.map_or("neutral", |is_good| if is_good { "good" } else { "bad" });
        let time = self.snapshot.as_ref().map(|it| format_utc(it.unix_millis, "%Y-%m-%d %H:%M:%S UTC"));
        html! {
            header class=(colour) {
                p.title {
                    span { (self.title) }
                    @if let Some(status) = self.status {
                        " " span class={ "status " (status) } { (status) @if let Some(time) = &time { " as of " (time) } }
                    }
                }
                @if let Some(note) = &self.user_note { p.user-note { (note) } }
                h1 { (headline) }
                p.explanation {
                    @if let Some(explanation) = explanation { (sentence(explanation)) }
                    @if let Some(faults) = faults { " " span.fault { (sentence(faults)) } }
                }
                @if let Some(snapshot) = &self.snapshot {
                    p.muted {
                        "When this page was last written, the run had counted " (snapshot.progress) ". If the time \
                         above stands still, it may have been killed: " code { "highlander report" } " on its folder tells."
                    }
                }
                @if !self.figures.is_empty() {
                    dl.figures {
                        @for figure in &self.figures {
                            div { dt { (figure.label) } dd { (with_small_error(&figure.value)) } dd.detail { (figure.detail) } }
                        }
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
