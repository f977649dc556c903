//! Branches, which are merged and built by real `git` and `make`.

use serde_json::json;

use super::of_patches;
use crate::git_engines::repository::Repository;
use crate::harness::{SHORT_GAMES, Sandbox, Signal, wait_until};

/// Each of the files `a.h` to `d.h` has a term of the engine's skill and of its bench.
const SETTINGS: &str = r#"
#include "a.h"
#include "b.h"
#include "c.h"
#include "d.h"
#ifndef FAULT
#define FAULT "seed=0"
#endif
static char text[20];
#define SKILL (sprintf(text, "skill=%d", 30 + A + B + C + D), text), FAULT
#define BENCH (1000 + A + B + C + D)
"#;

/// Gives a filled repository the branches `a` and `c`, which gain, and `b` and `d`, which lose.
pub fn add_branches(sandbox: &Sandbox) {
    sandbox
        .shell(
            "git checkout -q main && for it in a b c d; do echo \"#define $(echo $it | tr a-d A-D) 0\" > $it.h; done",
        )
        .exits(0);
    sandbox.write("settings.h", SETTINGS);
    sandbox.shell("git add -A && git commit -qm 'Add terms'").exits(0);
    for (name, term) in [("a", 35), ("b", -25), ("c", 36), ("d", -24)] {
        let text = format!("#define {} {term}\n", name.to_uppercase());
        add_branch(sandbox, name, &format!("{name}.h"), &text, &format!("Bench: {}", 1000 + term));
    }
}

fn add_branch(sandbox: &Sandbox, name: &str, file: &str, text: &str, message: &str) {
    sandbox.write(file, text);
    sandbox
        .shell(&format!("git checkout -qb {name} && git commit -qm '{message}' {file} && git checkout -q main"))
        .exits(0);
}

fn repository() -> Option<Repository> {
    Repository::new().inspect(|repository| add_branches(repository))
}

pub fn test_of(branches: &str, flags: &str) -> String {
    let engines: String = branches.split(' ').map(|name| format!("git:{name} ")).collect();
    format!("sprt {engines} git:main {SHORT_GAMES} --bounds 0,100 {flags}")
}

#[test]
fn branches_are_merged_without_a_trace_and_their_union_gets_a_bench() {
    let Some(repository) = repository() else { return };
    // The base moves on, so each branch is merged with it, and its stated bench no longer holds.
    repository.write("settings.h", SETTINGS.replace("1000", "2000"));
    repository.commit("Move on");
    let git_files = || repository.fingerprint(".git");
    let before = git_files();
    let summary = repository.summary(&test_of("a b c d", "--concurrency 1 --out run"));
    assert_eq!(of_patches(&summary, "/sprt/verdict"), json!(["H1", "H0", "H1", "H0"]));
    assert_eq!(summary["patches"][2]["commit"], repository.git("rev-parse c"));
    assert_eq!(summary["engines"][0]["merged"], json!([repository.git("rev-parse a"), repository.git("rev-parse c")]));
    assert_eq!(git_files(), before);
    repository.run("report run --commit").exits(0).prints("Patch | c: ").prints("\nBench: 2071\n");

    let builds = repository.builds();
    repository.summary(&test_of("a b c d", "--concurrency 4 --out again"));
    assert_eq!((repository.read("again/games.csv"), repository.builds()), (repository.read("run/games.csv"), builds));
}

#[test]
fn a_match_measures_branches_in_shared_games_if_it_is_told_how_many() {
    let Some(repository) = repository() else { return };
    let summary = repository.summary(&format!("match git:a git:b git:main --together 2 --games 80 {SHORT_GAMES}"));
    let is_ahead = [0, 1].map(|patch| summary["patches"][patch]["elo"].as_f64().unwrap() > 0.0);
    assert_eq!((of_patches(&summary, "/games"), is_ahead), (json!([80, 80]), [true, false]));
}

#[test]
fn a_branch_that_cannot_play_is_named_and_the_rest_go_on() {
    let Some(repository) = repository() else { return };
    add_branch(&repository, "typo", "b.h", "#define B nonsense\n", "Break the build");
    add_branch(&repository, "miscounted", "b.h", "#define B 1\n", "Bench: 7");
    add_branch(&repository, "dies", "b.h", "#define B 0\n#define FAULT \"fault=exit-at-start\"\n", "Die");
    add_branch(&repository, "crashes", "d.h", "#define D 0\n#define FAULT \"fault=exit\", \"at=3\"\n", "Crash");
    add_branch(&repository, "stale", ".gitignore", "/mock\n", "Ignore less");
    repository.write(".gitignore", "/mock\n/.gitconfig\n/*.log\n/run\n");
    repository.commit("Ignore more");
    repository.git("rebase -q main miscounted && git checkout -q main");
    let summary = repository.summary(&test_of("typo miscounted dies crashes stale a c", ""));
    let reasons = ["nonsense", "says 7", "status 9", "faults follow it", "conflicts with `main` in .gitignore"];
    for (patch, reason) in summary["patches"].as_array().unwrap().iter().zip(reasons) {
        assert!(patch["failure"].as_str().unwrap().contains(reason) && patch["sprt"]["verdict"] == "H0", "{patch}");
    }
    assert_eq!(summary["confirmation"]["patches"], json!(["a", "c"]));
    repository.run(&test_of("a absent", "")).exits(2).says("has no branch, tag or commit `absent`");
}

