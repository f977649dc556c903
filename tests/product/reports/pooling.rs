//! `report` on games that are not alike: those at different limits, and those of tunes.

use serde_json::Value;

use super::{pgn, prints_and_shows, two_mocks};
use crate::harness::{SHORT_GAMES, Sandbox, mock};

/// Returns the limit, the games and the Elo of each part of a summary.
fn results(parts: &Value) -> Vec<[Value; 3]> {
    parts.as_array().unwrap().iter().map(|part| ["limit", "games", "elo"].map(|key| part[key].clone())).collect()
}

/// Writes a pair of games between two players, with these further tags.
fn pair(players: &str, tags: &str) -> String {
    let (first, second) = players.split_once(' ').unwrap();
    let games = pgn(&[&format!("1 {first} {second} e4 1-0"), &format!("1 {second} {first} e4 1/2-1/2")]);
    games.replace("[Round", &format!("{tags}\n[Round"))
}

#[test]
fn runs_at_different_limits_get_a_result_each() {
    let sandbox = Sandbox::new();
    let play =
        |run: &str, flags| sandbox.summary(&format!("match {} --out {run}", two_mocks().replace("--nodes 1", flags)));
    let played = [("a", "--nodes 300 --games 20"), ("b", "--nodes 2000 --games 12"), ("c", "--depth 2 --games 8")];
    let played = Value::from_iter(played.map(|(run, flags)| play(run, flags)));
    sandbox.write("all.pgn", ["a", "b", "c"].map(|run| sandbox.read(&format!("{run}/games.pgn"))).concat());
    for sources in ["a b c", "a/games.pgn b/games.pgn c", "all.pgn"] {
        let summary = sandbox.run(&format!("report {sources} --json")).exits(0).says("different limits").json();
        assert_eq!(results(&summary["limits"]), results(&played), "{sources}");
        let text = prints_and_shows(&sandbox, sources, &["at 300 nodes", "at 2000 nodes", "at depth 2"]);
        assert!(!text.contains("40 games"), "{text}");
    }
    play("d", "--nodes 300 --games 2");
    let alike = sandbox.run("report a d").exits(0).prints("22 games at 300 nodes");
    assert!(!alike.stderr.contains("warning"), "{}", alike.stderr);
}

#[test]
fn the_stages_of_a_test_stay_apart_even_if_its_games_state_no_limit() {
    let sandbox = Sandbox::new();
    let engines = two_mocks().replace("--nodes 1", "--stages nodes=1,nodes=2");
    let stages = results(&sandbox.summary(&format!("sprt {engines} --bounds 0,150 --out run"))["stages"]);
    let games = sandbox.read("run/games.pgn");
    sandbox.write("copy.pgn", &games);
    sandbox.write("run/games.pgn", games.replace("[Limit ", "[Other "));
    for source in ["copy.pgn", "run/games.pgn"] {
        assert_eq!(results(&sandbox.summary(&format!("report {source}"))["limits"]), stages, "{source}");
    }
}

#[test]
fn the_tags_of_other_managers_tell_limits_apart() {
    let sandbox = Sandbox::new();
    let at = |players, control: &str| pair(players, &format!("[TimeControl \"{control}\"]"));
    let odds = pgn(&["1 a b e4 1-0"]).replace("[Round", "[WhiteTimeControl \"5\"]\n[BlackTimeControl \"10\"]\n[Round")
        + &pgn(&["1 b a e4 1-0"]).replace("[Round", "[WhiteTimeControl \"10\"]\n[BlackTimeControl \"5\"]\n[Round");
    for (games, heading, warning) in [
        (at("a b", "10+0.1") + &at("a b", "10.0+0.10"), "4 games at 10+0.1", None),
        (odds.clone(), "2 games at 5 vs 10", None),
        (odds + &at("b a", "10"), "2 games at 5 vs 10", Some("different limits (5; 10)")),
        (at("a b", "10") + &at("c d", "0.5/move"), "2 games at 0.5 s a move", Some("different limits")),
        (at("a b", "-") + &at("a b", "inf"), "4 games\n", Some("no limit is stated for 4 games")),
        ((1..10).map(|it| at("a b", &it.to_string())).collect(), "18 games at mixed limits", Some("pool them all")),
    ] {
        sandbox.write("games.pgn", games);
        let stderr = sandbox.run("report games.pgn --quiet").exits(0).prints(heading).stderr;
        assert!(warning.map_or(stderr.is_empty(), |warning| stderr.contains(warning)), "{heading}: {stderr}");
    }
}

#[test]
fn the_games_of_a_tune_are_no_match() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("match {} --games 4 --out match", two_mocks()));
    sandbox
        .summary(&format!("tune {} {SHORT_GAMES} --param P --games 8 --verify 2 --seed 5 --out tune", mock("a", "")));
    sandbox.summary("connect-four tune --games 2 --seed 5 --out four");
    sandbox.write("tune.pgn", sandbox.read("tune/games.pgn"));
    sandbox.write("both.pgn", sandbox.read("tune.pgn") + &sandbox.read("match/games.pgn"));
    for sources in ["match tune", "four match", "tune/games.pgn match", "both.pgn"] {
        let summary = sandbox.run(&format!("report {sources} --json")).exits(0).says("no match").json();
        assert_eq!((summary["games"].as_u64(), summary["engines"].as_array().unwrap().len()), (Some(4), 2));
    }
    sandbox.run("report tune/games.pgn").exits(2).says("`highlander report tune`");
    sandbox.run("report tune.pgn").exits(2).says("no match");
    sandbox.run("report tune four").exits(2).says("no match");
}
