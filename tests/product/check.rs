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

/// The suggested configuration, and the names of its parameters.
fn suggested(report: &Value) -> (toml::Table, Vec<String>) {
    let config: toml::Table = report["config"].as_str().unwrap().parse().unwrap();
    let names = config["param"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect();
    (config, names)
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
    for words in ["two processes differ", "even with a pause", "position fen ", "one: `bestmove ", "other: `bestmove "]
    {
        assert_warns(&report, "determinism", words);
    }
    let results: Vec<_> =
        finding(&report, "determinism").1.lines().filter_map(|it| it.split_once(", score ")).collect();
    assert!(results.len() == 2 && results[0].1 != results[1].1, "{results:?}");
    assert_eq!(effect(&report, "Inert"), "unknown");
    let (config, parameters) = suggested(&report);
    assert!(config.contains_key("tc") && !config.contains_key("nodes"), "{config}");
    assert_eq!(parameters, ["P", "Inert"]);
}

#[test]
fn an_engine_that_is_still_busy_after_its_move_is_tried_with_a_pause() {
    let report = Sandbox::new().summary(&format!("check {} --depth 1 --time 10m", mock("busy", "busy=90")));
    assert_warns(&report, "determinism", "unless each game follows a pause of 100 ms");
    assert_warns(&report, "determinism", "position fen ");
    assert_eq!(["P", "Inert"].map(|name| effect(&report, name)), ["changes", "inert"]);
    let (config, parameters) = suggested(&report);
    assert_eq!((config["nodes"].as_integer(), config["engine"][0]["restart"].as_str()), (Some(20_000), Some("on")));
    assert_eq!(parameters, ["P"]);
}

#[test]
fn options_that_were_not_reached_are_not_suggested_under_a_limit_of_nodes() {
    // No machine tries thousands of options in that time, since each takes 20 searches of at least 1 ms.
    let report =
        Sandbox::new().summary(&format!("check {} --depth 1 --time 2s", mock("wide", "weights=2000 delays=1")));
    assert_eq!(effect(&report, "W[31][15]"), "unknown");
    let (config, parameters) = suggested(&report);
    // On a busy machine no option at all is reached, and then the limit is a clock.
    let says_why = report["config"].as_str().unwrap().contains("did not reach; raise its --time");
    assert!(parameters == ["P"] && says_why || !config.contains_key("nodes"), "{config}");
}

#[test]
fn the_suggested_nodes_suffice_for_the_depth_at_which_the_options_acted() {
    let report = Sandbox::new().summary(&format!("check {} --depth 12", mock("deep", "nodes=50000")));
    assert_eq!(suggested(&report).0["nodes"].as_integer(), Some(60_000));
}

#[test]
fn the_log_of_a_check_holds_every_process_under_its_own_number() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("check {} --depth 1 --log uci.log", mock("logged", "log=read")));
    let (log, read) = (sandbox.read("uci.log"), sandbox.read("read"));
    let processes = read.lines().filter(|&line| line == "uci").count();
    assert!(processes > 3 && log.matches("> uci\n").count() == processes, "{processes}");
    assert!((1..=processes).all(|number| log.contains(&format!("table {number} logged < uciok"))));
    assert_eq!(log.matches("< bestmove").count(), read.lines().filter(|line| line.starts_with("go ")).count());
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

#[cfg(target_os = "linux")]
#[test]
fn check_finds_the_known_quirks_of_toga() {
    let Some(_) = installed("toga2") else { return };
    let report = Sandbox::new().summary("check --engine cmd=toga2 option.Hash=4 --depth 1");
    assert_warns(&report, "nodes", "until it was stopped");
    assert_warns(&report, "own-book", "OwnBook");
    assert_eq!(["Material", "King Safety"].map(|name| effect(&report, name)), ["stale", "changes"]);
}

#[cfg(target_os = "linux")]
#[test]
fn check_finds_the_known_quirks_of_ethereal() {
    let Some(_) = installed("ethereal-chess") else { return };
    let report = Sandbox::new().summary("check ethereal-chess --depth 2");
    assert_warns(&report, "nodes", "to depth 1");
    assert_warns(&report, "short-fen", "SIGSEGV");
}

#[cfg(target_os = "linux")]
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