#[test]
fn branches_that_conflict_are_never_in_one_player() {
    let Some(repository) = repository() else { return };
    add_branch(&repository, "other-a", "a.h", "#define A 50\n", "Change the same line");
    add_branch(&repository, "not-with-a", "b.h", "#if A\n#error at odds\n#endif\n#define B 50\n", "Need the old term");
    repository.git("checkout -q a");
    add_branch(&repository, "on-a", "d.h", "#define D 15\n", "Build on another branch");
    for (branch, cause) in
        [("other-a", "git cannot merge"), ("not-with-a", "does not build"), ("on-a", "share commits")]
    {
        let finished = repository.run(&test_of(&format!("a c {branch}"), &format!("--out {branch}"))).exits(0);
        finished.prints(&format!("`a` and `{branch}` exclude each other")).prints(cause);
        let summary = repository.json(&format!("{branch}/summary.json"));
        assert_eq!(of_patches(&summary, "/state"), json!(["passed", "passed", "passed"]));
        assert_eq!(summary["confirmation"]["patches"], json!(["a", "c"]));
        let players = repository.column(&format!("{branch}/games.csv"), "white");
        assert!(players.iter().filter(|name| name.contains(branch)).all(|name| *name == format!("main+{branch}")));
    }
}

#[test]
fn a_run_that_is_stopped_in_its_builds_and_loses_its_cache_resumes_to_the_same_result() {
    let Some(repository) = repository() else { return };
    let (hold, held) = (repository.path("hold.log"), repository.path("held.log"));
    // While the first file exists, the build of any merge with `d` stands still.
    let waits =
        format!("grep -q 24 d.h && grep -qe 35 -e 36 a.h c.h && [ -e {hold:?} ] && touch {held:?} && sleep 600");
    let command = test_of("a b c d", &format!("--together 3 --patch Inert=1 --build '{waits}; make EXE={{out}}'"));
    repository.summary(&format!("{command} --out whole"));
    repository.shell("touch hold.log; rm -r cache").exits(0);
    let running = repository.start(&format!("{command} --out run"));
    wait_until("it builds after some games", || held.exists() && repository.summary_key("run", "state") == "waiting");
    assert!(repository.journalled_games("run") > 0);
    running.signal(Signal::INT);
    running.wait().exits(130).says("To go on");
    wait_until("its builds have ended", || repository.processes().is_empty());

    repository.shell("rm -r hold.log cache && git branch -qD a b c d").exits(0);
    repository.run("resume run").exits(0);
    for file in ["games.csv", "patches.csv"] {
        assert_eq!(repository.read(&format!("run/{file}")), repository.read(&format!("whole/{file}")));
    }
}

#[test]
fn a_build_that_has_stopped_working_is_no_conflict() {
    let Some(repository) = repository() else { return };
    // The base and the two branches are built, and then nothing more.
    let (log, repaired) = (repository.path("builds.log"), repository.path("repaired.log"));
    repository.write("builds.log", "");
    let build = format!("--build '[ $(wc -l < {log:?}) -lt 3 -o -e {repaired:?} ] && make EXE={{out}}' --out run");
    repository.run(&test_of("a c", &build)).exits(1).says("cannot build `main`");
    repository.write("repaired.log", "");
    assert_eq!(repository.summary("resume run")["confirmation"]["patches"], json!(["a", "c"]));
}

#[test]
fn a_queued_run_has_the_machine_to_itself_for_its_merges() {
    let Some(repository) = repository() else { return };
    let log = repository.path("builds.log");
    let engine = format!("--engine cmd=./mock 'args=delays=5 log={}'", log.display());
    let _low =
        repository.start(&format!("match {engine} ./mock --nodes 1 --max-moves 2 --games 999998 --queue --out low"));
    wait_until("the other run plays", || repository.journalled_games("low") > 0);
    let summary = repository.summary(&test_of("a b c d", "--queue --priority 1"));
    assert_eq!(summary["confirmation"]["patches"], json!(["a", "c"]));
    // Both the builds and the other run's engine write to this file. The base and the branches come first.
    let log = repository.read("builds.log");
    let from_first_merge = log.match_indices("engine-").nth(5).unwrap().0;
    assert!(!log[from_first_merge..log.rfind("engine-").unwrap()].contains("go nodes"));
}
