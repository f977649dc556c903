//! Extending a tune is no way to ask until the answer is yes.

use std::collections::HashSet;

use serde_json::Value;

use crate::harness::{SHORT_GAMES, Sandbox, mock};

/// A finished tune of 200 games, of which 20 are its verification, and its summary.
fn tuned(flags: &str) -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    sandbox.write_book("book.epd", 150);
    let tune = format!("tune {} --param P=-30 {SHORT_GAMES} --book book.epd --seed 1", mock("engine", "best-p=60"));
    let summary = sandbox.summary(&format!("{tune} --games 200 --out run {flags}"));
    (sandbox, summary)
}

#[test]
fn an_extension_without_room_for_a_verification_changes_nothing() {
    let (sandbox, first) = tuned("");
    assert_eq!(sandbox.run("resume run --games 220 --json").exits(0).says("the result stands").json(), first);
}

#[test]
fn a_new_verification_is_no_smaller_has_fresh_openings_and_follows_the_earlier_one() {
    let (sandbox, first) = tuned("");
    sandbox.run("resume run --games 230 --verify 4").exits(0).says("never shrinks").prints("earlier verification");
    let last = sandbox.summary("resume run --games 290 --verify 40");
    let earlier = &last["earlier_verifications"];
    assert_eq!(
        [&last["games"], &earlier[0]["games"], &earlier[1]["games"], &last["verification"]["games"]],
        [290, 20, 20, 40]
    );
    assert_eq!((&earlier[0]["elo"], &earlier[0]["best"]), (&first["verification"]["elo"], &first["best"]));
    assert!(sandbox.read("run/report.html").contains("earlier verification"));

    let rows = sandbox.csv("run/games.csv");
    let openings = |player: &str| -> HashSet<_> {
        rows.iter().filter(|row| row["white"] == player).map(|row| &row["opening"]).collect()
    };
    assert_eq!(openings("best").len(), 40);
    assert!(openings("best").is_disjoint(&openings("candidate-a")));
}

#[test]
fn a_result_can_be_verified_further_and_at_another_limit() {
    let (sandbox, first) = tuned("--verify 10");
    let longer = sandbox.summary("resume run --verify 30");
    assert_eq!([&longer["games"], &longer["verification"]["games"]], [220, 30]);
    for _ in 0..2 {
        let text = sandbox.run("resume run --verify-tc nodes=7 --log uci.log").exits(0).stdout;
        let verdict = text.lines().next().unwrap();
        assert!(verdict.contains("in 30 games") && verdict.contains("at 7 nodes"), "{text}");
    }
    let last = sandbox.summary("report run --out rebuilt");
    assert_eq!([&last["games"], &last["verification"]["games"]], [250, 30]);
    assert_eq!(last["best"], first["best"]);
    assert_eq!([&last["earlier_verifications"][0]["limit"], &last["verification"]["limit"]], ["1 nodes", "7 nodes"]);
    assert!(sandbox.read("uci.log").contains("go nodes 7") && !sandbox.read("uci.log").contains("go nodes 1"));
    assert!(sandbox.read("run/games.pgn") == sandbox.read("rebuilt/games.pgn"));
}

#[test]
fn the_verifications_of_other_tunes_do_not_shrink_either() {
    let sandbox = Sandbox::new();
    let objective = "tune --objective './mock objective=noise' --param x=1.0 --evaluations 100";
    for (index, tune) in [objective, "connect-four tune --depth 1 --games 100"].into_iter().enumerate() {
        let first = sandbox.summary(&format!("{tune} --out run{index}"));
        assert_eq!(
            sandbox.run(&format!("resume run{index} --games 104 --json")).says("the result stands").json(),
            first
        );
        let second = sandbox.summary(&format!("resume run{index} --games 200"));
        assert_eq!(second["earlier_verifications"].as_array().map(Vec::len), Some(1));
        sandbox.run(&format!("resume run{index} --verify-tc 1+0")).exits(2).says("for chess engines");
    }
}
