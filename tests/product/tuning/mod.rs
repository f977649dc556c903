//! `tune`, on a mock whose strength peaks at a known value of its option `P`.

mod apply;
mod continuing;
mod frozen;
mod limits;
mod selection;
mod sent_values;
mod stored_values;

use std::collections::HashSet;

use serde_json::json;

use crate::harness::{SHORT_GAMES, Sandbox, mock};

fn tune(arguments: &str, flags: &str) -> String {
    format!("tune {} {flags} {SHORT_GAMES} --seed 5 --concurrency 2 --out run", mock("engine", arguments))
}

#[test]
fn every_method_climbs_towards_the_peak_within_its_budget() {
    for method in ["highlander", "classic --offspring 4", "spsa"] {
        let sandbox = Sandbox::new();
        sandbox.write("spsa.csv", "P, int, -70, -100, 100, 25, 0.03\n");
        let summary = sandbox.summary(&tune("best-p=20", &format!("--params spsa.csv --games 500 --method {method}")));
        assert!(summary["best"]["P"].as_i64().unwrap() > -50 && summary["start"]["P"] == -70, "{method}: {summary}");
        assert_eq!((&summary["games"], &summary["verification"]["games"]), (&json!(500), &json!(50)), "{method}");
        assert!(summary["verification"]["elo"].as_f64().unwrap() > 0.0, "{method}: {summary}");
        assert!(sandbox.read("run/best.openbench.csv").starts_with(&format!("P, int, {}, ", summary["best"]["P"])));
        assert_eq!(json!(sandbox.csv("run/generations.csv").len()), summary["generations"], "{method}");
    }
}

#[test]
fn the_verification_has_openings_of_its_own_and_the_result_starts_another_tune() {
    let sandbox = Sandbox::new();
    let summary =
        sandbox.summary(&tune("best-p=60", "--param P=-30 --param Flag --param Real=0.5:0:1 --games 120 --verify 20"));
    let rows = sandbox.csv("run/games.csv");
    let openings = |stage: &str| {
        rows.iter().filter(|row| row["stage"] == stage).map(|row| &row["opening"]).collect::<HashSet<_>>()
    };
    assert!(openings("2").len() == 10 && openings("1").is_disjoint(&openings("2")));
    assert!(summary["best"]["Flag"].is_boolean() && summary["best"]["Real"].is_f64(), "{summary}");
    let again = sandbox.summary(&format!("tune ./mock --params run/best.toml --games 2 {SHORT_GAMES}"));
    assert_eq!(again["start"], summary["best"]);
}

#[test]
fn only_an_engine_that_ignores_new_values_is_restarted_for_them() {
    let processes = |arguments: &str| {
        let sandbox = Sandbox::new();
        sandbox.summary(&tune(arguments, "--param P --games 40 --verify 0 --log uci.log"));
        sandbox.read("uci.log").matches("> uci\n").count()
    };
    assert!(processes("") <= 4);
    assert!(processes("stale") >= 20);
}

#[test]
fn the_preflight_warns_of_what_it_finds_and_of_what_it_cannot_check() {
    let run = |arguments: &str| Sandbox::new().run(&tune(arguments, "--param P --param Inert --games 2")).exits(0);
    assert!(!run("").says("`Inert` changed nothing").stderr.contains("`P`"));
    run("noisy").says("could not check").says("not deterministic");
}

#[test]
fn values_that_crash_the_engine_lose_and_are_reported() {
    let summary = Sandbox::new().summary(&tune("fault=exit above-p=20", "--param P=15 --games 200"));
    let faulty = summary["faulty_values"].as_array().unwrap();
    assert!(!faulty.is_empty() && faulty.iter().all(|it| it["values"]["P"].as_i64().unwrap() > 20), "{summary}");
    assert!(summary["best"]["P"].as_i64().unwrap() <= 20 && summary["games"] == 200, "{summary}");
}

#[test]
fn a_tune_stops_only_if_the_start_values_fault_too() {
    let flags = "--param P=0:0:100 --method spsa --games 100 --verify 0 --preflight off";
    let summary = Sandbox::new().summary(&tune("fault=exit above-p=0", flags));
    assert_eq!(
        (&summary["games"], &summary["endings"]["crash"].as_u64().map(|it| it > 60)),
        (&json!(100), &Some(true))
    );
    Sandbox::new().run(&tune("fault=exit", flags)).exits(1).says("the start values fault too");
}

#[test]
fn thousands_of_parameters_reach_an_engine_that_answers_each() {
    let sandbox = Sandbox::new();
    let summary =
        sandbox.summary(&tune("weights=4096 echo log=log", "--param 'W*' --games 2 --verify 0 --preflight off"));
    assert_eq!(summary["best"].as_object().unwrap().len(), 4096);
    assert!(sandbox.read("log").contains("setoption name W[63][63] value "));
}

#[test]
fn a_budget_of_time_ends_the_tune_with_a_verification() {
    let summary = Sandbox::new().summary(&tune("delays=2", "--param P --time 1s --verify 4"));
    assert!(summary["games"].as_u64().unwrap() < 1000 && summary["verification"]["games"] == 4, "{summary}");
}

#[test]
fn with_no_arguments_the_bundled_engine_is_tuned_from_naive_values() {
    let finished = Sandbox::new().run("tune --games 4 --nodes 20 --max-moves 5 --preflight off --json").exits(0);
    assert!(finished.says("deliberately naive").json()["best"]["EvalQueenMg"].is_i64());
}
