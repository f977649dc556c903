//! What the comments after a move say: its score, the depth and time of its search, and whether it is from the book.

use memchr::memchr_iter;

use crate::chess::Usage;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eval {
    /// A manager's `{+0.30/9 0.204s}` gives centipawns for the mover, in the position before the move.
    Before(f32),
    /// Lichess's `[%eval 0.30]` gives centipawns for White, in the position after the move.
    After(f32),
}

#[derive(Default)]
pub struct MoveComments {
    pub is_book: bool,
    /// A mate score gives none, since it says nothing of what a static evaluation should be.
    pub eval: Option<Eval>,
    pub usage: Usage,
}

impl MoveComments {
    /// Reads one more comment, without its braces.
    pub(super) fn add(&mut self, comment: &str) {
        let comment = comment.trim_ascii_start();
        if comment.starts_with("book") {
            (self.is_book, self.eval) = (true, None);
        } else if !comment.starts_with("[%") {
            self.usage += usage(comment);
        }
        self.eval = eval(comment).or(self.eval);
    }
}

fn eval(comment: &str) -> Option<Eval> {
    let centipawns = |pawns: &str| Some(100.0 * pawns.trim_ascii().parse().ok().filter(|it: &f32| it.is_finite())?);
    let mut brackets = memchr_iter(b'[', comment.as_bytes());
    if let Some(arguments) = brackets.find_map(|start| comment[start..].strip_prefix("[%eval")) {
        return centipawns(arguments.split([']', ',']).next()?).map(Eval::After);
    }
    centipawns(split_at_slash(comment).filter(|(score, _)| score.contains('.'))?.0).map(Eval::Before)
}

/// Reads the depth and the time of `+0.30/9 0.204s`. Either may be missing.
fn usage(comment: &str) -> Usage {
    let mut usage = Usage::default();
    for word in comment.split([' ', '\n', ',']).filter(|word| !word.is_empty()).take(2) {
        if let Some(depth) = split_at_slash(word).and_then(|(_, depth)| depth.parse::<u32>().ok()) {
            (usage.scored, usage.depth) = (1, depth.into());
        } else if let Some(seconds) = word.strip_suffix('s').and_then(|seconds| seconds.parse::<f64>().ok()) {
            (usage.moves, usage.micros) = (1, (seconds * 1e6).round() as u64);
        }
    }
    usage
}

/// On texts this short, a plain loop is faster than `split_once`.
fn split_at_slash(text: &str) -> Option<(&str, &str)> {
    text.bytes().position(|byte| byte == b'/').map(|slash| (&text[..slash], &text[slash + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_told_from_mates_and_prose() {
        for (comment, eval, depth, micros) in [
            ("+0.25/9 0.204s, Draw by adjudication", Some(Eval::Before(25.0)), 9, 204_000),
            (" [%clk 0:01:00] [%eval -1.5,22] ", Some(Eval::After(-150.0)), 0, 0),
            ("-M4/12 0.1s", None, 12, 100_000),
            ("[%eval #-3]", None, 0, 0),
            ("[%eval inf]", None, 0, 0),
            ("1/2-1/2 agreed", None, 0, 0),
        ] {
            let mut read = MoveComments::default();
            read.add(comment);
            assert_eq!((read.eval, read.usage.depth, read.usage.micros), (eval, depth, micros), "{comment}");
        }
    }
}
