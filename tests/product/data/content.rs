//! What the file and the folder hold.

use std::collections::HashSet;
use std::io::{self, Read};

use serde_json::json;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Position};
use viriformat::dataformat::{Game, WDL};

use super::data_by_mock;
use crate::harness::Sandbox;

/// Returns each line's position, score and result.
fn positions(text: &str) -> Vec<(Chess, i32, &str)> {
    let parse = |line| {
        let [fen, score, result] = str::split(line, " | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        (fen.parse::<Fen>().unwrap().into_position(CastlingMode::Chess960).unwrap(), score.parse().unwrap(), result)
    };
    text.lines().map(parse).collect()
}

pub fn viri_games(mut bytes: &[u8]) -> Vec<Game> {
    std::iter::from_fn(|| (!bytes.is_empty()).then(|| Game::deserialise_from(&mut bytes, Vec::new()).unwrap()))
        .collect()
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

#[test]
fn viriformat_holds_the_same_games_whole_and_train_learns_the_same_from_both() {
    let sandbox = Sandbox::new();
    let data = |flags: &str| sandbox.summary(&data_by_mock("", &format!("--chess960 {flags}")));
    let summary = data("--positions 1000 --format viri --out games --folder run");
    data(&format!("--positions {} --out a.txt", summary["positions"]));
    let (games, text) = (viri_games(&sandbox.bytes("games")), sandbox.read("a.txt"));
    let mut lines = positions(&text).into_iter().peekable();
    for game in &games {
        game.visit_positions(|board, score| {
            let is_same = |(position, written, _): &(Chess, i32, &str)| {
                *written == score && board.to_string().starts_with(&format!("{} ", position.board()))
            };
            let result = match game.outcome() {
                WDL::Win => "1.0",
                WDL::Draw => "0.5",
                WDL::Loss => "0.0",
            };
            lines.next_if(is_same).into_iter().for_each(|line| assert_eq!(line.2, result));
        });
    }
    assert_eq!(lines.count(), 0, "every line is a position of a game, in the same order");
    assert!(text.lines().any(|line| line.split(' ').nth(2).unwrap().contains(['B', 'C', 'D', 'E', 'F', 'G'])));

    data("--positions 1000 --out a.vf.zst");
    let read = ["games", "a.vf.zst", "run", "a.txt"].map(|data| {
        sandbox.summary(&format!("train {data} --epochs 1 --score-weight 0.5 --out {data}.net"))["positions"].clone()
    });
    assert_eq!(read, [(); 4].map(|()| summary["positions"].clone()));
    assert!(sandbox.bytes("games.net") == sandbox.bytes("a.vf.zst.net"));
}

#[test]
fn no_opening_is_played_twice_and_lopsided_ones_are_dropped() {
    let sandbox = Sandbox::new();
    let flags = "--plies 3 --max-score 50 --positions 900 --out a.vf --preflight off";
    let summary = sandbox.summary(&data_by_mock("", flags).replace("--max-moves 20", "--max-moves 1"));
    let games = viri_games(&sandbox.bytes("a.vf"));
    let fields = |game: &Game| game.initial_position().to_string().split(' ').take(3).collect::<String>();
    assert!(games.len() > 450 && games.iter().map(fields).collect::<HashSet<_>>().len() == games.len());
    assert!(games.iter().all(|game| game.moves[0].1.get() == 0));
    assert!(summary["lopsided"].as_u64() > Some(0) && summary["lopsided"] == summary["endings"]["lopsided"]);
}

#[test]
fn a_game_with_a_fault_gives_evidence_and_no_position() {
    let sandbox = Sandbox::new();
    let command = data_by_mock("fault=illegal at=4", "--resign 1:300 --positions 100 --out a.vf --folder run");
    let summary = sandbox.summary(&command);
    let faults = summary["engines"][0]["faults"].as_u64().unwrap() as usize;
    assert!(faults > 0 && sandbox.files_under("run/faults").len() == 2 * faults);
    // Only a side that is behind resigns, whereas a fault would also lose a level game.
    assert!(viri_games(&sandbox.bytes("a.vf")).iter().all(|game| game.moves.last().unwrap().1.get().abs() >= 300));
    assert_eq!(sandbox.summary("report run --out again"), summary);
    for file in sandbox.files_under("run/faults") {
        assert_eq!(sandbox.read(&file.replace("run/", "again/")), sandbox.read(&file));
    }
}
