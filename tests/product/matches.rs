//! `match`: schedules, and the files that a run leaves.

use serde_json::json;

use crate::harness::{HIGHLANDER, Running, SHORT_GAMES, Sandbox, installed, mock};

fn three_mocks() -> String {
    [mock("a", "seed=1"), mock("b", "seed=2 skill=50"), mock("c", "seed=3 skill=0")].join(" ")
}

#[test]
fn every_pairing_plays_the_same_openings_with_both_colours() {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary(&format!("match {} {SHORT_GAMES} --games 4 --out run", three_mocks()));
    assert_eq!((&summary["status"], &summary["games"]), (&json!("finished"), &json!(12)));
    let rows = sandbox.csv("run/games.csv");
    let schedule: Vec<_> = rows.iter().map(|row| format!("{}{}", row["white"], row["black"])).collect();
    assert_eq!(schedule, ["ab", "ba", "ac", "ca", "bc", "cb"].repeat(2));
    for (index, row) in rows.iter().enumerate() {
        assert_eq!((&row["game"], &row["pair"]), (&(index + 1).to_string(), &(index / 2 + 1).to_string()));
        assert_eq!(row["opening"], rows[index / 6 * 6]["opening"]);
    }
    assert_ne!(rows[0]["opening"], rows[6]["opening"]);
    assert_eq!(sandbox.json("run/summary.json"), summary);
    assert_eq!(sandbox.column("run/standings.csv", "games"), ["8"; 3]);
}

#[test]
fn in_a_gauntlet_only_the_first_engine_meets_everyone() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("match {} {SHORT_GAMES} --games 2 --gauntlet --out run", three_mocks()));
    assert_eq!(sandbox.column("run/games.csv", "white"), ["a", "b", "a", "c"]);
}

#[test]
fn the_games_do_not_depend_on_the_concurrency() {
    let sandbox = Sandbox::new();
    for tables in [1, 5] {
        let flags = format!("--games 10 --seed 7 --concurrency {tables} --out run{tables}");
        sandbox.summary(&format!("match {} {SHORT_GAMES} {flags}", three_mocks()));
    }
    assert_eq!(sandbox.read("run1/games.csv"), sandbox.read("run5/games.csv"));
}

#[test]
fn the_summary_of_two_engines_agrees_with_the_games() {
    let sandbox = Sandbox::new();
    let engines = format!("{} {}", mock("strong", ""), mock("weak", "skill=40"));
    let summary = sandbox.summary(&format!("match {engines} {SHORT_GAMES} --games 40 --seed 1 --out run"));
    let mut pairs = [0; 5];
    for pair in sandbox.column("run/games.csv", "result").chunks(2) {
        let half_points = |result: &str| ["0-1", "1/2-1/2", "1-0"].iter().position(|it| *it == result).unwrap();
        pairs[half_points(&pair[0]) + 2 - half_points(&pair[1])] += 1;
    }
    assert_eq!(summary["pairs"], json!(pairs));
    assert!(summary["elo"].as_f64().unwrap() > 0.0 && summary["los"].as_f64().unwrap() > 0.9, "{summary}");
    assert_eq!(summary["engines"][0]["wins"], summary["engines"][1]["losses"]);
    assert_eq!(summary["engines"][0]["mean_depth"], json!(3.0));
}

#[test]
fn a_book_that_wraps_round_is_warned_of_and_its_repeats_are_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("one.epd", "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -\n");
    let finished = sandbox.run(&format!("match ./mock ./mock {SHORT_GAMES} --book one.epd --games 6 --json"));
    let summary = finished.exits(0).says("wraps round").json();
    assert_eq!([&summary["duplicates"], &summary["repeats"]], [5, 4]);
}

#[cfg(target_os = "linux")]
#[test]
fn debian_engines_play_games_that_another_parser_reads() {
    let names = ["stockfish", "toga2", "glaurung", "ethereal-chess", "fairy-stockfish", "gnuchess", "pgn-extract"];
    let Some(programs) = names.map(installed).into_iter().collect::<Option<Vec<_>>>() else { return };
    let sandbox = Sandbox::new();
    let engines = "stockfish toga2 glaurung ethereal-chess fairy-stockfish --engine cmd=gnuchess args=--uci";
    let summary =
        sandbox.summary(&format!("match {engines} --option Hash=4 --depth 1 --max-moves 12 --games 2 --out run"));
    assert!(
        summary["engines"].as_array().unwrap().iter().all(|it| it["games"] == 10 && it["faults"] == 0),
        "{summary}"
    );
    assert_eq!(sandbox.processes(), [""; 0]);

    let read = Running::of(&mut sandbox.command(&programs[6], "--quiet -s run/games.pgn")).wait().exits(0);
    assert_eq!(read.stderr, "");
    let results: Vec<_> =
        read.stdout.lines().filter_map(|it| it.strip_prefix("[Result \"")?.strip_suffix("\"]")).collect();
    assert_eq!(results, sandbox.column("run/games.csv", "result"));
}

#[test]
fn a_drawn_seed_is_new_and_repeats_its_run() {
    let (sandbox, command) = (Sandbox::new(), format!("match ./mock ./mock {SHORT_GAMES} --games 4"));
    // The harness would add a seed to a line that it splits itself.
    let draw = |out| {
        let mut unseeded = sandbox.command(HIGHLANDER, "");
        Running::of(unseeded.args(command.split(' ')).args(["--out", out, "--json"])).wait().exits(0).json()["seed"]
            .take()
    };
    let seed = draw("first");
    assert_ne!(seed, draw("second"));
    sandbox.summary(&format!("{command} --seed {seed} --out again"));
    assert_eq!(sandbox.read("again/games.csv"), sandbox.read("first/games.csv"));
}

#[cfg(not(target_os = "macos"))]
#[test]
fn affinity_leaves_an_engine_one_cpu() {
    let sandbox = Sandbox::new();
    let engine = mock("a", "name-cpus");
    sandbox.summary(&format!("match {engine} ./mock {SHORT_GAMES} --games 2 --concurrency 1 --affinity --log uci.log"));
    assert!(sandbox.read("uci.log").contains("id name Mock on 1 CPUs"));
}
