//! Finds where each game of a PGN text begins and ends, with or without tags, results and blank lines.

use std::iter;
use std::ops::Range;

use super::tokens::{Token, Tokens};

pub fn games(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut tokens = Tokens::new(text).peekable();
    iter::from_fn(move || {
        let start = loop {
            match tokens.peek()? {
                (Token::LineEnd, _) => tokens.next(),
                (_, span) => break span.start,
            };
        };
        let (mut game, mut end) = (Game::default(), start);
        while let Some((_, span)) = tokens.next_if(|(token, span)| game.takes(*token, &text[span.clone()])) {
            end = span.end;
        }
        Some(start..end)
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
    /// Takes the token in, unless it begins the next game. The first token is always taken.
    fn takes(&mut self, token: Token, text: &'a str) -> bool {
        if self.ends_before(token, text) {
            return false;
        }
        match token {
            Token::Tag => _ = self.first_tag.get_or_insert_with(|| tag_name(text)),
            Token::FirstMoveNumber | Token::MoveNumber => self.has_numbers = true,
            Token::Word | Token::UnclosedComment => self.has_moves = true,
            Token::Result => self.has_result = self.depth == 0,
            Token::OpenVariation => self.depth += 1,
            Token::CloseVariation => self.depth = self.depth.saturating_sub(1),
            Token::LineEnd => {}
        }
        self.line_ends = if token == Token::LineEnd { self.line_ends + 1 } else { 0 };
        true
    }

    fn ends_before(&self, token: Token, text: &str) -> bool {
        match token {
            _ if self.has_result => true,
            Token::Tag => self.has_moves || self.has_numbers || self.first_tag.is_some_and(|tag| tag == tag_name(text)),
            Token::FirstMoveNumber => self.has_moves && self.depth == 0,
            // Without tags a game ends at a blank line, and without move numbers too, at the end of its line.
            Token::Word if self.has_moves && self.first_tag.is_none() && self.depth == 0 => {
                self.line_ends > usize::from(self.has_numbers)
            }
            _ => false,
        }
    }
}

fn tag_name(tag: &str) -> &str {
    &tag[..tag.bytes().position(|byte| byte == b'"').unwrap_or(tag.len())]
}
