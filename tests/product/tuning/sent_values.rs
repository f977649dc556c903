//! Which `setoption` commands a tune's engine gets, in games and in the pre-flight.

use super::tune;
use crate::harness::{Sandbox, mock};

const LAST: &str = "declare=Last,type,spin,default,3,min,-2147483648,max,2147483647";

/// The settings that the mock logged before each `ucinewgame`, where there were any.
fn batches(sandbox: &Sandbox) -> Vec<Vec<(String, String)>> {
    let setting = |line: &str| {
        let (name, value) = line.strip_prefix("setoption name ")?.split_once(" value ")?;
        Some((name.to_owned(), value.to_owned()))
    };
    let log = sandbox.read("log");
    let batches = log.split("ucinewgame").map(|part| part.lines().filter_map(setting).collect::<Vec<_>>());
    batches.filter(|batch| !batch.is_empty()).collect()
}

/// Tunes at one table, and returns the batches that one of its two processes got.
fn batches_in_games(arguments: &str, flags: &str) -> Vec<Vec<(String, String)>> {
    let sandbox = Sandbox::new();
    let command = tune(arguments, &format!("{flags} --games 40 --verify 0 --log uci.log"));
    let summary = sandbox.summary(&command.replace("--concurrency 2", "--concurrency 1"));
    assert!(!summary["warnings"].to_string().contains("`P`"), "{summary}");
    let log = sandbox.read("uci.log");
    let sent: Vec<_> = log.lines().filter_map(|line| Some(line.split_once("#1 > ")?.1)).collect();
    assert_eq!(sent.iter().filter(|&&line| line == "uci").count(), 1);
    sandbox.write("log", sent.join("\n"));
    batches(&sandbox)
}

fn names(batch: &[(String, String)]) -> Vec<&str> {
    batch.iter().map(|(name, _)| name.as_str()).collect()
}

#[test]
fn if_any_value_changes_all_are_sent_in_the_order_of_declaration() {
    let batches = batches_in_games(&format!("{LAST} apply-on=Last"), "--param Last --param Flag --param P");
    assert!(batches.len() > 5 && batches.iter().all(|batch| names(batch) == ["P", "Flag", "Last"]), "{batches:?}");
    assert!(batches.windows(2).all(|two| two[0] != two[1]), "{batches:?}");
}

#[test]
fn a_last_option_that_is_not_tuned_follows_with_the_value_that_it_has() {
    for (flags, value) in [("", "3"), ("--option Last=7 --option 'Net File=a'", "7")] {
        let batches = batches_in_games(&format!("{LAST} apply-on=Last"), &format!("--param P {flags}"));
        let closing = ("Last".to_owned(), value.to_owned());
        assert!(batches.len() > 5 && batches.iter().all(|batch| batch.last() == Some(&closing)), "{batches:?}");
    }
    // The file may have changed the option, which its default would undo.
    let batches = batches_in_games(LAST, "--param P --option 'Net File=a'");
    assert!(batches.iter().all(|batch| !names(batch).contains(&"Last")), "{batches:?}");
}

#[test]
fn check_sees_the_effects_in_an_engine_that_waits_for_its_last_option() {
    let report = Sandbox::new().summary(&format!("check {}", mock("waiting", &format!("{LAST} apply-on=Last"))));
    let config = report["config"].as_str().unwrap();
    assert!(config.contains("name = \"P\"") && !config.contains("restart"), "{report:#}");
}

#[test]
fn the_preflight_stays_near_the_start_of_a_vast_range() {
    let sandbox = Sandbox::new();
    for start in [3, 0, -20] {
        sandbox.write("log", "");
        let engine = mock("engine", &format!("{LAST} log=log"));
        sandbox.summary(&format!("tune {engine} --param Last={start} --games 2 --nodes 1 --max-moves 1"));
        let distances =
            batches(&sandbox).concat().into_iter().map(|(_, it)| (it.parse::<i64>().unwrap() - start).abs());
        assert!((1..200).contains(&distances.max().unwrap()), "{}", sandbox.read("log"));
    }
}
