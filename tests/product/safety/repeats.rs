//! Games that only repeat earlier ones are no evidence.

use std::collections::HashSet;

use highlander::internal::BUNDLED;

use crate::harness::{SHORT_GAMES, Sandbox, mock};

fn with_book(openings: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_book("book.epd", openings);
    sandbox
}

/// With enough fresh openings, the first of these engines would pass any test.
fn engines() -> String {
    format!("{} {} {SHORT_GAMES} --book book.epd --seed 1", mock("a", "seed=1"), mock("b", "seed=2 skill=50"))
}

#[test]
fn a_test_of_deterministic_engines_ends_undecided_when_its_book_is_used_up() {
    let sandbox = with_book(10);
    let once = sandbox.run(&format!("sprt {} --games 20 --json", engines())).exits(4).json();
    let test = sandbox.run(&format!("sprt {} --out run", engines())).exits(4);
    test.says("the book is too short").prints("only repeat").prints("larger book");
    let summary = sandbox.json("run/summary.json");
    assert_eq!([&summary["games"], &summary["repeats"]], [220, 200]);
    assert_eq!((&summary["sprt"], &summary["elo_error"]), (&once["sprt"], &once["elo_error"]));
    assert!(sandbox.read("run/report.html").contains("only repeat"));
    sandbox.run("resume run").exits(4);
    sandbox.run("resume run --games 1000").exits(2).says("larger book");
}

#[test]
fn repeats_narrow_no_interval_of_a_tournament_or_of_its_pgn() {
    let sandbox = with_book(6);
    let errors = |summary: serde_json::Value| [0, 1, 2].map(|it| summary["engines"][it]["elo_error"].as_f64().unwrap());
    let three = format!("match {} {}", engines(), mock("c", "seed=3 skill=80"));
    let once = errors(sandbox.summary(&format!("{three} --games 12")));
    assert_eq!(errors(sandbox.summary(&format!("{three} --games 48 --out run"))), once);
    assert_eq!(errors(sandbox.summary("report run/games.pgn")), once);
}

#[test]
fn a_book_that_holds_an_opening_many_times_gives_it_once() {
    let sandbox = with_book(5);
    sandbox.write("book.epd", sandbox.read("book.epd").repeat(100));
    assert_eq!(
        sandbox.run(&format!("sprt {} --json", engines())).exits(4).json()["pairs_without_repeats"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|it| it.as_u64())
            .sum::<u64>(),
        5
    );
}

#[cfg(unix)]
#[test]
fn a_stray_fault_does_not_make_repeats_count() {
    let sandbox = with_book(10);
    // The fiftieth process of this engine loses its game.
    sandbox.write_script("engine", "echo >> starts\n[ $(wc -l < starts) = 50 ] && exec ./mock fault=exit\nexec ./mock");
    let command = format!("sprt --engine cmd=./engine restart=on {} {SHORT_GAMES}", mock("b", "seed=2 skill=50"));
    let summary = sandbox.run(&format!("{command} --book book.epd --concurrency 1 --json")).exits(4).json();
    assert_eq!(summary["engines"][0]["faults"], 1);
}

#[cfg(unix)]
#[test]
fn the_equal_games_of_engines_that_vary_all_count() {
    let sandbox = with_book(2);
    // Of the three ways in which this engine plays, two are the same.
    sandbox.write_script("engine", "echo >> starts\nexec ./mock skill=70 seed=$(( $(wc -l < starts) / 4 % 3 / 2 ))");
    let command = format!("match --engine cmd=./engine restart=on {} {SHORT_GAMES}", mock("b", "skill=50"));
    let summary = sandbox.summary(&format!("{command} --book book.epd --concurrency 1 --games 60"));
    assert!(summary["duplicates"].as_u64() > Some(40));
    assert_eq!(summary["repeats"], 0);
}

#[test]
fn a_verification_counts_no_repeat() {
    let sandbox = with_book(4);
    let tune = format!("tune {} --param P=-30 {SHORT_GAMES} --book book.epd --seed 1", mock("engine", "best-p=60"));
    let tuned = sandbox.run(&format!("{tune} --games 400 --verify 200 --out run")).exits(0).says("too short");
    assert!(!tuned.stdout.contains("A verified gain"), "{}", tuned.stdout);
    assert_eq!(sandbox.json("run/summary.json")["verification"]["repeats"], 196);
}

#[test]
fn the_drop_in_accepts_no_hypothesis_on_repeats_even_when_it_is_resumed() {
    let sandbox = with_book(10);
    let engines = "-engine cmd=./mock name=a args=seed=1 -engine cmd=./mock name=b 'args=seed=2 skill=50'";
    let flags = "-each nodes=1 -resign movecount=2 score=500 -maxmoves 30 -openings file=book.epd format=epd";
    let test = "-sprt elo0=0 elo1=10 alpha=0.05 beta=0.05 -rounds 100";
    sandbox.run(&format!("{engines} {flags} {test}")).exits(0).prints("Games: 200,").prints("out of openings");
    sandbox.run("-config file=config.json -rounds 5000").exits(0).prints("Games: 220,").prints("out of openings");
}

#[test]
fn the_twin_games_of_self_play_are_duplicates() {
    let summary = Sandbox::new().summary(&format!("match ./mock ./mock {SHORT_GAMES} --games 10"));
    assert_eq!([&summary["duplicates"], &summary["repeats"]], [5, 0]);
}

#[test]
fn the_bundled_book_lasts_for_300_000_games() {
    let sandbox = Sandbox::new();
    let test =
        format!("sprt {} {} {SHORT_GAMES} --bounds 0,0.1 --max-faults 0", mock("a", "fault=exit"), mock("b", ""));
    let warns =
        |games| sandbox.run(&format!("{test} --preflight off --games {games}")).exits(1).stderr.contains("too short");
    assert_eq!([300_000, 300_002].map(warns), [false, true]);

    let second_part = zstd::decode_all(&include_bytes!("../../../openings/default-2.epd.zst")[..]).unwrap();
    let lines = BUNDLED.lines().chain(str::from_utf8(&second_part).unwrap().lines());
    assert_eq!(lines.map(|fen| fen.rsplitn(3, ' ').last()).collect::<HashSet<_>>().len(), 150_000);
}
