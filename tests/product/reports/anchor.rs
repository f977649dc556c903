//! `--anchor`.

use serde_json::Value;

use super::two_mocks;
use crate::harness::{SHORT_GAMES, Sandbox, mock};

fn figures(summary: &Value, key: &str) -> Vec<f64> {
    summary["engines"].as_array().unwrap().iter().map(|engine| engine[key].as_f64().unwrap()).collect()
}

#[test]
fn of_two_engines_the_ratings_are_as_far_apart_as_the_elo_says() {
    let sandbox = Sandbox::new();
    let played = sandbox.summary(&format!("match {} --games 40 --anchor old=2500 --out run", two_mocks()));
    let elo = played["elo"].as_f64().unwrap();
    assert_eq!((figures(&played, "rating"), figures(&played, "elo")[0]), (vec![2500.0 + elo, 2500.0], elo));
    assert_eq!(sandbox.column("run/standings.csv", "rating")[1], "2500.0");
    assert!(sandbox.read("run/report.html").contains("<td>old</td><td>2500.00</td>"));
    sandbox.run("report run").exits(0).prints("Rating").prints("2500.00");
    let reported = sandbox.summary("report run --anchor new=-10.5 --out report");
    assert_eq!(figures(&sandbox.json("report/summary.json"), "rating"), figures(&reported, "rating"));
    assert!((figures(&reported, "rating")[1] + 10.5 + elo).abs() < 1e-9, "{reported}");
}

#[test]
fn a_field_is_shifted_as_a_whole_and_an_unlinked_engine_gets_no_rating() {
    let sandbox = Sandbox::new();
    let engines = [("a", "skill=90"), ("b=1", "skill=70"), ("c", "skill=50"), ("broken", "fault=illegal at=2")];
    let engines = engines.map(|(name, arguments)| mock(name, arguments)).join(" ");
    let plain = sandbox.summary(&format!("match {engines} {SHORT_GAMES} --games 6 --seed 1 --out run"));
    assert_eq!(plain["engines"][0].get("rating"), None);
    for source in ["run", "run/games.pgn"] {
        let anchored = sandbox.summary(&format!("report {source} --anchor b=1=3000"));
        let elo = |engine: usize| plain["engines"][engine]["elo"].as_f64().unwrap();
        let error =
            |engine: usize| anchored["engines"][engine]["rating"].as_f64().unwrap() - 3000.0 - elo(engine) + elo(1);
        assert!((0..3).all(|engine| error(engine).abs() < 1e-6), "{anchored}");
        assert_eq!(anchored["engines"][3].get("rating"), Some(&Value::Null));
        sandbox.run(&format!("report {source} --anchor borken=1")).exits(2).says("did you mean `broken`");
    }
    sandbox.run("match ./mock ./mock --anchor other=1").exits(2).says("name one of `mock`, `mock_2`");
    sandbox.run("match ./mock ./mock --anchor mock=nan").exits(2).says("write NAME=ELO");
}
