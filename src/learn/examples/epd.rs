//! Labelled EPD: a position a line, followed by a result, a score or both.

use std::io::BufRead;

use anyhow::Result;
use shakmaty::Position;

use super::{ExampleSink, Labels, parse_points};
use crate::chess::epd::{EpdLine, has_content};

pub fn read(reader: &mut dyn BufRead, name: &str, sink: &mut ExampleSink) -> Result<()> {
    let (mut previous_game, mut previous_pieces) = (None, 0);
    for (number, text) in (1u64..).zip(reader.lines()) {
        let text = text?;
        if !has_content(&text) {
            continue;
        }
        let line = match EpdLine::parse(&text) {
            Ok(line) => line,
            Err(error) => {
                sink.skip(|| format!("{name}, line {number}: {error:#}"));
                continue;
            }
        };
        let labels = labels(&line);
        if labels == Labels::default() {
            sink.skip(|| format!("{name}, line {number}: neither a result nor a score follows the position"));
        }
        // Within a game the `id` and the result stay the same, and the number of pieces never grows.
        let game = Some((line.opcode("id").map(str::to_owned), labels.points));
        let pieces = line.position.board().occupied().count();
        if game != previous_game || pieces > previous_pieces {
            sink.start_game();
        }
        (previous_game, previous_pieces) = (game, pieces);
        sink.add(&line.position, labels)?;
        if sink.is_full() {
            break;
        }
    }
    Ok(())
}

fn labels(line: &EpdLine) -> Labels {
    let number = |text: &str| text.parse::<f32>().ok().filter(|number| number.is_finite());
    let result = ["c9", "c2", "c1", "c0"].into_iter().find_map(|name| parse_points(line.opcode(name)?));
    let score = line.opcode("ce").and_then(number);
    if result.is_some() || score.is_some() {
        return Labels { points: result, centipawns: score.map(|score| line.position.turn().fold_wb(score, -score)) };
    }
    let is_separator = |character: char| character.is_whitespace() || "|[];,\"".contains(character);
    let words: Vec<_> = line.rest.split(is_separator).filter(|word| !word.is_empty()).collect();
    let (result, centipawns) = match words[..] {
        [result] => (result, None),
        [result, score] if line.rest.starts_with('[') => (result, number(score)),
        [score, result] if number(score).is_some() => (result, number(score)),
        _ => return Labels::default(),
    };
    Labels { points: parse_points(result), centipawns }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_labels_are_read_for_white() {
        for (tail, points, centipawns) in [
            ("c9 \"1/2-1/2\"; ce 101; id \"a\";", Some(0.5), Some(-101.0)),
            ("c9 1-0", Some(1.0), None),
            ("0 1 [0.5]", Some(0.5), None),
            ("3 40 [0.0] -35", Some(0.0), Some(-35.0)),
            ("0 1 | 31 | 1.0", Some(1.0), Some(31.0)),
            ("0 1; 0-1", Some(0.0), None),
            ("\"1-0\";", Some(1.0), None),
            ("0 1 [7]", None, None),
            ("acd 1;", None, None),
            ("ce NaN;", None, None),
        ] {
            let text = format!("7k/8/8/8/8/8/P7/K7 b - - {tail}");
            assert_eq!(labels(&EpdLine::parse(&text).unwrap()), Labels { points, centipawns }, "{tail}");
        }
    }
}
