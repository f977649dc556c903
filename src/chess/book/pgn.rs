//! The opening that one game of a PGN book gives.

use anyhow::{Context, Result, bail, ensure};
use shakmaty::{Chess, Move, Position};

use super::opening::{CheckedOpening, Opening};
use crate::chess::pgn::TokenKind::{BadVariation, LineEnd, Outcome, Tag, UnclosedComment, Word};
use crate::chess::pgn::{Dialect, Tags, Token, Tokens, WrittenMove};
use crate::text::excerpt;

/// An opening has at most this many plies, since engines read the moves into buffers of a fixed size.
const MAX_PLIES: usize = 1_000;

/// Reads a game up to `plies`. What lies beyond is not checked, as it is not played.
pub fn parse(game: &str, plies: Option<usize>) -> Result<CheckedOpening> {
    let mut tokens = Tokens::new(game, Dialect::Book).filter(|token| token.kind != LineEnd).peekable();
    let mut tags = Tags::default();
    while let Some(tag) = tokens.next_if(|token| token.kind == Tag) {
        tags.add(tag.text);
    }
    ensure!(!tags.has_two_fens, "the game has two FEN tags");
    let (is_chess960, fen) = (tags.is_chess960()?, tags.start()?);
    let start = fen.as_ref().map_or_else(Chess::default, |fen| fen.position.clone());
    // One move is read even if no plies are wanted, so that a title is not taken for the start position.
    let wanted = plies.unwrap_or(usize::MAX);
    let mut moves = main_line(start.clone(), tokens, wanted.max(1))?;
    ensure!(fen.is_some() || !moves.is_empty(), "the game has neither moves nor a FEN tag");
    moves.truncate(wanted);
    CheckedOpening::new(Opening { start, moves }, fen.is_some_and(|fen| fen.names_castling_files), is_chess960)
}

/// The game from its FEN tag or its moves on, which identifies it in a warning better than its first tags do.
pub fn identifying_part(game: &str) -> &str {
    let first = Tokens::new(game, Dialect::Book).find(|token| match token.kind {
        Tag => Tags::split_pair(token.text).0.eq_ignore_ascii_case("FEN"),
        other => !matches!(other, LineEnd | Outcome),
    });
    &game[first.map_or(0, |token| token.offset)..]
}

fn main_line<'a>(mut position: Chess, tokens: impl Iterator<Item = Token<'a>>, plies: usize) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    for Token { kind, text, .. } in tokens {
        match kind {
            _ if moves.len() == plies => break,
            UnclosedComment => bail!("a comment is never closed"),
            BadVariation(reason) => bail!(reason),
            Word if !is_annotation(text, moves.last()) => {
                ensure!(moves.len() < MAX_PLIES, "the opening is over {MAX_PLIES} plies long");
                let (side, number) = (position.turn(), position.fullmoves());
                let next = WrittenMove::parse(text).and_then(|written| written.to_legal(&position));
                let next =
                    next.with_context(|| format!("{} is no legal move for {side} at move {number}", excerpt(text)))?;
                position.play_unchecked(next);
                moves.push(next);
            }
            _ => {}
        }
    }
    Ok(moves)
}

/// Annotations are `$1`, `!?`, `+/-` and the like, and the pieces of `e.p.`. The null move `--` is not one.
fn is_annotation(word: &str, previous: Option<&Move>) -> bool {
    let marks_en_passant = previous.is_some_and(|last| last.is_en_passant()) && matches!(word, "e" | "p" | "ep");
    word.starts_with('$') || marks_en_passant || (word != "--" && !word.contains(char::is_alphanumeric))
}
