//! A run that a release stored opens, whole, in every later release. Never regenerate these fixtures: add new ones.

use std::fs;

use super::transcript::Transcript;
use crate::harness::test_data;

/// Interrupted tunes from before the first release, whose tuner proposed other values than today's would.
const EARLY_TUNES: [&str; 7] =
    ["connect-four", "objective", "objective-noisy", "tune", "tune-classic", "tune-coarse-prior", "tune-spsa"];
/// Interrupted runs of the bundled engine. Their later games change whenever that engine or its book does.
const BUNDLED_ENGINE_RUNS: [&str; 3] = ["drop-in", "match", "sprt"];
/// Runs that were stopped by Ctrl-C, or killed in the middle of a journal line.
const STOPPED_RUNS: [&str; 6] = [
    "interrupted-objective",
    "interrupted-sprt",
    "interrupted-tune",
    "interrupted-tune-spsa",
    "killed-match",
    "killed-tune",
];
/// Finished tunes, each with a higher budget to which it is extended.
const FINISHED_TUNES: [(&str, u32); 7] = [
    ("finished-connect-four", 180),
    ("finished-objective", 80),
    ("finished-objective-noisy", 160),
    ("finished-tune", 240),
    ("finished-tune-classic", 140),
    ("finished-tune-extended", 180),
    ("finished-tune-spsa", 100),
];
/// Half-played matches of the drop-in. The second also has a run's folder.
const SAVED_MATCHES: [&str; 2] = ["saved-match", "saved-match-with-run"];

/// The other runs play shell scripts, which they reach through `/proc`.
fn can_play_here(name: &&str) -> bool {
    cfg!(target_os = "linux") || BUNDLED_ENGINE_RUNS.contains(name) || name.ends_with("connect-four")
}

/// Unpacks a fixture into a sandbox: its journal to the folder `run`, and its other files beside that.
fn restore(name: &str) -> Transcript {
    let transcript = Transcript::new();
    transcript.sandbox.unpack_stored_run(&format!("1/{name}"));
    transcript
}

fn report_on(name: &str) -> Transcript {
    let mut transcript = restore(name);
    transcript.mask_times(false).run("highlander report run").files("run").mask_times(true);
    transcript
}

/// Resumes a run as it was stored, without a `report` having repaired its files first.
fn resume(name: &str, flags: &str) -> Transcript {
    let mut transcript = restore(name);
    transcript.run(format!("highlander resume run {flags}").trim_end()).files("run");
    transcript
}

#[test]
fn every_fixture_is_tested() {
    let mut stored: Vec<_> =
        fs::read_dir(test_data("stored_runs/1")).unwrap().map(|it| it.unwrap().file_name()).collect();
    let finished = FINISHED_TUNES.map(|(name, _)| name);
    let mut tested = [&EARLY_TUNES[..], &BUNDLED_ENGINE_RUNS, &STOPPED_RUNS, &finished, &SAVED_MATCHES].concat();
    stored.sort();
    tested.sort();
    assert_eq!(stored, tested);
}

#[test]
fn an_unfinished_run_gives_the_same_report() {
    for name in [&EARLY_TUNES[..], &BUNDLED_ENGINE_RUNS, &STOPPED_RUNS].concat() {
        report_on(name).check(&format!("stored-{name}"));
    }
}

#[test]
fn a_finished_tune_gives_the_same_report_and_resuming_it_changes_nothing() {
    for (name, _) in FINISHED_TUNES {
        let mut transcript = report_on(name);
        transcript.mask_times(false).run("highlander resume run").files("run").check(&format!("stored-{name}"));
    }
}

#[test]
fn a_stopped_run_resumes_to_the_same_result() {
    for name in [&BUNDLED_ENGINE_RUNS[..], &STOPPED_RUNS].concat().into_iter().filter(can_play_here) {
        resume(name, "").check(&format!("resumed-{name}"));
    }
}

#[test]
fn a_finished_tune_is_extended_to_the_same_result() {
    for (name, games) in FINISHED_TUNES.into_iter().filter(|(name, _)| can_play_here(name)) {
        resume(name, &format!("--games {games}")).check(&format!("resumed-{name}"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_journal_gets_the_newest_format_only_when_its_run_plays_on() {
    for (name, command, format) in [
        ("killed-tune", "report run", 1),
        ("finished-tune", "resume run", 1),
        ("killed-match", "resume run", 2),
        ("killed-tune", "resume run", 2),
    ] {
        let sandbox = restore(name).sandbox;
        sandbox.run(command).exits(0);
        let (summary, journal) = (sandbox.json("run/summary.json"), sandbox.read("run/journal.jsonl"));
        assert!(journal.contains(&format!(r#"{{"format":{format},"#)), "{command} on {name}");
        assert_eq!(sandbox.summary("report run"), summary);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_saved_match_of_the_drop_in_resumes_to_the_same_result() {
    for name in SAVED_MATCHES {
        let mut transcript = restore(name);
        transcript.run("fastchess -config file=config.json").files("games.pgn");
        transcript.run("fastchess -config file=config.json -rounds 7");
        if transcript.sandbox.path("run").exists() {
            transcript.files("run");
        }
        transcript.check(&format!("resumed-{name}"));
    }
}

/// Beside each of these journals lies the table of results that was written with it.
#[test]
fn an_early_run_resumes_with_all_its_results_and_generations() {
    for name in [&EARLY_TUNES[..], &BUNDLED_ENGINE_RUNS].concat().into_iter().filter(can_play_here) {
        let (before, after) = (restore(name).sandbox, restore(name).sandbox);
        // The objectives are scripts for awk, and this machine may have another build of it.
        let resumed = after.run("resume run --force --json");
        assert!(matches!(resumed.code, Some(0 | 3 | 4)), "{name}: {}", resumed.stderr);
        assert_eq!(resumed.json()["status"], "finished", "{name}");

        let table = ["games.csv", "evaluations.csv"].into_iter().find(|table| before.path(table).exists()).unwrap();
        let (stored, rows) = (before.csv(table), after.csv(&format!("run/{table}")));
        assert!(!stored.is_empty() && rows.len() > stored.len(), "{name}");
        for (stored, row) in stored.iter().zip(&rows) {
            assert!(stored.iter().all(|(column, value)| row[column] == *value), "{name}: {stored:?} is now {row:?}");
        }
        if EARLY_TUNES.contains(&name) {
            before.run("report run").exits(0);
            let [earlier, later] = [before, after].map(|sandbox| sandbox.read("run/generations.csv"));
            assert!(later.starts_with(&earlier), "{name}: the generations were\n{earlier}and are now\n{later}");
        }
    }
}
