//! The quiet positions of PGN games, with the games' results and the scores in their comments.

use std::io::BufRead;
use std::ops::ControlFlow::{self, Break, Continue};

use anyhow::{Context, Result, anyhow};
use pgn_reader::{Outcome, RawComment, RawTag, Reader, SanPlus, Visitor};
use shakmaty::san::San;
use shakmaty::{Chess, Move, Position};

use super::comment::Remark;
use super::{Labels, Sink, parse_points};
use crate::chess::book::epd::Line;
use crate::engines::chess::exchange;

/// These bound the memory that one game can take.
const MAX_PLIES: usize = 2_000;
const MAX_COMMENT_BYTES: usize = 1 << 16;

pub fn read(reader: &mut dyn BufRead, name: &str, sink: &mut Sink) -> Result<ControlFlow<()>> {
    let mut reader = Reader::new(reader);
    for number in 1u64.. {
        let Some(game) = reader.read_game(&mut Collector).with_context(|| format!("{name}, game {number}"))? else {
            break;
        };
        let some_score = game.plies.iter().any(|ply| matches!(ply.remark, Some(Remark::Before(_) | Remark::After(_))));
        // Most games of a Lichess dump have no scores, and are not worth replaying.
        if game.is_variant || !sink.accepts(Labels { points: game.points(), centipawns: some_score.then_some(0.0) }) {
            continue;
        }
        sink.start_game();
        match game.quiet_positions() {
            Ok(positions) => {
                for (position, labels) in positions {
                    if sink.add(&position, labels)?.is_break() {
                        return Ok(Break(()));
                    }
                }
            }
            Err(error) => sink.skip(|| format!("{name}, game {number}: {error:#}")),
        }
    }
    Ok(Continue(()))
}

#[derive(Default)]
struct Game {
    fen: Option<String>,
    is_variant: bool,
    result: Option<f32>,
    /// Lost by the clock or by a fault, so that the result says nothing of the positions.
    forfeited: bool,
    plies: Vec<Ply>,
    /// The parts so far of a long comment.
    comment: Vec<u8>,
}

struct Ply {
    san: San,
    remark: Option<Remark>,
}

impl Game {
    fn points(&self) -> Option<f32> {
        self.result.filter(|_| !self.forfeited)
    }

    fn quiet_positions(&self) -> Result<Vec<(Chess, Labels)>> {
        let mut position = match &self.fen {
            Some(fen) => Line::parse(fen).context("in the FEN tag")?.position,
            None => Chess::new(),
        };
        let (mut quiet, mut previous) = (Vec::new(), None);
        for &Ply { san, remark } in &self.plies {
            let played =
                san.to_move(&position).map_err(|_| anyhow!("{san} is not legal at move {}", position.fullmoves()))?;
            let centipawns = match (previous, remark) {
                (Some(Remark::After(for_white)), _) => Some(for_white),
                // A search flatters the side that runs it, so the opponent's view of the same line is averaged in.
                (Some(Remark::Before(for_opponent)), Some(Remark::Before(for_mover))) => {
                    Some(position.turn().fold_wb(0.5, -0.5) * (for_mover - for_opponent))
                }
                (_, Some(Remark::Before(for_mover))) => Some(position.turn().fold_wb(for_mover, -for_mover)),
                _ => None,
            };
            if remark != Some(Remark::Book) && is_quiet(&position, played) {
                quiet.push((position.clone(), Labels { points: self.points(), centipawns }));
            }
            position.play_unchecked(played);
            previous = remark;
        }
        Ok(quiet)
    }
}

/// Whether a static evaluation can be expected to be right: no material changed hands next, and none was to be won.
fn is_quiet(position: &Chess, played: Move) -> bool {
    let wins_material =
        |&legal: &Move| exchange::immediate_gain(legal) > 0 && exchange::wins_at_least(position, legal, 1);
    exchange::immediate_gain(played) == 0 && !position.legal_moves().iter().any(wins_material)
}

struct Collector;

impl Visitor for Collector {
    type Tags = Game;
    type Movetext = Game;
    type Output = Game;

    fn begin_tags(&mut self) -> ControlFlow<Game, Game> {
        Continue(Game::default())
    }

    fn tag(&mut self, game: &mut Game, name: &[u8], value: RawTag<'_>) -> ControlFlow<Game> {
        let mentions = |words: &[&str]| {
            let value = value.decode_utf8_lossy().to_ascii_lowercase();
            words.iter().any(|word| value.contains(word))
        };
        match name {
            b"FEN" => game.fen = Some(value.decode_utf8_lossy().into()),
            b"Result" => game.result = parse_points(&value.decode_utf8_lossy()),
            b"Variant" => game.is_variant = !mentions(&["standard", "normal", "position", "960", "fischer"]),
            b"Termination" => {
                game.forfeited = mentions(&["time", "abandon", "illegal", "stall", "crash", "infraction"])
            }
            _ => {}
        }
        Continue(())
    }

    fn begin_movetext(&mut self, game: Game) -> ControlFlow<Game, Game> {
        Continue(game)
    }

    fn san(&mut self, game: &mut Game, written: SanPlus) -> ControlFlow<Game> {
        if game.plies.len() == MAX_PLIES {
            return Break(std::mem::take(game));
        }
        game.plies.push(Ply { san: written.san, remark: None });
        Continue(())
    }

    fn partial_comment(&mut self, game: &mut Game, part: RawComment<'_>) -> ControlFlow<Game> {
        if game.comment.len() < MAX_COMMENT_BYTES {
            game.comment.extend(part.as_bytes());
        }
        Continue(())
    }

    fn comment(&mut self, game: &mut Game, last_part: RawComment<'_>) -> ControlFlow<Game> {
        game.comment.extend(last_part.as_bytes());
        if let Some(ply) = game.plies.last_mut() {
            ply.remark = Remark::parse(&game.comment).or(ply.remark);
        }
        game.comment.clear();
        Continue(())
    }

    fn outcome(&mut self, game: &mut Game, outcome: Outcome) -> ControlFlow<Game> {
        game.result = game.result.or_else(|| parse_points(outcome.as_str()));
        Continue(())
    }

    fn end_game(&mut self, game: Game) -> Game {
        game
    }
}
