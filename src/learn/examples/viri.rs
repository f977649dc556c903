//! The quiet positions of games in viriformat.

use std::io::BufRead;

use anyhow::{Context, Result};

use super::convention::{Sample, WrittenResult, WrittenScore};
use super::{ExampleSink, white_points};
use crate::chess::data::viri::{parse_game, read_game};

pub fn read(reader: &mut dyn BufRead, sink: &mut ExampleSink) -> Result<()> {
    for number in 1u64.. {
        let bytes = read_game(reader).with_context(|| format!("cannot read {}", sink.file))?;
        if bytes.is_empty() || sink.is_full() {
            break;
        }
        let game = match parse_game(&bytes) {
            Ok(game) => game,
            Err(error) => {
                sink.skip_faulty(number, &error);
                continue;
            }
        };
        let result = Some(WrittenResult::Named(white_points(game.result)));
        for (index, (position, score)) in game.quiet_positions().enumerate() {
            let score = Some(WrittenScore { value: score.into(), is_for_mover: false });
            sink.add(Sample { position, line: number, starts_game: index == 0, result, score, previous_score: None })?;
        }
    }
    Ok(())
}
