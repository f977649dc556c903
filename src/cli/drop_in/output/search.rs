//! Reading what an engine printed during one search. The move loop keeps these lines, but parses only the score.

use shakmaty::uci::UciMove;

use crate::chess::ScoreSheet;
use crate::chess::uci::{Info, rev_lines, words};

#[derive(Clone, Copy)]
pub struct SearchOutput<'a>(&'a [u8]);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct OutputLine<'a>(pub &'a [u8]);

impl<'a> SearchOutput<'a> {
    /// The index counts the moves that the engines played, and not those of the book.
    pub fn of(sheet: &'a ScoreSheet, index: usize) -> Self {
        Self(sheet.output.get(index).map_or(&[], Vec::as_slice))
    }

    /// Yields the lines from last to first.
    pub fn lines(self) -> impl Iterator<Item = OutputLine<'a>> {
        rev_lines(self.0).map(|line| OutputLine(line.trim_ascii()))
    }

    /// Yields the lines that announce a score, readable or not, from last to first.
    pub fn scored_lines(self) -> impl Iterator<Item = OutputLine<'a>> {
        self.lines().filter(|line| line.after("score").is_some())
    }

    /// Returns the line that the move's score came from.
    pub fn score_line(self) -> OutputLine<'a> {
        let chosen = Info::choose(None, self.0);
        self.lines().find(|line| chosen.is_some() && Info::parse(line.0) == chosen).unwrap_or_default()
    }

    /// Returns the milliseconds that the engine says it took.
    pub fn reported_millis(self) -> i64 {
        self.lines().find_map(|line| line.number("time")).unwrap_or(0)
    }
}

impl<'a> OutputLine<'a> {
    /// Yields the words that follow a keyword of an `info` line.
    fn after(self, keyword: &str) -> Option<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let mut words = words(self.0).take_while(|&word| word != b"string");
        (words.next()? == b"info" && words.any(|word| word == keyword.as_bytes())).then_some(words)
    }

    pub fn number(self, keyword: &str) -> Option<i64> {
        str::from_utf8(self.after(keyword)?.next()?).ok()?.parse().ok()
    }

    pub fn variation(self) -> impl Iterator<Item = UciMove> {
        let moves = self.after("pv").into_iter().flatten().map_while(|word| UciMove::from_ascii(word).ok());
        moves.take_while(|played| played.is_normal())
    }

    pub fn text(self) -> String {
        String::from_utf8_lossy(self.0).into_owned()
    }
}

pub fn join_moves(moves: impl IntoIterator<Item = UciMove>) -> String {
    moves.into_iter().map(|played| played.to_string()).collect::<Vec<_>>().join(" ")
}
