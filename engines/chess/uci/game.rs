//! The `position` command.

use shakmaty::Chess;
use shakmaty::uci::UciMove;

use crate::engines::chess::board::Node;

pub struct Game {
    pub current: Node,
    /// The keys of the positions before it.
    pub earlier: Vec<u64>,
    /// The arguments that led here, so that a command which only adds moves costs only those.
    arguments: String,
}

impl Game {
    pub fn initial() -> Self {
        Self { current: Node::new(Chess::new()), earlier: Vec::new(), arguments: "startpos".into() }
    }

    pub fn from_command(previous: Option<Self>, arguments: &str) -> Result<Self, String> {
        let continued = previous.filter(|game| game.arguments.contains(" moves")).and_then(|game| {
            let added = arguments.strip_prefix(&game.arguments)?;
            (added.is_empty() || added.starts_with(' ')).then_some((game, added))
        });
        let (mut game, moves) = match continued {
            Some(continued) => continued,
            None => {
                let (start, moves) = arguments.split_once("moves").unwrap_or((arguments, ""));
                (Self::starting(start.trim())?, moves)
            }
        };
        for text in moves.split_whitespace() {
            let played = text.parse::<UciMove>().ok().and_then(|written| written.to_move(&game.current.position).ok());
            let played = played.ok_or_else(|| format!("the move `{text}` is not legal"))?;
            game.earlier.push(game.current.key);
            game.current = game.current.after(played);
        }
        arguments.clone_into(&mut game.arguments);
        Ok(game)
    }

    fn starting(start: &str) -> Result<Self, String> {
        match start.strip_prefix("fen") {
            Some(fen) => {
                let fields: Vec<&str> = fen.split_whitespace().collect();
                Ok(Self { current: Node::from_fen(&fields.join(" "))?, ..Self::initial() })
            }
            None if start == "startpos" => Ok(Self::initial()),
            None => Err("`position` takes `startpos` or `fen FEN`, and then perhaps `moves ...`".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_previous_position_never_shows_in_the_next() {
        let commands = [
            "startpos",
            "startpos moves",
            "startpos moves e2e4",
            "startpos moves e2e4 e7e5 g1f3",
            "startpos moves e2e4 c7c5",
            "startpos moves e2e4e7e5",
            "fen 7k/P7/8/8/8/8/8/K7 w - - 0 1",
            "fen 7k/P7/8/8/8/8/8/K7 w - - 0 12 moves a7a8q",
        ];
        let outcome = |game: Result<Game, String>| game.map(|game| (game.current.key, game.earlier));
        for first in commands {
            for second in commands {
                let previous = Game::from_command(None, first).ok();
                assert_eq!(outcome(Game::from_command(previous, second)), outcome(Game::from_command(None, second)));
            }
        }
    }
}
