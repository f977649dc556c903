//! The games in viriformat, as the `viriformat` crate reads them.

use std::collections::HashSet;

use shakmaty::{Chess, Position};
use viriformat::dataformat::{Game, WDL};

use super::data_by_mock;
use super::text::positions;
use crate::harness::Sandbox;

fn viri_games(mut bytes: &[u8]) -> Vec<Game> {
    std::iter::from_fn(|| (!bytes.is_empty()).then(|| Game::deserialise_from(&mut bytes, Vec::new()).unwrap()))
        .collect()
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
