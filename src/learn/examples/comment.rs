//! What a PGN comment says of the score.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remark {
    /// `{book}`: nobody thought about this move.
    Book,
    /// A manager's `{+0.30/9 0.204s}`: centipawns for the mover, in the position before the move.
    Before(f32),
    /// Lichess's `[%eval 0.30]`: centipawns for White, in the position after the move.
    After(f32),
}

impl Remark {
    /// A mate gives none, since it says nothing of what a static evaluation should be.
    pub fn parse(comment: &[u8]) -> Option<Self> {
        let centipawns = |pawns: &[u8]| {
            let pawns: f32 = str::from_utf8(pawns.trim_ascii()).ok()?.parse().ok()?;
            pawns.is_finite().then_some(100.0 * pawns)
        };
        if let Some(start) = memchr::memmem::find(comment, b"[%eval") {
            let mut operands = comment[start + b"[%eval".len()..].split(|byte| b"],".contains(byte));
            return centipawns(operands.next()?).map(Self::After);
        }
        let comment = comment.trim_ascii_start();
        if comment.starts_with(b"book") {
            return Some(Self::Book);
        }
        let score = &comment[..memchr::memchr(b'/', comment)?];
        centipawns(score).filter(|_| score.contains(&b'.')).map(Self::Before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_told_from_mates_and_prose() {
        for (comment, remark) in [
            ("+0.25/9 0.204s, Draw by adjudication", Some(Remark::Before(25.0))),
            (" [%clk 0:01:00] [%eval -1.5,22] ", Some(Remark::After(-150.0))),
            ("book", Some(Remark::Book)),
            ("-M4/12 0.1s", None),
            ("[%eval #-3]", None),
            ("[%eval inf]", None),
            ("1/2-1/2 agreed", None),
        ] {
            assert_eq!(Remark::parse(comment.as_bytes()), remark, "{comment}");
        }
    }
}
