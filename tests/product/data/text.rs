//! The positions as text, and what the folder holds beside them.

use std::io::{self, Read};

use serde_json::json;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Position};

use super::data_by_mock;
use crate::harness::Sandbox;

/// Returns each line's position, score and result.
pub fn positions(text: &str) -> Vec<(Chess, i32, &str)> {
    let parse = |line| {
        let [fen, score, result] = str::split(line, " | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        (fen.parse::<Fen>().unwrap().into_position(CastlingMode::Chess960).unwrap(), score.parse().unwrap(), result)
    };
    text.lines().map(parse).collect()
}

#[test]
fn text_has_the_positions_that_were_asked_for_with_whites_scores_and_results() {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary(&data_by_mock("", "--positions 2000 --resign 2:500 --out a.txt --folder run"));
    let text = sandbox.read("a.txt");
    let positions = positions(&text);
    assert_eq!((positions.len(), &summary["positions"], &summary["kind"]), (2000, &json!(2000), &json!("data")));
    for (position, score, result) in &positions {
        // The mock's score is the material of the side to move.
        let worth = |it: &shakmaty::ByRole<u8>| {
            100 * i32::from(it.pawn + 3 * (it.knight + it.bishop) + 5 * it.rook + 9 * it.queen)
        };
        let material = position.board().material();
        assert_eq!(*score, worth(&material.white) - worth(&material.black));
        assert!(!position.is_check() && ["1.0", "0.5", "0.0"].contains(result));
    }
    let mean_score = |of: &str| positions.iter().filter(|it| it.2 == of).map(|it| it.1).sum::<i32>();
    assert!(mean_score("1.0") > 0 && mean_score("0.0") < 0);
    assert!(positions.iter().any(|it| it.0.turn().is_white()) && positions.iter().any(|it| it.0.turn().is_black()));

    assert_eq!(sandbox.files_under("run").len(), 5, "the journal's two files, the summary, the page and their record");
    assert!(sandbox.bytes("run/moves.jsonl").is_empty());
    assert!(sandbox.bytes("run/journal.jsonl").len() < text.len() / 4);
    assert_eq!(sandbox.summary("report run"), summary);
    sandbox.run("list .").exits(0).prints("data: self-play of mock");
    assert!(sandbox.read("run/report.html").contains("2000 positions in a.txt"));
}

#[test]
fn a_configuration_can_give_every_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("job/a.toml", "out = 'a.txt'\nfolder = 'run'\npositions = 30\nplies = 4\nmax-score = 100");
    sandbox.summary(&data_by_mock("", "--config job/a.toml"));
    assert_eq!(sandbox.read("job/a.txt").lines().count(), 30);
    assert_eq!(sandbox.summary_key("job/run", "adjudication")["max_opening_score"], 100);
}

#[test]
fn neither_packing_nor_concurrency_changes_the_content() {
    let sandbox = Sandbox::new();
    for (name, concurrency) in [("a.txt", 1), ("a.txt.gz", 3), ("a.txt.ZST", 5)] {
        sandbox.summary(&data_by_mock(
            "delays=20,0",
            &format!("--positions 600 --out {name} --concurrency {concurrency}"),
        ));
    }
    let (gzip, zstd) = (sandbox.bytes("a.txt.gz"), sandbox.bytes("a.txt.ZST"));
    let unpacked = |reader: &mut dyn Read| io::read_to_string(reader).unwrap();
    assert!(unpacked(&mut flate2::read::MultiGzDecoder::new(&*gzip)) == sandbox.read("a.txt"));
    assert!(unpacked(&mut zstd::Decoder::new(&*zstd).unwrap()) == sandbox.read("a.txt"));
}
