//! The quiet positions of PGN games, with the games' results and the scores in their comments.

use std::io::BufRead;

use anyhow::{Context, Result};
use shakmaty::{Chess, Move, Position};

use super::{ExampleSink, Labels, parse_points, white_points};
use crate::chess::pgn::{Eval, PgnGame, PgnPly, read_games};
use crate::engines::chess::exchange;

/// Only this many plies of a game are learned from.
const MAX_PLIES: usize = 2_000;
/// These words in a `Termination` tag show a loss by the clock or by a fault, which says nothing of the positions.
const FORFEITS: [&str; 6] = ["time", "abandon", "illegal", "stall", "crash", "infraction"];

pub fn read(reader: &mut dyn BufRead, name: &str, sink: &mut ExampleSink) -> Result<()> {
    for (number, game) in (1u64..).zip(read_games(reader)) {
        let game = game.with_context(|| format!("{name}, game {number}"))?;
        let termination = game.tags.termination.to_ascii_lowercase();
        let points = parse_points(&game.tags.result).or(game.result.map(white_points));
        let points = points.filter(|_| !FORFEITS.iter().any(|word| termination.contains(word)));
        // Most games of a Lichess dump have no scores, and are not worth replaying.
        let centipawns = game.plies.iter().any(|ply| ply.comments.eval.is_some()).then_some(0.0);
        if game.tags.is_chess960().is_err() || sink.source.target(Labels { points, centipawns }).is_none() {
            continue;
        }
        sink.start_game();
        let positions =
            quiet_positions(&game).inspect_err(|error| sink.skip(|| format!("{name}, game {number}: {error:#}")));
        for (position, centipawns) in positions.unwrap_or_default() {
            sink.add(&position, Labels { points, centipawns })?;
            if sink.is_full() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Returns each quiet position with its centipawns for White.
fn quiet_positions(game: &PgnGame) -> Result<Vec<(Chess, Option<f32>)>> {
    let mut position = game.tags.start()?.map_or_else(Chess::new, |fen| fen.position);
    let (mut quiet, mut previous) = (Vec::new(), None);
    for PgnPly { written, comments } in game.plies.iter().take(MAX_PLIES) {
        let played = written.to_legal(&position);
        let played = played.with_context(|| format!("{written} is not legal at move {}", position.fullmoves()))?;
        let centipawns = match (previous, comments.eval) {
            (Some(Eval::After(for_white)), _) => Some(for_white),
            // A search overrates the side that runs it, so the opponent's score of the same line is averaged in.
            (Some(Eval::Before(for_opponent)), Some(Eval::Before(for_mover))) => {
                Some(position.turn().fold_wb(0.5, -0.5) * (for_mover - for_opponent))
            }
            (_, Some(Eval::Before(for_mover))) => Some(position.turn().fold_wb(for_mover, -for_mover)),
            _ => None,
        };
        if (!comments.is_book || comments.eval.is_some()) && is_quiet(&position, played) {
            quiet.push((position.clone(), centipawns));
        }
        position.play_unchecked(played);
        previous = comments.eval;
    }
    Ok(quiet)
}

/// Whether a static evaluation can be expected to be right: no material changed hands next, and none was to be won.
fn is_quiet(position: &Chess, played: Move) -> bool {
    let wins_material =
        |&legal: &Move| exchange::immediate_gain(legal) > 0 && exchange::wins_at_least(position, legal, 1);
    exchange::immediate_gain(played) == 0 && !position.legal_moves().iter().any(wins_material)
}
