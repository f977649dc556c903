//! The lines of one search, of which the move loop reads only the score.

use shakmaty::uci::UciMove;

use crate::chess::ScoreSheet;
use crate::chess::uci::{Info, rev_lines, words};

#[derive(Clone, Copy)]
pub struct Search<'a>(&'a [u8]);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Line<'a>(pub &'a [u8]);

impl<'a> Search<'a> {
    /// The search for the engines' move of this index.
    pub fn of(sheet: &'a ScoreSheet, index: usize) -> Self {
        Self(sheet.output.get(index).map_or(&[], Vec::as_slice))
    }

    /// The last comes first.
    pub fn lines(self) -> impl Iterator<Item = Line<'a>> {
        rev_lines(self.0).map(|line| Line(line.trim_ascii()))
    }

    /// The lines that announce a score, readable or not. The last comes first.
    pub fn scored_lines(self) -> impl Iterator<Item = Line<'a>> {
        self.lines().filter(|line| line.after("score").is_some())
    }

    /// The line that the move's score came from.
    pub fn counted_line(self) -> Line<'a> {
        let counted = Info::choose(None, self.0);
        self.lines().find(|line| counted.is_some() && Info::parse(line.0) == counted).unwrap_or_default()
    }

    /// The milliseconds that the engine says it took.
    pub fn reported_millis(self) -> i64 {
        self.lines().find_map(|line| line.number("time")).unwrap_or(0)
    }
}

impl<'a> Line<'a> {
    /// The words that follow a keyword of an `info` line.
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

pub fn join(moves: impl IntoIterator<Item = UciMove>) -> String {
    moves.into_iter().map(|played| played.to_string()).collect::<Vec<_>>().join(" ")
}
