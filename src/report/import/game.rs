//! Turns one game of a PGN file into the record that a run would have kept of it.

use std::hash::{DefaultHasher, Hash, Hasher};

use shakmaty::{Chess, Color, Position};

use super::ending;
use crate::chess::pgn::{PgnGame, WrittenMove};
use crate::chess::{Game, Referee, Usage};
use crate::report::pgn::event_tag;

pub struct ImportedGame {
    /// A hash of the `Round` tag, unless the round is unknown.
    pub round: Option<u64>,
    /// A hash of the opening. The start position without book moves has none, as it tells no games apart.
    pub opening: Option<u64>,
    pub game: Game,
}

/// Why a game cannot be counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum SkipReason {
    #[error("without White and Black tags")]
    NoPlayers,
    #[error("without a result")]
    Unfinished,
    #[error("with one name on both sides")]
    SelfPlay,
    #[error("of a tune, whose games are no match")]
    Tune,
}

/// `number` is the game's number in its file.
pub fn convert(pgn: &PgnGame, number: u64) -> Result<ImportedGame, SkipReason> {
    let PgnGame { tags, plies, last_comment, .. } = pgn;
    if tags.white.is_empty() || tags.black.is_empty() {
        return Err(SkipReason::NoPlayers);
    } else if tags.white == tags.black {
        return Err(SkipReason::SelfPlay);
    } else if tags.event == event_tag("tune") {
        return Err(SkipReason::Tune);
    }
    let result = pgn.result.ok_or(SkipReason::Unfinished)?;
    let start = tags.start().ok().map(|fen| fen.map_or_else(Chess::new, |fen| fen.position));
    let first = start.as_ref().map_or(Color::White, Position::turn);
    let mover = |ply: usize| first ^ (ply % 2 == 1);
    let moves: Vec<_> = plies.iter().map(|ply| ply.written).collect();
    let (book, played) = moves.split_at(plies.iter().rposition(|ply| ply.comments.is_book).map_or(0, |last| last + 1));
    let has_opening = !book.is_empty() || start != Some(Chess::new());

    // The result counts even if the moves cannot be replayed, as those of a variant cannot.
    let referee = start.and_then(|start| replay(Referee::new(start.clone(), start.castles().mode()), book));
    let opening = referee.as_ref().map_or_else(|| tags.fen.clone(), Referee::fen);
    let on_the_board = referee.and_then(|referee| replay(referee, played)?.ending()).filter(|it| it.result == result);
    let termination = ending::termination(&tags.termination, last_comment, on_the_board.map(|it| it.termination));
    let mut usage = [Usage::default(); 2];
    for (index, ply) in plies.iter().enumerate() {
        usage[mover(index).fold_wb(0, 1)] += ply.comments.usage;
    }
    Ok(ImportedGame {
        round: (!["", "?", "-"].contains(&tags.round.as_str())).then(|| hash(&tags.round)),
        opening: has_opening.then(|| hash((&opening, book))),
        game: Game {
            result,
            termination,
            plies: plies.len() as u32,
            // Games without moves are not repeats of each other.
            hash: if played.is_empty() { hash((number, &tags.round)) } else { hash((&opening, &moves)) },
            opening,
            usage,
            fault: ending::fault(termination, result, mover(plies.len()).into()),
            worker: None,
        },
    })
}

fn replay(mut referee: Referee, moves: &[WrittenMove]) -> Option<Referee> {
    for written in moves {
        referee.play(written.to_legal(referee.position())?);
    }
    Some(referee)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
