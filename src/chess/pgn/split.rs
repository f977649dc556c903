//! Finds where each game of a PGN text ends.

use std::iter;
use std::ops::Range;

use super::TokenKind::*;
use super::{Dialect, Token, Tokens};

/// The byte range of each game of a book.
pub fn book_games(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut tokens = Tokens::new(text, Dialect::Book);
    iter::from_fn(move || next_game(&mut tokens, |_| {}))
}

/// Passes the tokens of the next game to `visit`, and returns the game's byte range.
pub fn next_game<'a>(tokens: &mut Tokens<'a>, mut visit: impl FnMut(Token<'a>)) -> Option<Range<usize>> {
    let first = tokens.find(|token| !matches!(token.kind, LineEnd | BlankLine))?;
    let (mut game, mut end) = (GameSoFar::default(), tokens.offset);
    game.add(&first);
    visit(first);
    while let Some(token) = tokens.next() {
        if game.ends_before(&token, tokens.dialect) {
            tokens.rewind_to(token);
            break;
        }
        game.add(&token);
        visit(token);
        end = tokens.offset;
    }
    Some(first.offset..end)
}

#[derive(Default)]
struct GameSoFar<'a> {
    /// The first tag up to its value, such as `[Event "`. When it comes again, it begins another game.
    first_tag: Option<&'a str>,
    has_movetext: bool,
    has_moves: bool,
    has_numbers: bool,
    has_result: bool,
    /// The line ends since the last token of another kind.
    line_ends: usize,
}

impl<'a> GameSoFar<'a> {
    #[inline]
    fn add(&mut self, token: &Token<'a>) {
        match token.kind {
            Tag if self.first_tag.is_none() => self.first_tag = token.text.split_inclusive('"').next(),
            FirstMoveNumber | MoveNumber => self.has_numbers = true,
            Word | UnclosedComment => self.has_moves = true,
            Outcome => self.has_result = true,
            _ => {}
        }
        self.has_movetext |= !matches!(token.kind, Tag | LineEnd | BlankLine);
        self.line_ends = if matches!(token.kind, LineEnd) { self.line_ends + 1 } else { 0 };
    }

    #[inline]
    fn ends_before(&self, token: &Token, dialect: Dialect) -> bool {
        match token.kind {
            LineEnd => false,
            BlankLine => self.has_movetext,
            Tag => self.has_movetext || self.first_tag.is_some_and(|tag| token.text.starts_with(tag)),
            _ if dialect == Dialect::Standard => false,
            _ if self.has_result => true,
            FirstMoveNumber => self.has_moves,
            // Without tags a game ends at a blank line, and without move numbers too, at the end of its line.
            Word => self.has_moves && self.first_tag.is_none() && self.line_ends > usize::from(self.has_numbers),
            _ => false,
        }
    }
}
