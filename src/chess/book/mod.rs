//! Opening books: indexed when opened, checked by sample, and parsed one opening at a time when drawn.

mod chess960;
mod epd;
mod index;
mod opening;
mod pgn;
mod polyglot;
mod random_plies;
mod sample;
mod source;
#[cfg(test)]
mod tests;
mod unused;

use std::io::Read;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use rand_mt::Mt64;

use crate::text;
use index::{BookText, OpeningSpan};
pub use opening::Opening;
pub use polyglot::PolyglotBook;
pub use random_plies::RandomPlies;
use sample::SampleCheck;
pub use source::{BookFormat, BookOrder, BookSource};
pub use unused::UnusedOpenings;

/// The most text that a book may hold, once decompressed.
const MAX_BOOK_BYTES: u64 = 512 << 20;
/// The most lines or games that a book may hold.
const MAX_OPENINGS: usize = 10_000_000;

/// Stored runs play these openings by their numbers, so neither file may ever change.
pub static BUNDLED: &str = include_str!("../../../openings/default.epd");
static BUNDLED_SECOND_PART: &[u8] = include_bytes!("../../../openings/default-2.epd.zst");

/// How many lines a draw tries before it falls back on one that the sample has shown to be usable.
const DRAW_ATTEMPTS: usize = 8;

#[derive(Clone, Debug)]
pub struct DrawnOpening {
    pub opening: Opening,
    /// A description of each unusable line or game that this draw passed over, for the caller to warn of.
    pub skipped: Vec<String>,
}

#[derive(Clone)]
pub struct Book {
    book_text: Arc<BookText>,
    /// The openings in playing order. There is at least one.
    spans: Arc<Vec<OpeningSpan>>,
    sample: SampleCheck,
    random_plies: Option<RandomPlies>,
}

impl Book {
    pub fn open(source: &BookSource, seed: u64) -> Result<Self> {
        let text = match &source.path {
            Some(path) if source.is_polyglot() => {
                let name = path.display().to_string();
                ensure!(!source.is_piped() || !path.exists(), "{name} must be a file, as it is a Polyglot book");
                let bytes = text::read_bytes(path, MAX_BOOK_BYTES)?;
                if !polyglot::is_text(&bytes) {
                    return Self::from_polyglot(&PolyglotBook::from_bytes(bytes, &name)?, source, seed);
                }
                text::read(path, MAX_BOOK_BYTES)?
            }
            Some(path) => text::read(path, MAX_BOOK_BYTES)?,
            None if source.has_chess960_starts => chess960::starting_positions(),
            None => {
                let mut text = BUNDLED.to_owned();
                if source.has_second_part {
                    zstd::Decoder::with_buffer(BUNDLED_SECOND_PART)?.read_to_string(&mut text)?;
                }
                text
            }
        };
        Self::from_text(text, source, seed)
    }

    /// A book whose one opening is the standard start.
    pub fn start_position() -> Self {
        Self::from_text(Opening::default().fen(false), &BookSource::default(), 0).expect("the start position is usable")
    }

    pub fn from_polyglot(polyglot: &PolyglotBook, source: &BookSource, seed: u64) -> Result<Self> {
        let (text, warning) = polyglot.lines(source, seed)?;
        // The lines are in their order already.
        let source = BookSource { format: Some(BookFormat::Pgn), order: BookOrder::Sequential, ..source.clone() };
        let mut book = Self::from_text(text, &source, seed)?;
        book.sample.warnings.extend(warning);
        Ok(book)
    }

    pub fn from_text(text: String, source: &BookSource, seed: u64) -> Result<Self> {
        ensure!(source.start >= 1, "a book's openings are counted from 1, so it cannot start at 0");
        let book_text = BookText::new(text, source);
        let mut spans = book_text.index()?;
        let sample = SampleCheck::run(&book_text, &mut spans, source.chess960)?;
        if source.order == BookOrder::Random {
            shuffle(&mut spans, seed);
        }
        let first = (source.start - 1) % spans.len() as u64;
        spans.rotate_left(first as usize);
        Ok(Self { book_text: Arc::new(book_text), spans: Arc::new(spans), sample, random_plies: None })
    }

    /// Each draw then goes on with random moves of its own, unless `plies` is 0.
    pub fn with_random_plies(self, plies: u32, seed: u64) -> Self {
        Self { random_plies: (plies > 0).then_some(RandomPlies { plies, seed }), ..self }
    }

    /// The number of draws after which the book wraps round.
    pub fn opening_count(&self) -> u64 {
        self.spans.len() as u64
    }

    pub fn text(&self) -> &str {
        &self.book_text.text
    }

    pub fn needs_chess960(&self) -> bool {
        self.sample.chess960
    }

    pub fn warnings(&self) -> &[String] {
        &self.sample.warnings
    }

    /// Returns opening number `n`, counted from 0. No draw depends on another.
    ///
    /// A bad line is replaced by the one half a book away, which a run reaches last if at all.
    pub fn draw(&self, n: u64) -> Result<DrawnOpening> {
        let length = self.spans.len();
        let index = (n % length as u64) as usize;
        let substitutes =
            (0..DRAW_ATTEMPTS - 1).map(|attempt| index + length / 2 + attempt * length / (2 * DRAW_ATTEMPTS));
        let candidates = [index].into_iter().chain(substitutes).map(|index| self.spans[index % length]);
        let mut skipped = Vec::new();
        for span in candidates.chain([self.sample.usable[index % self.sample.usable.len()]]) {
            match self.book_text.parse(span).and_then(|parsed| parsed.into_opening(self.sample.chess960)) {
                Ok(opening) if let Some(random) = self.random_plies => {
                    return Ok(DrawnOpening { opening: random.playable_line(opening, n), skipped });
                }
                Ok(opening) => return Ok(DrawnOpening { opening, skipped }),
                Err(reason) => skipped.push(self.book_text.describe_bad(span, &reason)),
            }
        }
        bail!("no usable opening was found in place of {}", skipped[0])
    }
}

/// Shuffles as fastchess does, modulo bias included, so that a seed gives both programs the same openings.
fn shuffle(spans: &mut [OpeningSpan], seed: u64) {
    let mut generator = Mt64::new(seed);
    for index in 0..spans.len().saturating_sub(1) {
        let offset = generator.next_u64() % (spans.len() - index) as u64;
        spans.swap(index, index + offset as usize);
    }
}
