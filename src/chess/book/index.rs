//! A book's text, and where each opening lies in it.

use std::ops::Range;

use anyhow::{Result, ensure};
use memchr::memchr_iter;

use super::opening::Parsed;
use super::{BadLine, Format, MAX_OPENINGS, Source, epd, pgn};
use crate::text;

/// The bytes of one opening. A book's size limit keeps all three numbers within 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    start: u32,
    end: u32,
    pub line: u32,
}

pub struct Contents {
    pub file: String,
    text: String,
    format: Format,
    plies: Option<usize>,
}

impl Contents {
    pub fn new(text: String, source: &Source) -> Self {
        let named = match source.path.as_deref().and_then(text::extension).as_deref() {
            Some("epd" | "fen") => Some(Format::Epd),
            Some("pgn") => Some(Format::Pgn),
            _ => None,
        };
        let (file, format) = match &source.path {
            Some(path) => (path.display().to_string(), source.format.or(named).or_else(|| apparent_format(&text))),
            None => (source.name(), None),
        };
        Self { file, text, format: format.unwrap_or(Format::Epd), plies: source.plies }
    }

    pub fn index(&self) -> Result<Vec<Entry>> {
        let entries = match self.format {
            Format::Epd => {
                collect((1..).zip(lines(&self.text)).filter(|(_, span)| epd::has_content(&self.text[span.clone()])))
            }
            Format::Pgn => collect(pgn::games(&self.text).scan((1, 0), |(line, counted), span| {
                *line += memchr_iter(b'\n', &self.text.as_bytes()[*counted..span.start]).count();
                *counted = span.start;
                Some((*line, span))
            })),
        };
        ensure!(!entries.is_empty(), "the book {} holds no openings: give it EPD or FEN lines, or PGN", self.file);
        ensure!(entries.len() <= MAX_OPENINGS, "the book {} has over {MAX_OPENINGS} openings: split it", self.file);
        Ok(entries)
    }

    fn text_of(&self, entry: Entry) -> &str {
        &self.text[entry.start as usize..entry.end as usize]
    }

    pub fn parse(&self, entry: Entry) -> Result<Parsed> {
        match self.format {
            Format::Epd => epd::parse(self.text_of(entry)),
            Format::Pgn => pgn::parse(self.text_of(entry), self.plies),
        }
    }

    pub fn bad_line(&self, entry: Entry, reason: &anyhow::Error) -> BadLine {
        let text = match self.format {
            Format::Epd => self.text_of(entry),
            Format::Pgn => pgn::telling_part(self.text_of(entry)),
        };
        BadLine { file: self.file.clone(), line: entry.line, text: text::excerpt(text), reason: format!("{reason:#}") }
    }

    /// What to do about a book of which nothing can be used.
    pub fn advice(&self) -> &'static str {
        match (self.format, apparent_format(&self.text)) {
            (Format::Epd, Some(Format::Pgn)) => "it looks like PGN, so name it .pgn or give that format",
            (Format::Pgn, Some(Format::Epd)) => "it looks like EPD, so name it .epd or give that format",
            _ => "mend it or choose another EPD, FEN or PGN file",
        }
    }
}

/// Takes line numbers and spans, and stops once they are too many.
fn collect(openings: impl Iterator<Item = (usize, Range<usize>)>) -> Vec<Entry> {
    let entries =
        openings.map(|(line, span)| Entry { start: span.start as u32, end: span.end as u32, line: line as u32 });
    entries.take(MAX_OPENINGS + 1).collect()
}

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| std::mem::replace(&mut next, end + 1)..end)
}

fn apparent_format(text: &str) -> Option<Format> {
    text.lines().take(200).map(str::trim_start).find_map(|line| match line.split_whitespace().next()? {
        first if first.starts_with("1.") || (first.starts_with('[') && line.contains('"')) => Some(Format::Pgn),
        first => epd::is_board(first).then_some(Format::Epd),
    })
}
