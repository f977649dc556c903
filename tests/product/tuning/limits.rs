//! A gain holds at the limits at which it was verified.

use serde_json::{Value, json};

use super::tune;
use crate::harness::{Sandbox, mock};

const GAINS: &str = "--param P=-70 --games 400";

fn limits_and_games(summary: &Value) -> Vec<(&str, u64)> {
    let all = summary["verifications"].as_array().unwrap().iter();
    all.map(|it| (it["limit"].as_str().unwrap(), it["games"].as_u64().unwrap())).collect()
}

#[test]
fn a_tune_by_nodes_names_its_limit_and_the_test_of_longer_games() {
    let sandbox = Sandbox::new();
    let finished = sandbox.run(&tune("best-p=20", &format!("{GAINS} --verify 80"))).exits(0);
    let finished = finished.prints("A verified gain at 1 nodes: ").prints("may not hold in longer games");
    assert!(!finished.prints("\n  highlander sprt run --tc 10+0.1\n").stdout.contains("ready to paste"));
    assert!(sandbox.read("run/report.html").contains("may not hold in longer games"));
    let verified = sandbox.run("resume run --verify-tc 10+0.1").exits(0).prints("A verified gain at 10+0.1: ");
    assert!(!verified.prints("ready to paste").stdout.contains("may not hold"));
}

#[test]
fn each_limit_has_its_own_games_and_line_within_the_budget() {
    let sandbox = Sandbox::new();
    let flags = format!("{GAINS} --verify 60 --verify-tc nodes=2 --verify-tc depth=3 --log uci.log");
    let finished = sandbox.run(&tune("best-p=20", &flags)).exits(0).prints("gain at 2 nodes and at depth 3: ");
    finished.prints("\n  At 2 nodes: ").prints("\n  At depth 3: ");
    let summary = sandbox.summary("report run");
    assert_eq!((limits_and_games(&summary), &summary["games"]), (vec![("2 nodes", 60), ("depth 3", 60)], &json!(400)));
    assert!(summary["earlier_verifications"].is_null());
    assert!(["go nodes 2\n", "go depth 3\n"].iter().all(|go| sandbox.read("uci.log").contains(go)));
    sandbox.run("report run --commit").exits(0).prints("Conf  | 2 nodes").prints("Conf  | depth 3");

    let again = "resume run --verify-tc nodes=4 --verify-tc nodes=5 --verify-tc nodes=6";
    let summary = sandbox.summary(again);
    assert_eq!(limits_and_games(&summary), [("4 nodes", 60), ("5 nodes", 60), ("6 nodes", 60)]);
    assert_eq!(summary["earlier_verifications"].as_array().unwrap().len(), 2);
    assert_eq!(sandbox.summary(again)["games"], 580);
    let extended = sandbox.summary("resume run --games 800");
    assert_eq!((limits_and_games(&extended), &extended["games"]), (limits_and_games(&summary), &json!(800)));
}

#[test]
fn a_loss_at_one_limit_is_the_verdict_whatever_the_others_show() {
    let sandbox = Sandbox::new();
    let flags = format!("{GAINS} --verify 60 --verify-tc depth=3 --verify-tc nodes=2");
    let finished = sandbox.run(&tune("best-p=20 best-p-by-depth=-90", &flags)).exits(0).prints("A loss at depth 3: ");
    finished.prints(", a loss.\n").prints(", a gain.\n").prints("Keep the start values");
    assert_eq!(sandbox.summary_key("run", "verification")["limit"], "depth 3");
}

#[test]
fn a_budget_of_time_reaches_every_limit() {
    let flags = "--param P --time 2s --verify-tc nodes=2 --verify-tc nodes=3 --verify 4";
    assert_eq!(limits_and_games(&Sandbox::new().summary(&tune("delays=1", flags))), [("2 nodes", 4), ("3 nodes", 4)]);

    let sandbox = Sandbox::new();
    let summary = sandbox.summary(&tune("delays=1", "--param P --time 4s --verify-tc nodes=2 --verify-tc nodes=3"));
    assert_eq!(sandbox.summary("resume run")["games"], summary["games"]);
}

#[test]
fn limits_that_repeat_or_take_the_whole_budget_are_refused() {
    let run = |flags: &str| Sandbox::new().run(&format!("tune {} --param P {flags}", mock("engine", ""))).exits(2);
    run("--verify-tc 1+0.1 --verify-tc 1+0.10").says("twice");
    run("--games 100 --verify 50 --verify-tc 1+0.1 --verify-tc 2+0.1").says("at each of 2 limits leaves none");
}
