//! Finds where each game of a PGN text begins and ends, with or without tags, results and blank lines.

use std::iter;
use std::ops::Range;

use super::tokens::{Token, Tokens};

pub fn games(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut tokens = Tokens::new(text);
    let mut first = tokens.find(|(token, _)| *token != Token::LineEnd);
    iter::from_fn(move || {
        let (token, mut whole) = first.take()?;
        let mut game = Game::default();
        game.add(token, &text[whole.clone()]);
        for (token, span) in &mut tokens {
            if game.ends_before(token, &text[span.start..]) {
                first = Some((token, span));
                break;
            }
            whole.end = span.end;
            game.add(token, &text[span]);
        }
        Some(whole)
    })
}

/// What has been seen of the game so far.
#[derive(Default)]
struct Game<'a> {
    first_tag: Option<&'a str>,
    has_moves: bool,
    has_numbers: bool,
    has_result: bool,
    depth: usize,
    /// Line ends since the last other token.
    line_ends: usize,
}

impl<'a> Game<'a> {
    #[inline]
    fn add(&mut self, token: Token, text: &'a str) {
        match token {
            Token::Tag => _ = self.first_tag.get_or_insert_with(|| tag_opening(text)),
            Token::FirstMoveNumber | Token::MoveNumber => self.has_numbers = true,
            Token::Word | Token::UnclosedComment => self.has_moves = true,
            Token::Result => self.has_result = self.depth == 0,
            Token::OpenVariation => self.depth += 1,
            Token::CloseVariation => self.depth = self.depth.saturating_sub(1),
            Token::LineEnd => {}
        }
        self.line_ends = if token == Token::LineEnd { self.line_ends + 1 } else { 0 };
    }

    #[inline]
    fn ends_before(&self, token: Token, text: &str) -> bool {
        match token {
            Token::LineEnd => false,
            _ if self.has_result => true,
            Token::Tag => self.has_moves || self.has_numbers || self.first_tag.is_some_and(|tag| text.starts_with(tag)),
            Token::FirstMoveNumber => self.has_moves && self.depth == 0,
            // Without tags a game ends at a blank line, and without move numbers too, at the end of its line.
            Token::Word if self.has_moves && self.first_tag.is_none() && self.depth == 0 => {
                self.line_ends > usize::from(self.has_numbers)
            }
            _ => false,
        }
    }
}

/// The tag up to its value, such as `[Event "`. Met again, it begins another game.
fn tag_opening(tag: &str) -> &str {
    tag.split_inclusive('"').next().unwrap_or(tag)
}
