//! `connect-four tune` and `connect-four play`.

use std::fs::File;

use crate::harness::{Finished, HIGHLANDER, Running, Sandbox};

fn play(sandbox: &Sandbox, flags: &str, moves: &str) -> Finished {
    sandbox.write("moves", moves);
    let mut command = sandbox.command(HIGHLANDER, &format!("connect-four play --seed 1 {flags}"));
    Running::of(command.stdin(File::open(sandbox.path("moves")).unwrap())).wait()
}

#[test]
fn the_tuned_player_beats_its_start_and_is_measured_against_the_textbook_weights() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "games = 4000\nconcurrency = 2");
    let summary = sandbox.summary("connect-four tune --config a.toml --seed 1 --out run");
    assert!(summary["start"].as_object().unwrap().values().all(|weight| weight == 0));
    let (verification, reference) = (&summary["verification"], &summary["reference"]);
    assert_eq!([&summary["games"], &verification["games"], &reference["games"]], [4000, 200, 200]);
    assert!(verification["engines"][0]["wins"].as_u64().unwrap() >= 160, "{verification}");
    assert_eq!(reference["engines"][1]["name"], "textbook");
    assert!(sandbox.read("run/report.html").contains("Against the textbook values"));
    sandbox.run("resume run").exits(0).prints("Against the textbook values");

    let openings: std::collections::HashSet<_> = sandbox.column("run/games.csv", "opening").into_iter().collect();
    assert!(openings.len() > 1000);
}

#[test]
fn a_person_moves_first_and_is_told_of_bad_moves() {
    let sandbox = Sandbox::new();
    let moves = format!("0\nleft\n{}", "1\n1\n1\n1\n1\n1\n7\n7\n7\n7\n2\n6\n".repeat(9));
    play(&sandbox, "", &moves).exits(0).prints("not a column").prints("Column 1 is full").prints("Yellow wins");
    play(&sandbox, "", "4\n").exits(0).prints("the textbook").prints("Yellow plays").prints("You left the game");
    play(&sandbox, "absent", "").exits(2).says("absent");
}

#[test]
fn play_takes_the_latest_tune() {
    let sandbox = Sandbox::new();
    let best = &sandbox.summary("connect-four tune --games 200 --seed 1")["best"];
    let weights = ["OpenThree", "OpenTwo", "CentreDisc"].map(|name| best[name].as_f64().unwrap());
    play(&sandbox, "", "q\n").exits(0).prints(&format!("{weights:?} from results/connect-four-"));
}
