//! One game of a PGN file, as the small record that a run would have kept of it.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow::{self, Continue};
use std::path::Path;

use anyhow::{Context, Result};
use pgn_reader::{Outcome, RawComment, RawTag, Reader, SanPlus, Visitor};
use shakmaty::{Chess, Color, Position};

use super::ending;
use crate::chess::book::epd::Line;
use crate::chess::{Game, GameResult, Referee, Usage};
use crate::text;

/// These bound the memory that one game can take.
const MOST_PLIES: usize = 20_000;
const MOST_COMMENT_BYTES: usize = 4096;

pub struct ReadGame {
    pub white: String,
    pub black: String,
    pub round: Option<u64>,
    pub opening: Option<u64>,
    pub game: Game,
}

/// Why a game cannot be counted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Skip {
    NoPlayers,
    Unfinished,
    SelfPlay,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NoPlayers => "without White and Black tags",
            Self::Unfinished => "without a result",
            Self::SelfPlay => "with one name on both sides",
        })
    }
}

/// Shows `take` each game with its number in the file.
pub fn read_games(path: &Path, mut take: impl FnMut(u64, Result<ReadGame, Skip>) -> Result<()>) -> Result<()> {
    let (mut reader, mut number) = (Reader::new(text::open(path)?), 1);
    while let Some(written) = reader.read_game(&mut Scribe).with_context(|| format!("game {number}"))? {
        // A title, or a comment after a result, is no game.
        if written.has_tags || !written.moves.is_empty() {
            take(number, written.into_game(number))?;
            number += 1;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Written {
    has_tags: bool,
    white: String,
    black: String,
    round: String,
    fen: String,
    termination: String,
    result: Option<GameResult>,
    moves: Vec<SanPlus>,
    book_plies: usize,
    /// Of the side that moved first, and of the other.
    usage: [Usage; 2],
    /// The parts so far of a long comment.
    comment: Vec<u8>,
    /// The comment after the last move so far.
    last_comment: Vec<u8>,
}

impl Written {
    fn into_game(mut self, number: u64) -> Result<ReadGame, Skip> {
        if self.white.is_empty() || self.black.is_empty() {
            return Err(Skip::NoPlayers);
        } else if self.white == self.black {
            return Err(Skip::SelfPlay);
        }
        let result = self.result.ok_or(Skip::Unfinished)?;
        let start =
            if self.fen.is_empty() { Some(Chess::new()) } else { Line::parse(&self.fen).ok().map(|it| it.position) };
        let first = start.as_ref().map_or(Color::White, Position::turn);
        let has_opening = self.book_plies > 0 || start != Some(Chess::new());
        // The result counts even if the moves cannot be followed, as those of a variant cannot.
        let mut referee = start.map(|start| Referee::new(start.clone(), start.castles().mode()));
        let (book, played) = self.moves.split_at(self.book_plies);
        follow(&mut referee, book);
        let opening = referee.as_ref().map_or_else(|| self.fen.clone(), Referee::fen);
        follow(&mut referee, played);
        let on_the_board = referee.and_then(|it| it.ending()).filter(|it| it.result == result).map(|it| it.termination);
        let termination =
            ending::termination(&self.termination, &String::from_utf8_lossy(&self.last_comment), on_the_board);
        let to_move = first ^ (self.moves.len() % 2 == 1);
        if first == Color::Black {
            self.usage.reverse();
        }
        Ok(ReadGame {
            round: (!["", "?", "-"].contains(&self.round.as_str())).then(|| hash(&self.round)),
            opening: has_opening.then(|| hash((&opening, book))),
            game: Game {
                result,
                termination,
                plies: self.moves.len() as u32,
                // Games without moves are not repeats of each other.
                course: if played.is_empty() { hash((number, &self.round)) } else { hash((&opening, &self.moves)) },
                opening,
                usage: self.usage,
                fault: ending::fault(termination, result, to_move.into()),
                worker: None,
                value: None,
            },
            white: self.white,
            black: self.black,
        })
    }
}

fn follow(referee: &mut Option<Referee>, moves: &[SanPlus]) {
    for written in moves {
        let Some(game) = referee else { return };
        match written.san.to_move(game.position()) {
            Ok(legal) => _ = game.play(legal),
            Err(_) => *referee = None,
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn parse_result(text: &str) -> Option<GameResult> {
    match text.replace(['–', '—', ':'], "-").replace(' ', "").as_str() {
        "1-0" => Some(GameResult::WhiteWins),
        "0-1" => Some(GameResult::BlackWins),
        "1/2-1/2" | "1/2" | "½-½" | "0.5-0.5" => Some(GameResult::Draw),
        _ => None,
    }
}

/// What a manager's `+0.30/9 0.204s` says of a search. Either part may be missing.
fn search_usage(comment: &str) -> Usage {
    let mut usage = Usage::default();
    for word in comment.split([' ', '\n', ',']).filter(|word| !word.is_empty()).take(2) {
        if let Some(depth) = word.split_once('/').and_then(|(_, depth)| depth.parse::<u32>().ok()) {
            (usage.scored, usage.depth) = (1, depth.into());
        } else if let Some(seconds) = word.strip_suffix('s').and_then(|seconds| seconds.parse::<f64>().ok()) {
            (usage.moves, usage.micros) = (1, (seconds * 1e6).round() as u64);
        }
    }
    usage
}

struct Scribe;

impl Visitor for Scribe {
    type Tags = Written;
    type Movetext = Written;
    type Output = Written;

    fn begin_tags(&mut self) -> ControlFlow<Written, Written> {
        Continue(Written::default())
    }

    fn tag(&mut self, game: &mut Written, name: &[u8], value: RawTag<'_>) -> ControlFlow<Written> {
        let text = || value.decode_utf8_lossy().replace(char::is_control, " ").trim().to_owned();
        game.has_tags = true;
        match name.trim_ascii().to_ascii_lowercase().as_slice() {
            b"white" => game.white = text(),
            b"black" => game.black = text(),
            b"round" => game.round = text(),
            b"fen" => game.fen = text(),
            b"termination" => game.termination = text(),
            b"result" => game.result = parse_result(&text()),
            _ => {}
        }
        Continue(())
    }

    fn begin_movetext(&mut self, game: Written) -> ControlFlow<Written, Written> {
        Continue(game)
    }

    fn san(&mut self, game: &mut Written, written: SanPlus) -> ControlFlow<Written> {
        if game.moves.len() < MOST_PLIES {
            game.moves.push(written);
        }
        game.last_comment.clear();
        Continue(())
    }

    fn partial_comment(&mut self, game: &mut Written, part: RawComment<'_>) -> ControlFlow<Written> {
        if game.comment.len() < MOST_COMMENT_BYTES {
            game.comment.extend(part.as_bytes());
        }
        Continue(())
    }

    fn comment(&mut self, game: &mut Written, last_part: RawComment<'_>) -> ControlFlow<Written> {
        game.comment.extend(last_part.as_bytes());
        if game.comment.trim_ascii_start().starts_with(b"book") {
            game.book_plies = game.moves.len();
        } else if let Some(ply) = game.moves.len().checked_sub(1) {
            game.usage[ply % 2] += search_usage(&String::from_utf8_lossy(&game.comment));
        }
        std::mem::swap(&mut game.comment, &mut game.last_comment);
        game.comment.clear();
        Continue(())
    }

    fn outcome(&mut self, game: &mut Written, outcome: Outcome) -> ControlFlow<Written> {
        game.result = game.result.or_else(|| parse_result(outcome.as_str()));
        Continue(())
    }

    fn end_game(&mut self, game: Written) -> Written {
        game
    }
}
