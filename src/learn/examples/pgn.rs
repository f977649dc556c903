//! The quiet positions of PGN games, with the games' results and the scores in their comments.

use std::io::BufRead;

use anyhow::{Context, Result, anyhow};
use shakmaty::{Chess, Position};

use super::convention::{Labels, Sample, WrittenResult, WrittenScore};
use super::{ExampleSink, Omission, white_points};
use crate::chess::data::is_quiet;
use crate::chess::pgn::{Eval, PgnGame, PgnPly, Wanted, read_games};

/// Only this many plies of a game are learned from.
const MAX_PLIES: usize = 2_000;

pub fn read(reader: &mut dyn BufRead, sink: &mut ExampleSink) -> Result<()> {
    let mut samples = Vec::new();
    for (number, game) in (1u64..).zip(read_games(reader, Wanted::Scores)) {
        let game = game?;
        if let Some(damage) = game.damage {
            sink.skip_faulty(game.line, &anyhow!("game {number}, {damage}"));
            continue;
        }
        let in_tag = game.tags.result.parse().ok().filter(|points| (0.0..=1.0).contains(points));
        // A loss by the clock or by a fault says nothing of the positions.
        let points = in_tag.or(game.result.map(white_points)).filter(|_| !game.ends_in_fault());
        // Most games of a Lichess dump have no scores, and are not worth replaying.
        let centipawns = game.plies.iter().any(|ply| ply.comments.eval.is_some()).then_some(0.0);
        if game.tags.is_chess960().is_err() {
            sink.omit(game.line, Omission::Variant);
        } else if sink.source.target(Labels { points, centipawns }).is_none() {
            sink.omit(game.line, Omission::UnlabelledGame);
        } else if let Err(error) = add_quiet_positions(&game, points, &mut samples) {
            sink.skip_faulty(game.line, &error.context(format!("game {number}")));
            samples.clear();
        }
        samples.drain(..).try_for_each(|sample| sink.add(sample))?;
        if sink.is_full() {
            break;
        }
    }
    Ok(())
}

fn add_quiet_positions(game: &PgnGame, points: Option<f32>, samples: &mut Vec<Sample>) -> Result<()> {
    let mut position = game.tags.start()?.map_or_else(Chess::new, |fen| fen.position);
    let (line, result, mut previous) = (game.line, points.map(WrittenResult::Named), None);
    let search_score = |eval| match eval? {
        Eval::ForMover(value) => Some(WrittenScore { value, is_for_mover: true }),
        Eval::ForWhite(value) => Some(WrittenScore { value, is_for_mover: false }),
        Eval::After(_) => None,
    };
    for PgnPly { written, comments } in game.plies.iter().take(MAX_PLIES) {
        let played = written.to_legal(&position);
        let played = played.with_context(|| format!("{written} is not legal at move {}", position.fullmoves()))?;
        if (!comments.is_book || comments.eval.is_some()) && is_quiet(&position, played) {
            let (score, previous_score) = match previous {
                Some(Eval::After(value)) => (Some(WrittenScore { value, is_for_mover: false }), None),
                _ => (search_score(comments.eval), search_score(previous)),
            };
            let starts_game = samples.is_empty();
            samples.push(Sample { position: position.clone(), line, starts_game, result, score, previous_score });
        }
        position.play_unchecked(played);
        previous = comments.eval;
    }
    Ok(())
}
