//! `tune --from`.

use serde_json::{Value, json};

use super::stored_values::ROUGH;
use super::tune;
use crate::harness::{Sandbox, mock};

fn after_tune() -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    let first = sandbox.summary(&tune("best-p=20", ROUGH));
    (sandbox, first)
}

#[test]
fn a_tune_goes_on_with_the_engine_the_conditions_and_the_result_of_another() {
    let (sandbox, first) = after_tune();
    let next = sandbox.summary("tune --from run --param Flag --freeze off --games 60 --verify 0 --out next");
    assert_eq!((&next["limit"], &next["adjudication"]), (&first["limit"], &first["adjudication"]));
    assert_eq!((&next["start"]["P"], &next["start"]["Flag"]), (&first["best"]["P"], &json!(false)));

    // The new run holds all that it has learned.
    std::fs::remove_dir_all(sandbox.path("run")).unwrap();
    assert!(!sandbox.run("resume next --games 80").exits(0).stderr.contains("would not have chosen"));
    assert!(sandbox.summary("tune --from next --freeze off --games 2")["parameters"].as_array().unwrap().len() == 4);
}

#[test]
fn at_another_limit_the_tune_starts_from_the_engines_own_values() {
    let (sandbox, _) = after_tune();
    let finished = sandbox.run("tune --from run --nodes 2 --games 2 --verify 0 --freeze off --json").exits(0);
    assert_eq!(finished.says("had another limit").json()["start"], json!({"P": 0, "Real": 0.5, "Inert": 5}));
}

#[test]
fn an_engine_that_has_had_the_minimal_values_applied_starts_from_its_own() {
    let (sandbox, first) = after_tune();
    let patched = format!("{} option.P={}", mock("patched", ""), first["best"]["P"]);
    assert_eq!(
        sandbox.summary(&format!("tune {patched} --from run --games 2 --freeze off"))["start"],
        first["minimal"]
    );
}

#[test]
fn a_parameter_that_is_left_out_keeps_its_earlier_result() {
    let (sandbox, first) = after_tune();
    let next = sandbox.summary("tune --from run --exclude P --games 2 --freeze off --log uci.log");
    assert!(next["best"]["P"].is_null());
    assert!(sandbox.read("uci.log").contains(&format!("name P value {}\n", first["best"]["P"])));
    sandbox.write("held.csv", "P, int, 7, 7, 7, 1, 0.002\n");
    assert!(sandbox.summary("tune --from run --params held.csv --games 2 --freeze off")["best"]["P"].is_null());
}

#[test]
fn parameters_that_a_build_has_lost_or_rescaled_are_dropped_or_begin_anew() {
    let sandbox = Sandbox::new();
    let declare = |lines: &str| format!("declare={}", lines.replace(' ', ","));
    let old = declare("Gone type spin default 1 min 0 max 9;Scaled type spin default 5 min 0 max 9");
    sandbox.summary(&tune(&old, "--param P --param Gone --param Scaled --games 8 --freeze off"));
    let new = mock("new", &declare("Scaled type spin default 500 min 100 max 900"));
    let next = sandbox.run(&format!("tune {new} --from run --games 2 --freeze off --json")).exits(0);
    let next = next.says("can no longer tune `Gone`").json();
    assert_eq!((&next["start"]["Scaled"], &next["parameters"][1]["max"]), (&json!(500), &json!(900)));
}

#[test]
fn the_earlier_games_move_the_values_whichever_method_played_them() {
    let sandbox = Sandbox::new();
    sandbox.write("spsa.csv", "P, int, -70, -100, 100, 25, 0\n");
    let first = sandbox.summary(&tune("best-p=20", "--params spsa.csv --method spsa --games 400 --verify 0"));
    let next = sandbox.summary("tune --from run --games 2 --verify 0");
    assert!(first["best"]["P"] == -70 && next["best"]["P"].as_i64() > Some(-55), "{next}");
}

#[test]
fn from_takes_only_a_tune_of_chess() {
    let sandbox = Sandbox::new();
    sandbox.run("tune --from nowhere").exits(2).says("nowhere");
    sandbox.run("connect-four tune --games 4 --out four").exits(0);
    sandbox.run("tune --from four").exits(2).says("tuned no chess engine");
    sandbox.run("tune --objective true --from four").exits(2).says("--from is for chess engines");
}

/// It went on from another, froze a parameter, and verified its minimal values at two limits.
#[test]
fn a_stored_tune_of_the_newest_format_has_its_result() {
    let sandbox = Sandbox::new();
    sandbox.unpack_stored_run("2/tune");
    let (summary, expected) = (sandbox.summary("resume run"), sandbox.json("result.json"));
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(summary.pointer(pointer), Some(value), "{pointer}");
    }
}
