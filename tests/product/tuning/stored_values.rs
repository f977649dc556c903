//! A tune's values in other commands: `minimal`, `values=`, and `sprt RUN`.

use serde_json::{Value, json};

use super::tune;
use crate::harness::{HIGHLANDER, Running, SHORT_GAMES, Sandbox, mock};

/// Only `P` changes the mock's strength, so the minimal values leave the others.
pub const ROUGH: &str = "--param P=-70 --param Real=0.5:0:1 --param Inert --freeze off --games 400 --verify 40";

fn sent(sandbox: &Sandbox, option: &str) -> Vec<String> {
    let (log, prefix) = (sandbox.read("uci.log"), format!("setoption name {option} value "));
    let mut values: Vec<_> = log.lines().filter_map(|line| Some(line.split_once(&prefix)?.1.to_owned())).collect();
    values.sort();
    values.dedup();
    values
}

#[test]
fn the_minimal_values_are_written_and_can_be_the_result() {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary(&tune("best-p=20", ROUGH));
    let minimal = json!({"P": summary["best"]["P"], "Real": 0.5, "Inert": 5});
    assert!(summary["minimal"] == minimal && summary["best"] != minimal, "{summary}");
    let again = sandbox.summary(&format!("tune ./mock --params run/minimal.toml --games 2 --freeze off {SHORT_GAMES}"));
    assert_eq!(again["start"], minimal);

    let sandbox = Sandbox::new();
    let summary = sandbox.summary(&tune("best-p=20", &format!("{ROUGH} --minimal")));
    assert_eq!([&summary["best"], &summary["minimal"], &summary["verdict"]], [&minimal, &minimal, &json!("gain")]);
}

#[test]
fn other_methods_have_no_minimal_values() {
    let sandbox = Sandbox::new();
    sandbox.run(&tune("", "--param P --method spsa --minimal")).exits(2).says("--minimal needs the default --method");
    assert_eq!(sandbox.summary(&tune("", "--param P --method spsa --games 8"))["minimal"], Value::Null);
    assert!(!sandbox.path("run/minimal.toml").exists());
    sandbox.run("sprt run --minimal").exits(2).says("only the default method has minimal values");
    sandbox.run("sprt ./mock ./mock --minimal").exits(2).says("--minimal is for the run of a tune");
}

#[test]
fn a_run_plays_its_result_against_its_start_under_its_conditions() {
    let sandbox = Sandbox::new();
    let tuned = sandbox.summary(&tune("best-p=20", &format!("{ROUGH} --option Hash=2 --verify-option Hash=4")));
    let test = sandbox.summary("sprt run --nodes 7 --bounds 0:50 --minimal --log uci.log");
    assert_eq!([&test["engines"][0]["name"], &test["engines"][1]["name"]], ["minimal", "start"]);
    assert_eq!((&test["limit"], &test["adjudication"]), (&json!("7 nodes"), &tuned["adjudication"]), "{test}");
    let mut expected = ["-70".to_owned(), tuned["best"]["P"].to_string()];
    expected.sort();
    assert_eq!(
        [sent(&sandbox, "P"), sent(&sandbox, "Real"), sent(&sandbox, "Hash")],
        [&expected[..], &["0.5".into()], &["4".into()]]
    );

    let played = sandbox.summary("match run --games 2 --depth 1 --no-resign --option Hash=8 --log uci.log");
    assert!(played["adjudication"] != tuned["adjudication"] && sent(&sandbox, "Hash").contains(&"8".to_owned()));
    assert!(sent(&sandbox, "Real").contains(&tuned["best"]["Real"].to_string()));
    sandbox.run("match run ./mock").exits(2).says("values=run");
}

#[test]
fn only_the_run_of_a_tune_that_changed_something_can_be_played() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("match ./mock ./mock --games 2 {SHORT_GAMES} --out played"));
    sandbox.run("sprt played").exits(2).says("is the run of a `match`");
    std::fs::create_dir(sandbox.path("bin")).unwrap();
    sandbox.copy_mock("bin/played");
    let mut by_name = sandbox.command(HIGHLANDER, &format!("match played played --games 2 {SHORT_GAMES}"));
    Running::of(by_name.env("PATH", sandbox.path("bin"))).wait().exits(0);
    sandbox.summary(&tune("", "--param Inert --games 2"));
    sandbox.run("sprt run").exits(2).says("changed no value");
}

#[test]
fn an_engine_takes_its_values_from_a_file_or_a_run() {
    let sandbox = Sandbox::new();
    let tuned = sandbox.summary(&tune("best-p=20", ROUGH));
    sandbox.write("configs/result.csv", "Flag, 1\nP, 12.6\nReal, 0.25\nInert, 3\n");
    sandbox.write(
        "configs/match.toml",
        "[[engine]]\ncmd = '../mock'\nvalues = 'result.csv'\noptions = { Inert = 9 }\n\n\
                                         [[engine]]\ncmd = '../mock'\nvalues = '../run'\n",
    );
    sandbox.summary(&format!("match --config configs/match.toml --games 2 {SHORT_GAMES} --log uci.log"));
    let has = |option, value: &str| sent(&sandbox, option).contains(&value.to_owned());
    assert!(has("P", "13") && has("P", &tuned["best"]["P"].to_string()) && has("Flag", "true") && has("Real", "0.25"));
    assert!(has("Inert", "9") && !has("Inert", "3"));

    let with = |content: &str| {
        sandbox.write("values.toml", content);
        sandbox.run(&format!("match {} values=values.toml ./mock", mock("engine", ""))).exits(2)
    };
    with("param = ['P']").says("has no value for `P`");
    with("param = ['Inerd=1']").says("did you mean `Inert`?");
    with("param = ['P=101']").says("out of range");
}

#[test]
fn values_reach_an_engine_that_waits_for_its_last_option() {
    let sandbox = Sandbox::new();
    sandbox.write("values.toml", "param = ['P=-80']");
    let engine = |name| mock(name, "best-p=20 apply-on=Real");
    let summary =
        sandbox.summary(&format!("match {} {} values=values.toml --games 40 {SHORT_GAMES}", engine("a"), engine("b")));
    assert!(
        summary["elo"].as_f64().is_none_or(|elo| elo > 100.0) && summary["engines"][0]["wins"].as_u64() > Some(20),
        "{summary}"
    );
}
