//! `check`, and the pre-flight's warnings, on scripted engines and on Debian's.

use serde_json::Value;

use crate::harness::{Sandbox, installed, mock};

fn finding<'a>(report: &'a Value, topic: &str) -> (&'a str, &'a str) {
    let found = report["findings"].as_array().unwrap().iter().find(|finding| finding["topic"] == topic);
    let found = found.unwrap_or_else(|| panic!("no finding on {topic} in {report:#}"));
    (found["grade"].as_str().unwrap(), found["detail"].as_str().unwrap())
}

#[track_caller]
fn assert_warns(report: &Value, topic: &str, words: &str) {
    let (grade, detail) = finding(report, topic);
    assert!(grade == "warning" && detail.contains(words), "{topic}: {grade}: {detail}");
}

fn effect<'a>(report: &'a Value, option: &str) -> &'a Value {
    &report["options"].as_array().unwrap().iter().find(|it| it["name"] == option).unwrap()["effect"]
}

#[test]
fn check_tells_which_options_matter_and_writes_a_configuration_that_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("elsewhere/.keep", "");
    let report = sandbox.summary("check ./mock --out elsewhere/tune.toml");
    assert_eq!(["P", "Flag", "Inert"].map(|name| effect(&report, name)), ["changes", "changes", "inert"]);
    assert!(effect(&report, "Hash").is_null());
    for topic in ["declarations", "determinism", "ucinewgame", "setoption", "quit", "end-of-input", "chess960"] {
        assert_eq!(finding(&report, topic).0, "ok", "{topic}");
    }
    assert_eq!(report["config"], sandbox.read("elsewhere/tune.toml"));
    let tuned = sandbox.summary("tune --config elsewhere/tune.toml --games 4 --max-moves 5 --out run");
    assert_eq!(tuned["best"].as_object().unwrap().keys().collect::<Vec<_>>(), ["P"]);
    sandbox.run("check ./mock --out elsewhere/tune.toml").exits(2).says("exists already");
}

#[test]
fn check_finds_options_that_need_a_restart_and_a_process_that_will_not_end() {
    let sandbox = Sandbox::new();
    let report = sandbox.summary(&format!("check {}", mock("stale", "stale ignore-quit")));
    assert_eq!(effect(&report, "P"), "ignored");
    assert!(report["config"].as_str().unwrap().contains("restart = \"on\""));
    assert_warns(&report, "quit", "does not exit");
    assert_warns(&report, "end-of-input", "does not exit");
    assert_eq!(sandbox.processes().iter().filter(|it| it.contains("ignore-quit")).count(), 0);
}

#[test]
fn check_claims_no_effects_of_a_nondeterministic_engine() {
    let report = Sandbox::new().summary(&format!("check {}", mock("noisy", "noisy")));
    assert_warns(&report, "determinism", "two processes differ");
    assert_eq!(effect(&report, "Inert"), "unknown");
}

#[test]
fn a_value_that_crashes_the_engine_is_named_and_the_check_goes_on() {
    let report = Sandbox::new().summary(&format!("check {}", mock("crashing", "fault=exit above-p=10")));
    assert_eq!(["P", "Flag"].map(|name| effect(&report, name)), ["breaks", "changes"]);
    assert_warns(&report, "effects", "`P`");
}

#[test]
fn an_engine_that_cannot_play_fails_and_one_that_does_not_answer_is_bad_input() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("check {}", mock("a", "fault=none"))).exits(1).prints("`bestmove (none)` is not legal");
    sandbox.run(&format!("check {}", mock("a", "fault=exit"))).exits(1).prints("the mock's last words");
    sandbox.run(&format!("check {}", mock("a", "fault=exit-at-start"))).exits(2).says("status 9");
    sandbox.run("check").exits(2).says("name one engine");
}

#[test]
fn check_finds_the_known_quirks_of_toga() {
    let Some(_) = installed("toga2") else { return };
    let report = Sandbox::new().summary("check --engine cmd=toga2 option.Hash=4 --depth 1");
    assert_warns(&report, "nodes", "until it was stopped");
    assert_warns(&report, "own-book", "OwnBook");
    assert_eq!(["Material", "King Safety"].map(|name| effect(&report, name)), ["stale", "changes"]);
}

#[test]
fn check_finds_the_known_quirks_of_ethereal() {
    let Some(_) = installed("ethereal-chess") else { return };
    let report = Sandbox::new().summary("check ethereal-chess --depth 2");
    assert_warns(&report, "nodes", "to depth 1");
    assert_warns(&report, "short-fen", "SIGSEGV");
}

#[test]
fn the_preflight_warns_of_an_ignored_limit_however_small_and_of_no_other() {
    let Some(_) = installed("ethereal-chess") else { return };
    let sandbox = Sandbox::new();
    let warnings = |limit: &str| {
        sandbox.summary(&format!("match ethereal-chess builtin {limit} --games 2 --max-moves 1"))["warnings"].clone()
    };
    let by_nodes = warnings("--nodes 20");
    assert_eq!(by_nodes.as_array().unwrap().len(), 1, "{by_nodes}");
    assert!(by_nodes[0].as_str().unwrap().contains("`ethereal-chess` seems to ignore its limit"));
    assert_eq!(warnings("--depth 1"), serde_json::json!([]));
}

#[test]
fn the_preflight_warns_of_more_threads_than_cores() {
    let threads = highlander::internal::usable_cores() + 1;
    let command = format!("match ./mock ./mock --option Threads={threads} --nodes 1000 --games 2 --max-moves 1");
    Sandbox::new().run(&command).exits(0).says(&format!("{threads} threads on"));
}
