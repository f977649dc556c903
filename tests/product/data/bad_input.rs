//! What `data` refuses before play, and the runs that could never end.

use super::data_by_mock;
use crate::harness::Sandbox;

#[test]
fn bad_input_is_refused_before_play_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.txt", "my own data");
    sandbox.write_book("book.epd", 5);
    for (command, complaint) in [
        (data_by_mock("infos=0", "--out a.txt"), "reports no score"),
        (data_by_mock("", "--out mine.txt"), "exists already"),
        (data_by_mock("", "--out nowhere/a.txt"), "does not exist"),
        (data_by_mock("", "--out a.zip"), "end its name in .zst or .gz"),
        (data_by_mock("", "--out a --folder a"), "have the same name"),
        (data_by_mock("", "--out a --log a"), "have the same name"),
        (data_by_mock("", "--out summary.json --folder ."), "one of the run's own files"),
        (data_by_mock("", "--out a.txt --plies 1"), "420 games are too few for 1000000 positions"),
        (data_by_mock("", "--out a.txt --plies 0 --book book.epd"), "5 games are too few"),
        (data_by_mock("no-chess960", "--out a.txt --chess960"), "UCI_Chess960"),
        (data_by_mock("", "--out a.txt --positions 0"), "--positions"),
        (data_by_mock("", ""), "name a new file for the data"),
        ("data ./mock ./mock --out a.txt".to_owned(), "one engine plays itself"),
    ] {
        sandbox.run(&command).exits(2).says(complaint);
    }
    assert_eq!(sandbox.files_under("").len(), 3, "the mock and the two files from above");
    assert_eq!(sandbox.read("mine.txt"), "my own data");
}

#[test]
fn a_run_that_can_get_no_more_positions_fails_and_keeps_what_it_has() {
    let sandbox = Sandbox::new();
    let all_lopsided = data_by_mock("score=cp:900", "--out a.txt");
    sandbox.run(&all_lopsided).exits(1).says("1000 games in a row gave no position");

    sandbox.write_book("book.epd", 5);
    let finished = sandbox.run(&data_by_mock("", "--out b.txt --plies 0 --book book.epd --positions 900 --json"));
    let summary = finished.exits(1).says("the openings are used up").json();
    assert_eq!(summary["games"], 5);
    assert_eq!(summary["positions"], sandbox.read("b.txt").lines().count());
}

#[test]
fn train_names_a_damaged_game_and_learns_the_rest() {
    let sandbox = Sandbox::new();
    let positions = sandbox.summary(&data_by_mock("", "--positions 1000 --out a.vf"))["positions"].clone();
    let mut bytes = sandbox.bytes("a.vf");
    bytes[32..34].copy_from_slice(&[0xff, 0x0f]);
    sandbox.write("damaged.vf", &bytes[..bytes.len() - 5]);
    let finished = sandbox.run("train damaged.vf --epochs 1 --json").exits(0);
    let finished =
        finished.says("skipped 2 faulty").says("damaged.vf, game 1: h8h8 is not legal").says("it has no end");
    let lost = positions.as_u64().unwrap() - finished.json()["positions"].as_u64().unwrap();
    assert!((2..=80).contains(&lost), "{lost}");
}
