//! Cuts PGN text into tokens.

use memchr::{memchr, memchr2_iter};

use super::parse_result;
use TokenKind::*;

const MAX_NESTING: usize = 255;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Games as programs write them, each ended by a blank line or by the next game's tags.
    Standard,
    /// Opening lines, which may lack tags, results and blank lines. Their comments are dropped.
    Book,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// A tag pair with its brackets.
    Tag,
    /// The `1.` with which a game from the start position begins.
    FirstMoveNumber,
    MoveNumber,
    /// A move, an annotation, or text that does not belong.
    Word,
    Outcome,
    /// A comment with its braces.
    Comment,
    UnclosedComment,
    /// A parenthesis, or a word, result or comment within a variation.
    Variation,
    /// Parentheses that do not match, with the message for the user.
    BadVariation(&'static str),
    LineEnd,
    BlankLine,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub offset: usize,
}

pub struct Tokens<'a> {
    text: &'a str,
    pub(super) dialect: Dialect,
    pub(super) offset: usize,
    depth: usize,
    line_has_movetext: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, dialect, offset: 0, depth: 0, line_has_movetext: false }
    }

    /// Goes back to a token with which a new game begins.
    pub(super) fn rewind_to(&mut self, token: Token) {
        (self.offset, self.depth, self.line_has_movetext) = (token.offset, 0, false);
    }

    /// Returns the kind and length of the token at the offset. What is to be skipped has no kind.
    #[inline(always)]
    fn scan(&mut self) -> Option<(Option<TokenKind>, usize)> {
        let ((before, rest), is_book) = (self.text.as_bytes().split_at(self.offset), self.dialect == Dialect::Book);
        Some(match rest {
            [b'[', ..] if self.line_has_movetext && !is_book => word(rest),
            [] | [b'[', ..] if self.depth > 0 && is_book => {
                self.set_depth(0, BadVariation("a variation is never closed"), 0)
            }
            [] => return None,
            [b'\n', b'\n', ..] if !is_book => self.set_depth(0, BlankLine, 1),
            [b'\n', ..] => (Some(LineEnd), 1),
            [..=b' ' | b'.' | b',', ..] => (None, 1),
            // These are a no-break space, a byte order mark and an ellipsis.
            [0xc2, 0xa0, ..] => (None, 2),
            [0xef, 0xbb, 0xbf, ..] | [0xe2, 0x80, 0xa6, ..] => (None, 3),
            [b';', ..] => (None, line_length(rest)),
            [b'%' | b'#', ..] if matches!(before, [] | [.., b'\n']) => (None, line_length(rest)),
            [b'{', ..] => comment(rest, is_book),
            [b'[', ..] => self.set_depth(0, Tag, tag_length(rest)),
            [b'(', ..] if self.depth < MAX_NESTING => self.set_depth(self.depth + 1, Variation, 1),
            [b'(', ..] => self.set_depth(self.depth + 1, BadVariation("variations are nested over 255 deep"), 1),
            [b')', ..] if self.depth > 0 => self.set_depth(self.depth - 1, Variation, 1),
            [b')', ..] => (Some(BadVariation("a `)` closes no variation")), 1),
            [b'*', ..] => (Some(Outcome), 1),
            _ => word(rest),
        })
    }

    fn set_depth(&mut self, depth: usize, kind: TokenKind, length: usize) -> (Option<TokenKind>, usize) {
        self.depth = depth;
        (Some(kind), length)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let (offset, (kind, length)) = (self.offset, self.scan()?);
            self.offset += length;
            let kind = match kind {
                Some(FirstMoveNumber) if self.depth > 0 => MoveNumber,
                Some(Word | Outcome | Comment) if self.depth > 0 => Variation,
                Some(kind) => kind,
                None => continue,
            };
            self.line_has_movetext = !matches!(kind, Tag | LineEnd | BlankLine);
            return Some(Token { kind, text: &self.text[offset..self.offset], offset });
        }
    }
}

fn line_length(text: &[u8]) -> usize {
    memchr(b'\n', text).unwrap_or(text.len())
}

/// In a book, a comment that is never closed ends at the next game, which would otherwise be lost in it.
fn comment(text: &[u8], is_book: bool) -> (Option<TokenKind>, usize) {
    let ends = |&end: &usize| text[end] == b'}' || (is_book && text[end..].starts_with(b"\n[Event \""));
    match memchr2_iter(b'}', b'\n', text).find(ends) {
        Some(end) if text[end] == b'}' => ((!is_book).then_some(Comment), end + 1),
        end => (Some(UnclosedComment), end.unwrap_or(text.len())),
    }
}

/// A tag's value may hold brackets, so the tag ends at a bracket after the closing quote, or else with its line.
fn tag_length(text: &[u8]) -> usize {
    let ends = |&end: &usize| match text[..end].trim_ascii_end() {
        _ if text[end] == b'\n' => true,
        [.., b'\\', b'\\', b'"'] => true,
        [before @ .., b'"'] => !before.ends_with(b"\\") && before.contains(&b'"'),
        _ => false,
    };
    memchr2_iter(b']', b'\n', text).find(ends).map_or(text.len(), |end| end + usize::from(text[end] == b']'))
}

#[inline]
fn word(text: &[u8]) -> (Option<TokenKind>, usize) {
    let ends_at = |offset: usize| match text[offset] {
        b'0'..=b'9' | b'A'..=b'z' => false,
        ..=b' ' | b'.' | b',' | b';' | b'{' | b'(' | b')' | b'*' | b'$' => true,
        b'!' | b'?' => text.get(offset + 1).is_some_and(u8::is_ascii_alphanumeric),
        _ => matches!(text[offset..], [0xc2, 0xa0, ..] | [0xe2, 0x80, 0xa6, ..]),
    };
    let length = (1..text.len()).find(|&offset| ends_at(offset)).unwrap_or(text.len());
    let (word, after) = text.split_at(length);
    let kind = match word {
        [b'A'..=b'z', ..] => Word,
        b"1" if after.starts_with(b".") && !after[1..].trim_ascii_start().starts_with(b".") => FirstMoveNumber,
        _ if word.iter().all(u8::is_ascii_digit) => MoveNumber,
        _ if str::from_utf8(word).ok().and_then(parse_result).is_some() => Outcome,
        _ => Word,
    };
    (Some(kind), length)
}
