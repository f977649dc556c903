//! What the comments after a move say: its score, the depth and time of its search, and whether it is from the book.

use memchr::memchr_iter;

use crate::chess::Usage;
use crate::text::{parse_decimal, parse_finite};

/// Centipawns, with the side and the position that a comment's form gives them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eval {
    /// A manager's `{+0.30/9 0.204s}` is for the mover, in the position before the move.
    ForMover(f32),
    /// TCEC's `wv=0.30` is for White, in the position before the move.
    ForWhite(f32),
    /// Lichess's `[%eval 0.30]` is for White, in the position after the move.
    After(f32),
}

/// What a reader wants of the comments. Parsing their numbers is much of the work of reading a game.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Scores,
    Usage,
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
    pub(super) fn add(&mut self, comment: &str, wanted: Wanted) {
        let comment = comment.trim_ascii_start();
        match comment.as_bytes() {
            [b'b' | b'B', b'o', b'o', b'k', ..] => (self.is_book, self.eval) = (true, None),
            // Arena puts the variation first.
            [b'(', ..] => self.read_search(comment.split_once(')').map_or("", |(_, search)| search), wanted),
            [b'+' | b'-' | b'0'..=b'9' | b'M' | b'#', ..] => self.read_search(comment, wanted),
            [b'a'..=b'z', ..] => self.read_fields(comment),
            _ => {}
        }
        if wanted == Wanted::Scores {
            self.eval = eval_command(comment).or(self.eval);
        }
    }

    /// Reads `+0.30/9 0.204s`, c-chess-cli's `30/9 204ms` and OpenBench's `+0.30 9/14 204 51000`, or a part of one.
    fn read_search(&mut self, mut rest: &str, wanted: Wanted) {
        let first = take_word(&mut rest);
        let (score, depth, time, is_in_millis) = match split_at_slash(first) {
            Some((score, after)) => {
                let (depth, after) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
                match after.as_bytes() {
                    [] | [b','] | [b'/', ..] => (score, depth, rest, false),
                    [b',', ..] => (score, depth, &after[1..], false),
                    _ => return,
                }
            }
            None if first.trim_end_matches(',').ends_with('s') => ("", "", first, false),
            None => match take_word(&mut rest) {
                second if let Some((depth, _)) = split_at_slash(second) => (first, depth, rest, true),
                second => (first, "", second, false),
            },
        };
        let depth = depth.parse().ok();
        if wanted == Wanted::Usage {
            let time = take_word(&mut { time });
            self.add_usage(depth, time_with_unit(time).or_else(|| micros(time, 1e3).filter(|_| is_in_millis)));
        } else if depth.is_some() || (score.starts_with(['+', '-']) && score.contains('.')) {
            // Without a depth, only a sign and a point tell a score from a time or a count.
            self.eval = centipawns(score).map(Eval::ForMover).or(self.eval);
        }
    }

    /// Reads TCEC's `d=9, mt=204, wv=0.30`, where the time may also be `00:00:03`.
    fn read_fields(&mut self, comment: &str) {
        let (mut depth, mut time) = (None, None);
        for (key, value) in comment.split(',').filter_map(|field| field.trim_ascii().split_once('=')) {
            match key {
                "d" => depth = value.parse().ok(),
                "mt" if value.contains(':') => {
                    let add_part = |sum: u64, part| Some(sum.saturating_mul(60).saturating_add(micros(part, 1e6)?));
                    time = value.split(':').try_fold(0, add_part);
                }
                "mt" => time = micros(value, 1e3),
                "wv" => self.eval = parse_finite(value).map(|pawns| Eval::ForWhite(100.0 * pawns)).or(self.eval),
                _ => {}
            }
        }
        self.add_usage(depth, time);
    }

    fn add_usage(&mut self, depth: Option<u32>, micros: Option<u64>) {
        self.usage += Usage {
            scored: depth.is_some().into(),
            depth: depth.unwrap_or(0).into(),
            moves: micros.is_some().into(),
            micros: micros.unwrap_or(0),
            ..Usage::default()
        };
    }
}

