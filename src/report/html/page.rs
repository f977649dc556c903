//! The frame of every report: the verdict first, then the main figures, the warnings and the sections.

use maud::{Markup, html};

use super::document::document;
use super::widgets::{TimeLeft, tone, with_code};
use crate::report::State;
use crate::report::text::Conclusion;
use crate::text::format_utc;

const NOTES_SHOWN: usize = 12;

pub struct Page {
    /// The title says what was played, as in `Match of new and base at 10+0.1`.
    pub title: String,
    /// The text of `--note`.
    pub user_note: Option<String>,
    pub state: Option<State>,
    pub snapshot: Option<Snapshot>,
    pub conclusion: Conclusion,
    pub figures: Vec<Figure>,
    pub notes: Vec<String>,
    /// The names of the files that lie beside the page.
    pub files: Vec<String>,
    pub sections: Vec<Markup>,
}

/// Where a live run stood when its page was written. The page cannot know what has become of it since.
pub struct Snapshot {
    pub unix_millis: i64,
    pub progress: String,
    pub time_left: Option<TimeLeft>,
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
        let (figures, notes, files, sections) = Default::default();
        Self { title, user_note: None, state: None, snapshot: None, conclusion, figures, notes, files, sections }
    }

    pub fn render(&self) -> String {
        let content = html! { (self.header()) main { @for section in &self.sections { (section) } } };
        document(&self.title, self.snapshot.is_some(), content)
    }

    fn header(&self) -> Markup {
        let Conclusion { headline, explanation, faults, is_good } = &self.conclusion;
        let time = self.snapshot.as_ref().map(|it| format_utc(it.unix_millis, "%Y-%m-%d %H:%M:%S UTC"));
        html! {
            header class=(tone(*is_good)) {
                p.title {
                    span { (self.title) }
                    @if let Some(state) = self.state {
                        " " span class={ "status " (state) } { (state) @if let Some(time) = &time { " as of " (time) } }
                    }
                }
                @if let Some(note) = &self.user_note { p.user-note { (note) } }
                h1 { (headline) }
                p.explanation {
                    @if let Some(explanation) = explanation { (sentence(explanation)) }
                    @if let Some(faults) = faults { " " span.fault { (sentence(faults)) } }
                }
                @if let Some(snapshot) = &self.snapshot {
                    @if let Some(time_left) = &snapshot.time_left { p.time-left { (time_left) } }
                    p.muted {
                        "When this page was last written, the run had counted " (snapshot.progress) ". If the time \
                         above stands still, it is waiting or was killed: " code { "highlander list" } " tells which."
                    }
                }
                @if !self.figures.is_empty() {
                    dl.figures {
                        @for figure in &self.figures {
                            div { dt { (figure.label) } dd { (with_small_error(&figure.value)) } dd.detail { (figure.detail) } }
                        }
                    }
                }
                @if !self.files.is_empty() {
                    nav.files { @for name in &self.files { a href=(name) { (name) } " " } }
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

fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
