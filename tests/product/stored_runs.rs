//! A run that a release stored opens, whole, in every later release. Never regenerate these fixtures: add new ones.
//!
//! Each was stopped part of the way. Beside its journal lies the table that its release had written.

use std::fs;
use std::path::Path;

use crate::harness::Sandbox;

#[test]
fn every_stored_run_resumes_with_all_its_results() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored_runs");
    let formats = fs::read_dir(fixtures).unwrap().map(|format| fs::read_dir(format.unwrap().path()).unwrap());
    let runs: Vec<_> = formats.flatten().map(|run| run.unwrap().path()).collect();
    assert!(runs.len() >= 7);
    for run in runs {
        let sandbox = Sandbox::new();
        for file in ["journal.jsonl", "moves.jsonl"] {
            sandbox.write(&format!("run/{file}"), fs::read(run.join(file)).unwrap());
        }
        // The objectives are scripts for awk, and this machine may have another build of it.
        let resumed = sandbox.run("resume run --force --json");
        assert!(matches!(resumed.code, Some(0 | 3 | 4)), "{}: {}", run.display(), resumed.stderr);
        assert_eq!(resumed.json()["status"], "finished");

        let table = ["games.csv", "evaluations.csv"].into_iter().find(|table| run.join(table).exists()).unwrap();
        sandbox.write("stored.csv", fs::read(run.join(table)).unwrap());
        let (stored, rows) = (sandbox.csv("stored.csv"), sandbox.csv(&format!("run/{table}")));
        assert!(!stored.is_empty() && rows.len() > stored.len(), "{}", run.display());
        for (stored, row) in stored.iter().zip(&rows) {
            assert!(
                stored.iter().all(|(column, value)| row[column] == *value),
                "{}: {stored:?} is now {row:?}",
                run.display()
            );
        }
    }
}
