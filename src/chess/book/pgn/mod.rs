//! One game of a PGN book: its starting position and its main line.

mod split;
mod tokens;

use anyhow::{Context, Result, bail, ensure};
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

use super::epd::Line;
use super::opening::{Opening, Parsed};
use crate::text::excerpt;
pub use split::games;
use tokens::{Token, Tokens};

/// How deep variations may lie within each other.
pub const MAX_NESTING: usize = 255;
/// The longest opening. Engines read the moves into buffers of a fixed size.
pub const MAX_PLIES: usize = 1_000;

/// Reads a game up to `plies`. What lies beyond is not checked, as it is not played.
pub fn parse(game: &str, plies: Option<usize>) -> Result<Parsed> {
    let (mut line, mut is_chess960) = (None, false);
    let mut tokens = Tokens::new(game).filter(|(token, _)| *token != Token::LineEnd).peekable();
    while let Some((_, span)) = tokens.next_if(|(token, _)| *token == Token::Tag) {
        let (name, value) = tag(&game[span]);
        if name.eq_ignore_ascii_case("FEN") && !value.is_empty() {
            ensure!(line.is_none(), "the game has two FEN tags");
            line = Some(Line::parse(value).context("in the FEN tag")?);
        } else if name.eq_ignore_ascii_case("Variant") {
            is_chess960 = is_chess960_variant(value)?;
        }
    }
    let start = line.as_ref().map_or_else(Chess::default, |line| line.position.clone());
    // Even a cut at no plies reads one move, so that a title is not taken for the start position.
    let wanted = plies.unwrap_or(usize::MAX);
    let mut moves = main_line(&start, tokens.map(|(token, span)| (token, &game[span])), wanted.max(1))?;
    ensure!(line.is_some() || !moves.is_empty(), "the game has neither moves nor a FEN tag");
    moves.truncate(wanted);
    Parsed::new(Opening { start, moves }, line.is_some_and(|line| line.names_castling_files()), is_chess960)
}

/// The game from its FEN tag or its moves on, which tells it from others better than its first tags do.
pub fn telling_part(game: &str) -> &str {
    let telling = Tokens::new(game).find(|(token, span)| match token {
        Token::Tag => tag(&game[span.clone()]).0.eq_ignore_ascii_case("FEN"),
        other => !matches!(other, Token::LineEnd | Token::Result),
    });
    &game[telling.map_or(0, |(_, span)| span.start)..]
}

/// A tag's name and value, even if an editor has curled its quotes.
fn tag(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches('[').trim_start();
    let (name, value) = text.split_at(text.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(text.len()));
    (name, value.trim_matches(|edge: char| edge.is_whitespace() || "\"“”]".contains(edge)))
}

fn is_chess960_variant(variant: &str) -> Result<bool> {
    let name = variant.to_ascii_lowercase();
    if ["960", "fischer", "frc"].iter().any(|part| name.contains(part)) {
        return Ok(true);
    }
    let is_standard = ["", "?", "standard", "normal", "chess", "from position", "fromposition"].contains(&&*name);
    ensure!(is_standard, "the variant {} is neither chess nor Chess960", excerpt(variant));
    Ok(false)
}

fn main_line<'a>(start: &Chess, tokens: impl Iterator<Item = (Token, &'a str)>, plies: usize) -> Result<Vec<Move>> {
    let (mut position, mut moves, mut depth) = (start.clone(), Vec::new(), 0);
    for (token, text) in tokens {
        match token {
            _ if moves.len() == plies => break,
            Token::UnclosedComment => bail!("a comment is never closed"),
            Token::OpenVariation if depth == MAX_NESTING => bail!("variations are nested over {MAX_NESTING} deep"),
            Token::OpenVariation => depth += 1,
            Token::CloseVariation => depth = depth.checked_sub(1).context("a `)` closes no variation")?,
            Token::Word if depth == 0 && !is_annotation(text, moves.last()) => {
                ensure!(moves.len() < MAX_PLIES, "the opening is over {MAX_PLIES} plies long");
                let next = legal_move(&position, text).with_context(|| {
                    format!(
                        "{} is no legal move for {} at move {}",
                        excerpt(text),
                        position.turn(),
                        position.fullmoves()
                    )
                })?;
                position.play_unchecked(next);
                moves.push(next);
            }
            _ => {}
        }
    }
    ensure!(depth == 0, "a variation is never closed");
    Ok(moves)
}

/// `$1`, `!?`, `+/-` and the like, or a piece of `e.p.`; but not the null move `--`.
fn is_annotation(word: &str, previous: Option<&Move>) -> bool {
    let marks_en_passant = previous.is_some_and(|last| last.is_en_passant()) && matches!(word, "e" | "p" | "ep");
    word.starts_with('$') || marks_en_passant || (word != "--" && !word.contains(char::is_alphanumeric))
}

fn legal_move(position: &Chess, word: &str) -> Option<Move> {
    let word = match word.trim_end_matches(|last: char| !last.is_alphanumeric()) {
        "0-0" | "o-o" => "O-O",
        "0-0-0" | "o-o-o" => "O-O-O",
        other => other,
    };
    let by_san = SanPlus::from_ascii(word.as_bytes()).ok().and_then(|parsed| parsed.san.to_move(position).ok());
    by_san.or_else(|| UciMove::from_ascii(word.as_bytes()).ok()?.to_move(position).ok())
}
