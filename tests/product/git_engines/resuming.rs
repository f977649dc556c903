//! `resume` plays what the run recorded, whatever has become of the branch and the cache.

use serde_json::{Value, json};

use super::repository::Repository;
use crate::harness::{SHORT_GAMES, Sandbox};

fn benches(summary: &Value) -> [&Value; 2] {
    [0, 1].map(|engine| &summary["engines"][engine]["bench"])
}

#[cfg(target_os = "linux")]
#[test]
fn the_recorded_commit_is_built_again_though_its_branch_has_moved_on() {
    let Some(repository) = Repository::new() else { return };
    // No two of these builds have the same bytes.
    let arguments = "git:patch git:main --seed 1 --build 'make EXE={out} && date +%N >> {out}'";
    let first = repository.play(&format!("{arguments} --out run")).exits(0).json();
    repository.run(&format!("match {arguments} {SHORT_GAMES} --games 20 --out whole")).exits(0);
    repository.git("checkout -q main && git branch -qD patch");
    assert_eq!((&repository.summary("resume run --games 4")["warnings"], repository.builds()), (&json!([]), 2));

    repository.shell("rm -rf cache").exits(0);
    let resumed = repository.run("resume run --games 20 --json").exits(0).says("`patch` was built again").json();
    assert_eq!((&resumed["engines"][0]["commit"], repository.builds()), (&first["engines"][0]["commit"], 4));
    assert_ne!(resumed["engines"][0]["sha256"], first["engines"][0]["sha256"]);
    assert_eq!(repository.read("run/games.csv"), repository.read("whole/games.csv"));

    let clone = Sandbox::new();
    let prune = "rm -rf cache; git reflog expire --expire=now --all; git gc -q --prune=now";
    repository.shell(&format!("cp -r .git {}; {prune}", clone.path("").display())).exits(0);
    repository.run("resume run --games 22").exits(2).says("no longer has its commit");
    repository.run("resume run").exits(0);
    repository.run(&format!("resume run --games 22 --repo {}", clone.path("").display())).exits(0);
}

#[test]
fn a_new_build_must_have_the_recorded_net_and_bench() {
    let Some(repository) = Repository::new() else { return };
    let outside = repository.path("outside.net");
    repository.set_bench(&format!("#include \"own.net\"\n#include {outside:?}"), "OWN + OUTSIDE");
    repository.commit("Use two nets");
    repository.write("own.net", "#define OWN 10\n");
    repository.write("outside.net", "#define OUTSIDE 1\n");
    repository.play("git:patch git:main --build-with own.net --out run").exits(0);
    repository.write("own.net", "#define OWN 20\n");
    assert_eq!(benches(&repository.summary("resume run --games 4")), [11, 1000]);

    repository.shell("rm -rf cache; echo '#define OUTSIDE 2' > outside.net").exits(0);
    repository.run("resume run --games 6").exits(2).says("own.net has changed");
    repository.write("own.net", "#define OWN 10\n");
    repository.run("resume run --games 6").exits(2).says("counts 12 nodes, but the run's record says 11");
    repository.run("resume run --games 6 --force").exits(0);
}

#[test]
fn a_run_keeps_the_program_of_uncommitted_changes() {
    let Some(repository) = Repository::new() else { return };
    repository.set_bench("", "3");
    let first = repository.play("git:. git:main --out run").exits(0).json();
    repository.shell("git checkout -q . && rm -rf cache && mv run moved").exits(0);
    let resumed = repository.summary("resume moved --games 4");
    assert_eq!((&resumed["engines"][0]["sha256"], &resumed["games"]), (&first["engines"][0]["sha256"], &json!(4)));
    assert_eq!(repository.builds(), 3, "only the base is built again");
}

#[test]
fn a_tune_of_a_commit_is_tested_and_continued_with_that_commit_and_its_recipe() {
    let Some(repository) = Repository::new() else { return };
    repository.write("settings.h", "#define SKILL \"best-p=40\"\n#define BENCH 5\n");
    repository.commit("Tune it\n\nBench: 6");
    let flags = format!("--build 'cc engine.c -o {{out}}' --bench off --param P=-60 --games 200 {SHORT_GAMES}");
    let commit =
        &repository.summary(&format!("tune git:patch {flags} --out run"))["verification"]["engines"][0]["commit"];
    repository.git("checkout -q main");
    let test = repository
        .shell("cd / && $highlander match $OLDPWD/run --games 2 --nodes 1 --out $OLDPWD/test --json")
        .exits(0)
        .json();
    assert_eq!([&test["engines"][0]["commit"], &test["engines"][1]["commit"]], [commit; 2]);
    let next = repository.summary("tune git:main --from run --games 20");
    let engine = &next["verification"]["engines"][0];
    assert!(
        commit.is_string() && engine["commit"] != *commit && engine["build"] == test["engines"][0]["build"],
        "{next}"
    );
}
