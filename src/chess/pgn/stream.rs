//! Reads the games of a file of any size, one at a time and in bounded memory.

use std::io::BufRead;
use std::iter;

use anyhow::{Result, bail};

use super::comment::MoveComments;
use super::{Dialect, Tags, Token, TokenKind, Tokens, WrittenMove, parse_result, split};
use crate::chess::GameResult;

const CHUNK_BYTES: usize = 256 << 10;
/// A game is cut at these limits.
const MAX_GAME_BYTES: usize = 16 << 20;
const MAX_PLIES: usize = 20_000;

/// A game's tags and main line. Words that are not moves are left out.
#[derive(Default)]
pub struct PgnGame {
    pub tags: Tags,
    /// The result in the `Result` tag, or else the one after the moves.
    pub result: Option<GameResult>,
    pub plies: Vec<PgnPly>,
    /// The last comment that no move follows.
    pub last_comment: String,
}

pub struct PgnPly {
    pub written: WrittenMove,
    pub comments: MoveComments,
}

/// Yields titles and stray comments too, as games without tags. A file that ends within a tag or a comment is an error.
pub fn read_games(mut source: impl BufRead) -> impl Iterator<Item = Result<PgnGame>> {
    // The text holds whole lines. An error of the source waits in `end` until the games before it are read.
    let (mut text, mut start, mut end) = (String::new(), 0, None);
    iter::from_fn(move || {
        loop {
            let mut tokens = Tokens::new(&text[start..], Dialect::Standard);
            let game = PgnGame::read(&mut tokens);
            let unread = text.len() - start;
            if tokens.offset < unread || matches!(end, Some(Ok(_))) || (unread > MAX_GAME_BYTES && game.is_some()) {
                start += tokens.offset;
                return game;
            } else if let Some(Err(error)) = end.take() {
                return Some(Err(anyhow::Error::new(error)));
            }
            text.drain(..if game.is_some() { start } else { text.len() });
            start = 0;
            // Doubling keeps the work linear for a game that spans many chunks.
            let wanted = CHUNK_BYTES.max(2 * text.len());
            while end.is_none() && text.len() < wanted {
                end = Some(source.read_line(&mut text)).filter(|read| !matches!(read, Ok(1..)));
            }
        }
    })
}

impl PgnGame {
    fn read(tokens: &mut Tokens) -> Option<Result<Self>> {
        let (mut game, mut last_comment, mut last_token) = (Self::default(), "", None);
        split::next_game(tokens, |token| {
            match token.kind {
                TokenKind::Tag => game.tags.add(token.text),
                TokenKind::Outcome => game.result = game.result.or(parse_result(token.text)),
                TokenKind::Comment => {
                    last_comment = &token.text[1..token.text.len() - 1];
                    if let Some(ply) = game.plies.last_mut() {
                        ply.comments.add(last_comment);
                    }
                }
                TokenKind::Word if let Some(written) = WrittenMove::parse(token.text) => {
                    let ply = PgnPly { written, comments: MoveComments::default() };
                    game.plies.extend((game.plies.len() < MAX_PLIES).then_some(ply));
                    last_comment = "";
                }
                _ => {}
            }
            last_token = Some(token);
        });
        game.result = parse_result(&game.tags.result).or(game.result);
        game.last_comment = last_comment.to_owned();
        Some(check_ending(last_token?).map(|()| game))
    }
}

fn check_ending(Token { kind, text, .. }: Token) -> Result<()> {
    match kind {
        TokenKind::UnclosedComment => bail!("unterminated comment"),
        TokenKind::Tag if !text.ends_with(']') && text.matches('"').count() < 2 => bail!("unterminated tag"),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untidy_games_read_the_same_across_chunks() {
        let game = "[White \"a \\\"x\\\"] b\"]\n[White_Elo \"1\"]\n\n1. e4 {book} 1. e5 [%clk 1] (1... c5 {1/9}\n0-1) \
                    2.g1f3!? {+0.1/7\n\n[x]} --- 1–0 {end}\n";
        let text = game.repeat(CHUNK_BYTES / 40) + "[Whi";
        let mut games: Vec<_> = read_games(text.as_bytes()).collect();
        assert_eq!(games.pop().unwrap().err().unwrap().to_string(), "unterminated tag");
        assert_eq!(games.len(), CHUNK_BYTES / 40);
        for PgnGame { tags, result, plies, last_comment } in games.into_iter().map(Result::unwrap) {
            assert_eq!((&*tags.white, result, &*last_comment), ("a \"x\"] b", Some(GameResult::WhiteWins), "end"));
            let read: Vec<_> = plies.iter().map(|ply| (ply.comments.is_book, ply.comments.usage.depth)).collect();
            assert_eq!(read, [(true, 0), (false, 0), (false, 7)]);
        }
    }
}
