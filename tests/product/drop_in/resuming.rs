//! Saving a match, and resuming it with `-config`.

use std::fs;

use super::{SHORT, engines};
use crate::harness::{Sandbox, Signal, wait_until};

/// The fifty-move rule ends these openings after three plies or one, so only in game 1 does `a` search twice.
fn book() -> String {
    (1..=4).map(|it| format!("4k3/8/8/p7/P7/8/8/4K3 w - - {} 6{it}\n", if it == 1 { 97 } else { 99 })).collect()
}

#[test]
fn a_resumed_match_plays_exactly_the_missing_games() {
    for folder in ["", "-out run"] {
        let sandbox = Sandbox::new();
        for (name, content) in [("book.epd", book()), ("hold", String::new()), ("games.pgn", String::new())] {
            sandbox.write(name, content);
        }
        let flags =
            "-each nodes=1 -rounds 4 -concurrency 4 -openings file=book.epd -pgnout file=games.pgn append=false";
        let running = sandbox.start(&format!("{} {flags} {folder}", engines("fault=hang at=2 while=hold", "")));
        wait_until("all games but the first are played", || sandbox.tag("Result").len() == 7);
        running.signal(Signal::INT);
        running.wait().exits(1).prints("-config file=config.json\nFinished match\n");

        fs::remove_file(sandbox.path("hold")).unwrap();
        let resumed = sandbox.run("-config file=config.json").exits(0).prints("Games: 8, Wins: 0, Losses: 0, Draws: 8");
        assert_eq!(resumed.prints("[0, 0, 4, 0, 0]").lines("Started"), ["Started game 1 of 8 (a vs b)"]);
        let mut games: Vec<_> = sandbox.openings().into_iter().zip(sandbox.tag("White")).collect();
        games.sort();
        assert_eq!(games, (61..=64).flat_map(|it| [(it, "a".to_owned()), (it, "b".to_owned())]).collect::<Vec<_>>());
        if !folder.is_empty() {
            assert_eq!(sandbox.column("run/games.csv", "game"), ["1", "2", "3", "4", "5", "6", "7", "8"]);
        }
        let extended = sandbox.run("-config file=config.json -rounds 5").exits(0).prints("Games: 10,");
        assert_eq!(extended.endings().len(), 2);
    }
}

#[test]
fn an_extended_match_equals_one_that_was_played_at_once() {
    let (sandbox, line) = (Sandbox::new(), format!("{} {SHORT}", engines("skill=60", "skill=50 seed=1")));
    sandbox.write("book.epd", super::numbered_book());
    let line = format!("{line} -openings file=book.epd order=random -srand 3");
    let whole = sandbox.run(&format!("{line} -rounds 6")).exits(0);
    sandbox.run(&format!("{line} -rounds 3 -config outname=half.json")).exits(0);
    sandbox.run("-config file=half.json -reverse").exits(1).prints("stats=false");
    let rest = sandbox.run("-config file=half.json -rounds 6").exits(0);
    assert_eq!(rest.endings(), whole.endings()[6..]);
    assert_eq!((rest.lines("Games:"), rest.lines("Ptnml")), (whole.lines("Games:"), whole.lines("Ptnml")));
    assert_eq!(sandbox.run("-config file=half.json stats=false -rounds 1").exits(0).endings(), whole.endings()[..2]);
}

#[test]
fn a_config_file_of_another_kind_is_neither_overwritten_nor_resumed() {
    let sandbox = Sandbox::new();
    sandbox.write("config.json", "{\"P\": 1}");
    sandbox.run(&format!("{} {SHORT} -rounds 1", engines("", ""))).exits(0);
    sandbox.run("-config file=config.json").exits(1).prints("not a match that Highlander saved");
    assert_eq!(sandbox.read("config.json"), "{\"P\": 1}");
    assert!(!sandbox.path("results").exists());
}

#[test]
fn a_match_with_a_run_s_folder_keeps_its_plan() {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", super::numbered_book());
    let flags = format!("{} {SHORT} -openings file=book.epd", engines("skill=60", "skill=50 seed=1"));
    sandbox.run(&format!("{flags} -sprt elo0=0 elo1=150 -rounds 2 -out run")).exits(0);
    let stored = ["config.json", "run/journal.jsonl"].map(|file| sandbox.read(file));
    for (change, cause) in [
        ("-sprt elo0=0 elo1=1", "with another -sprt"),
        ("-each nodes=2", "with other time controls"),
        ("-each option.Hash=3", "options or arguments"),
        ("-openings file=book.epd start=4", "with other -openings"),
        ("-maxmoves 5", "with other rules of adjudication"),
        ("-report penta=false", "with another order or pairing"),
    ] {
        let refused = sandbox.run(&format!("-config file=config.json -rounds 40 {change}")).exits(1).prints(cause);
        assert!(refused.lines("Started").is_empty(), "{change}");
    }
    assert_eq!(["config.json", "run/journal.jsonl"].map(|file| sandbox.read(file)), stored);
    sandbox
        .run("-config file=config.json -rounds 3 -concurrency 2")
        .exits(0)
        .prints("Games: 6,")
        .prints("[0.00, 150.00]");
}

#[test]
fn a_match_without_a_folder_is_judged_wholly_by_its_new_bounds() {
    let (sandbox, line) = (Sandbox::new(), format!("{} {SHORT} -srand 1", engines("skill=90", "skill=10 seed=1")));
    sandbox.write("book.epd", super::numbered_book());
    let line = format!("{line} -openings file=book.epd");
    let whole = sandbox.run(&format!("{line} -sprt elo0=0 elo1=1 -rounds 10")).exits(0);
    sandbox.run(&format!("{line} -sprt elo0=0 elo1=150 -rounds 2")).exits(0);
    let resumed =
        sandbox.run("-config file=config.json -rounds 10 -sprt elo0=0 elo1=1").exits(0).prints("inconclusive");
    assert_eq!(resumed.lines("LLR"), whole.lines("LLR"));
}