/// Reads Lichess's `[%eval 0.30]` in pawns, and ChessBase's `[%eval 30,9]` in centipawns with a depth.
fn eval_command(comment: &str) -> Option<Eval> {
    let mut brackets = memchr_iter(b'[', comment.as_bytes());
    let arguments = brackets.find_map(|start| comment[start..].strip_prefix("[%eval"))?.split(']').next()?;
    let score = match arguments.split_once(',') {
        Some((score, _)) => centipawns(score.trim_ascii())?,
        None => 100.0 * parse_finite(arguments.trim_ascii())?,
    };
    Some(Eval::After(score))
}

/// A score with decimals is in pawns, and a whole number is in centipawns.
fn centipawns(score: &str) -> Option<f32> {
    Some(parse_finite(score)? * if score.bytes().any(|byte| matches!(byte, b'.' | b',')) { 100.0 } else { 1.0 })
}

fn time_with_unit(word: &str) -> Option<u64> {
    let time = word.trim_end_matches(',').strip_suffix('s')?;
    time.strip_suffix('m').map_or_else(|| micros(time, 1e6), |millis| micros(millis, 1e3))
}

fn micros(time: &str, micros_per_unit: f64) -> Option<u64> {
    let time: f64 = parse_decimal(time).filter(|time: &f64| time.is_finite() && *time >= 0.0)?;
    Some((time * micros_per_unit + 0.5) as u64)
}

fn take_word<'a>(rest: &mut &'a str) -> &'a str {
    let text = rest.trim_ascii_start();
    let (word, after) = text.split_at(text.bytes().position(|byte| byte <= b' ').unwrap_or(text.len()));
    *rest = after;
    word
}

/// On texts this short, a plain loop is faster than `split_once`.
fn split_at_slash(text: &str) -> Option<(&str, &str)> {
    text.bytes().position(|byte| byte == b'/').map(|slash| (&text[..slash], &text[slash + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_manager_s_form_is_read_and_told_from_mates_and_prose() {
        for (comment, eval, depth, micros) in [
            ("+0.25/9 0.204s, Draw by adjudication", Some(Eval::ForMover(25.0)), 9, 204_000),
            ("-0.25/9, 0.5s", Some(Eval::ForMover(-25.0)), 9, 500_000),
            ("+3.00 20/31 500 90000", Some(Eval::ForMover(300.0)), 20, 500_000),
            ("300/20 500ms", Some(Eval::ForMover(300.0)), 20, 500_000),
            ("+0.50/7/1234 33ms", Some(Eval::ForMover(50.0)), 7, 33_000),
            ("(Nf3 d5) +0,50/7\n3", Some(Eval::ForMover(50.0)), 7, 0),
            ("d=20, sd=31, mt=500, n=90000, wv=3.00,", Some(Eval::ForWhite(300.0)), 20, 500_000),
            (" ev=0.5, d=7, mt=00:01:02, wv=-0.5, ", Some(Eval::ForWhite(-50.0)), 7, 62_000_000),
            ("d=20, mt=5, wv=M7", None, 20, 5000),
            ("[%eval 23,14]", Some(Eval::After(23.0)), 0, 0),
            ("0.25s", None, 0, 250_000),
            ("12 moves to go", None, 0, 0),
            (" [%clk 0:01:00] [%eval -1.5,22] ", Some(Eval::After(-150.0)), 0, 0),
            ("-M4/12 0.1s", None, 12, 100_000),
            ("[%eval #-3]", None, 0, 0),
            ("[%eval inf]", None, 0, 0),
            ("1/2-1/2 agreed", None, 0, 0),
        ] {
            let [mut scores, mut usage]: [MoveComments; 2] = Default::default();
            scores.add(comment, Wanted::Scores);
            usage.add(comment, Wanted::Usage);
            assert_eq!((scores.eval, usage.usage.depth, usage.usage.micros), (eval, depth, micros), "{comment}");
        }
    }
}
