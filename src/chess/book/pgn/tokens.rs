//! The tokens of PGN.
//!
//! The `pgn-reader` crate passes over words that it cannot read and tells no offsets. A book needs both: a mistyped
//! move must not silently give another opening, and games are found again by their place.

use std::ops::Range;

use memchr::{memchr, memchr2_iter};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    /// A tag pair with its brackets.
    Tag,
    /// `1.`, with which a game from the start position begins.
    FirstMoveNumber,
    MoveNumber,
    /// A move, an annotation, or text that does not belong.
    Word,
    Result,
    OpenVariation,
    CloseVariation,
    UnclosedComment,
    LineEnd,
}

/// Yields each token with its bytes, which begin and end between characters. Comments and spaces are passed over.
pub struct Tokens<'a> {
    text: &'a [u8],
    place: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), place: 0 }
    }
}

impl Iterator for Tokens<'_> {
    type Item = (Token, Range<usize>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let start = self.place;
            let rest = &self.text[start..];
            let (token, length) = match rest {
                [] => return None,
                [b'\n', ..] => (Some(Token::LineEnd), 1),
                [..=b' ' | b'.' | b',', ..] => (None, 1),
                // A no-break space; a byte order mark or an ellipsis.
                [0xc2, 0xa0, ..] => (None, 2),
                [0xef, 0xbb, 0xbf, ..] | [0xe2, 0x80, 0xa6, ..] => (None, 3),
                [b';', ..] => (None, line_length(rest)),
                [b'%' | b'#', ..] if start == 0 || self.text[start - 1] == b'\n' => (None, line_length(rest)),
                [b'{', ..] => comment(rest),
                [b'[', ..] => (Some(Token::Tag), tag_length(rest)),
                [b'(', ..] => (Some(Token::OpenVariation), 1),
                [b')', ..] => (Some(Token::CloseVariation), 1),
                [b'*', ..] => (Some(Token::Result), 1),
                _ => word(rest),
            };
            self.place += length;
            if let Some(token) = token {
                return Some((token, start..self.place));
            }
        }
    }
}

fn line_length(text: &[u8]) -> usize {
    memchr(b'\n', text).unwrap_or(text.len())
}

/// A comment that is never closed gives way to the next game, which would otherwise be lost in it.
fn comment(text: &[u8]) -> (Option<Token>, usize) {
    for end in memchr2_iter(b'}', b'\n', text) {
        if text[end] == b'}' {
            return (None, end + 1);
        } else if text[end..].starts_with(b"\n[Event \"") {
            return (Some(Token::UnclosedComment), end);
        }
    }
    (Some(Token::UnclosedComment), text.len())
}

/// A tag ends at a bracket after a quote, since its value may hold brackets, or else with its line.
fn tag_length(text: &[u8]) -> usize {
    let ends = |&end: &usize| text[end] == b'\n' || text[..end].trim_ascii_end().ends_with(b"\"");
    memchr2_iter(b']', b'\n', text).find(ends).map_or(text.len(), |end| end + usize::from(text[end] == b']'))
}

#[inline]
fn word(text: &[u8]) -> (Option<Token>, usize) {
    let ends_at = |place: usize| match text[place] {
        b'0'..=b'9' | b'A'..=b'z' => false,
        ..=b' ' | b'.' | b',' | b';' | b'{' | b'(' | b')' | b'*' | b'$' => true,
        _ => matches!(text[place..], [0xc2, 0xa0, ..] | [0xe2, 0x80, 0xa6, ..]),
    };
    let length = (1..text.len()).find(|&place| ends_at(place)).unwrap_or(text.len());
    let (word, after) = text.split_at(length);
    let token = match word {
        [b'A'..=b'z', ..] => Token::Word,
        b"1" if after.starts_with(b".") && !after[1..].trim_ascii_start().starts_with(b".") => Token::FirstMoveNumber,
        _ if word.iter().all(u8::is_ascii_digit) => Token::MoveNumber,
        _ if RESULTS.iter().any(|result| result.as_bytes() == word) => Token::Result,
        _ => Token::Word,
    };
    (Some(token), length)
}

const RESULTS: [&str; 9] = ["1-0", "0-1", "1/2-1/2", "1/2", "½-½", "1–0", "0–1", "1/2–1/2", "½–½"];
