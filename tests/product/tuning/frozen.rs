//! Parameters that cannot act are frozen, and no others.

use serde_json::{Value, json};

use super::tune;
use crate::harness::{Sandbox, mock};

const PARAMETERS: &str = "--param P --param Inert --param Flag --games 60";

fn frozen(summary: &Value) -> Vec<&str> {
    let parameters = summary["parameters"].as_array().unwrap().iter();
    parameters.filter(|it| it["frozen"].as_bool().unwrap()).map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_parameter_without_effect_is_named_and_keeps_its_start_in_every_game() {
    for method in ["highlander", "spsa", "classic"] {
        let sandbox = Sandbox::new();
        let flags = format!("{PARAMETERS} --method {method} --log uci.log --json");
        let finished = sandbox.run(&tune("best-p=60", &flags)).exits(0).says("`Inert` changed nothing at 1 nodes");
        let summary = finished.says("it is frozen").json();
        assert_eq!((frozen(&summary), &summary["best"]["Inert"]), (vec!["Inert"], &json!(5)), "{method}");
        let log = sandbox.read("uci.log");
        assert_eq!(log.matches("name Inert value").count(), log.matches("name Inert value 5\n").count(), "{method}");
        assert!(log.matches("name P value").count() > log.matches("name P value 0\n").count(), "{method}");
        assert_eq!(frozen(&sandbox.summary("report run")), ["Inert"]);
    }
}

#[test]
fn a_parameter_that_acts_only_in_a_rare_ending_or_beside_another_is_tuned() {
    for arguments in ["inert-acts=in-kbnk", "inert-acts=with-flag", "noisy drifting"] {
        assert_eq!(frozen(&Sandbox::new().summary(&tune(arguments, PARAMETERS))), [""; 0], "{arguments}");
    }
}

#[test]
fn an_engine_that_needs_a_restart_or_crashes_at_an_extreme_is_judged_too() {
    for arguments in ["stale", "fault=exit above-p=90"] {
        assert_eq!(frozen(&Sandbox::new().summary(&tune(arguments, PARAMETERS))), ["Inert"], "{arguments}");
    }
}

#[test]
fn nothing_is_frozen_on_a_clock_or_when_the_user_says_so() {
    let sandbox = Sandbox::new();
    let on_clock = format!("tune {} --param Inert --games 2 --movetime 500 --max-moves 2", mock("engine", ""));
    assert_eq!(frozen(&sandbox.summary(&on_clock)), [""; 0]);
    assert_eq!(frozen(&sandbox.summary(&tune("", &format!("{PARAMETERS} --freeze off")))), [""; 0]);
}

#[test]
fn a_tune_of_nothing_but_frozen_parameters_says_so_and_changes_nothing() {
    for method in ["highlander", "classic"] {
        let flags = format!("--param Inert --games 120 --method {method}");
        Sandbox::new().run(&tune("", &flags)).exits(0).says("nothing is left to tune").prints("No change");
    }
}
