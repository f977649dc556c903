//! Finding a commit, choosing how to build it, and failing to.

use regex::Regex;
use serde_json::json;

use super::repository::Repository;
use crate::harness::{HIGHLANDER, Running, SHORT_GAMES, Sandbox, installed};

#[test]
fn a_branch_is_tested_and_the_repository_is_left_as_it_was() {
    let Some(repository) = Repository::new() else { return };
    repository.shell("git branch feature/lmr && echo staged > staged && git add staged && echo x >> engine.c").exits(0);
    let state = "find .git -type f | sort | xargs cksum; GIT_OPTIONAL_LOCKS=0 git status --porcelain; cksum *.c *.h";
    let before = repository.shell(state).stdout;
    let command = format!("sprt git:feature/lmr git:main {SHORT_GAMES} --bounds 0,100 --seed 3 --json");
    // Git sets these variables for a hook or an alias.
    let (git_dir, index) = (repository.path(".git"), repository.path(".git/index"));
    let mut command = repository.command(HIGHLANDER, &command);
    let tested = Running::of(command.env("GIT_DIR", git_dir).env("GIT_INDEX_FILE", index)).wait().exits(0);
    let summary = tested.says("Building feature/lmr: make -j EXE={out}").says("Built main").json();
    assert_eq!([&summary["engines"][0]["name"], &summary["engines"][1]["name"]], ["feature/lmr", "main"]);
    assert_eq!(repository.shell(state).stdout, before);
    assert!(!repository.read("builds.log").contains('/'), "the name of the program must be bare");
}

#[test]
fn builds_run_side_by_side() {
    let Some(repository) = Repository::new() else { return };
    let log = repository.path("builds.log");
    let meet = format!("make EXE={{out}}; for i in $(seq 600); do [ $(wc -l < {log:?}) = 2 ] && exit; sleep 0.1; done");
    repository.play(&format!("git:patch git:main --build '{meet}; exit 1'")).exits(0);
}

#[test]
fn the_makefile_is_found_in_src_and_in_any_letter_case() {
    let Some(repository) = Repository::new() else { return };
    for (folder, makefile) in [("src", "makefile"), ("Src", "MAKEFILE"), ("engine/c", "GNUmakefile")] {
        let moves = format!("mkdir -p {folder}; git mv *.c *.h {folder}; git mv Makefile {folder}/{makefile}");
        repository.shell(&format!("git reset -q --hard main; {moves}; git commit -qm Move")).exits(0);
        let flags = if folder == "engine/c" { "--build-dir engine/c" } else { "" };
        assert_eq!(repository.first_engine(&format!("git:patch ./mock {flags}"))["bench"], 1000, "{folder}");
    }
    repository.refuses("git:patch ./mock").says("no Makefile at its root or in src/").says("--build-dir");
    repository.refuses("git:patch ./mock --build-dir nowhere").says("no folder `nowhere`");
    repository.refuses("git:patch ./mock --build-dir ../..").says("from the repository's root");
}

#[test]
fn a_rust_engine_is_built_by_cargo_with_or_without_its_tuning_feature() {
    let Some(repository) = Repository::new().filter(|_| installed("cargo").is_some()) else { return };
    repository.git("rm -q Makefile engine.c");
    let manifest =
        "[package]\nname = 'rusty'\nversion = '1.0.0'\nedition = '2021'\n[features]\ntuning = []\n[workspace]";
    repository.write("Cargo.toml", manifest);
    repository.write("src/bin/datagen.rs", "fn main() {}");
    let engine = r#"fn main() {
        if std::env::args().len() > 1 { return println!("Nodes searched : {}", 30 + cfg!(feature = "tuning") as u8); }
        std::os::unix::process::CommandExt::exec(&mut std::process::Command::new(MOCK));
    }"#;
    repository.write("src/main.rs", engine.replace("MOCK", &format!("{:?}", repository.path("mock"))));
    repository.commit("Rewrite it in Rust");
    let mut command =
        repository.command(HIGHLANDER, &format!("match git:patch git:main {SHORT_GAMES} --games 2 --json"));
    let played = Running::of(command.env("CARGO_TARGET_DIR", repository.path("shared-target"))).wait().exits(0).json();
    assert_eq!([&played["engines"][0]["bench"], &played["engines"][1]["bench"]], [30, 1000]);
    assert!(!repository.path("shared-target").exists());
    let tuning = repository.first_engine("git:patch ./mock --build 'cargo build --release --features tuning'");
    assert_eq!(tuning["bench"], 31);
}

#[test]
fn check_book_and_tune_take_a_commit_and_the_checked_build_is_the_tuned_one() {
    let Some(repository) = Repository::new() else { return };
    let build = "--build 'make EXE={out} CC=\"cc -DTUNE\"'";
    repository.run(&format!("check git:patch {build} --depth 1 --out configs.log")).exits(0);
    assert!(repository.read("configs.log").contains("cmd = \"git:patch\""));
    let tuned = repository.summary(&format!("tune --config configs.log {SHORT_GAMES} --games 20"));
    assert_eq!(tuned["verification"]["engines"][0]["commit"], json!(repository.git("rev-parse patch")));
    let book = repository.run(&format!("book git:patch {build} --positions 3 --seed 1")).exits(0);
    assert_eq!((book.stdout.lines().count(), repository.builds()), (3, 1));
}

#[test]
fn what_is_no_commit_is_refused_before_any_build() {
    let Some(repository) = Repository::new() else { return };
    repository.refuses("git:main git:pacth").says("no branch, tag or commit `pacth`").says("did you mean `git:patch`");
    for name in ["git:", "git:--all", "git:^main", "git:main..patch", "git:main:Makefile"] {
        repository.refuses(&format!("git:main {name}")).says("has no branch, tag or commit");
    }
    repository.refuses("git:main ./missing").says("does not exist");
    repository.refuses("git:main git:patch --book missing.epd").says("missing.epd");
    repository.git("tag patch main");
    repository.refuses("git:patch git:main").says("both a branch and a tag");
    assert_eq!(repository.builds(), 0);

    let elsewhere = Sandbox::new();
    elsewhere.run("sprt git:patch git:main").exits(2).says("needs a repository").says("--repo");
    let flags = format!("--repo {} {SHORT_GAMES} --games 2", repository.path("").display());
    elsewhere.run(&format!("match git:heads/patch git::/base {flags}")).exits(0);
}

#[test]
fn a_failed_build_shows_its_last_lines_and_its_log() {
    let Some(repository) = Repository::new() else { return };
    repository.set_bench("#error the patch is broken", "1");
    repository.commit("Break it");
    let refused = repository.refuses("git:patch git:main").says("cannot build `patch`").says("the patch is broken");
    let log = &Regex::new("The whole output is in (.*)").unwrap().captures(&refused.stderr).unwrap()[1];
    assert!(repository.read(log).contains("the patch is broken"));
    repository.refuses("git:main ./mock --build 'echo Pick a target'").says("made no file").says("Pick a target");
    repository.refuses("git:main ./mock --build 'touch {out}'").says("chmod +x {out}");
}

#[test]
fn a_ref_and_a_message_never_reach_a_shell() {
    let Some(repository) = Repository::new() else { return };
    let touch = format!("touch${{IFS}}{}", repository.path("touched").display()).replace("/.", "/\"\".");
    let name = format!("$({touch});`{touch}`");
    repository.commit(&format!("'; {name} <b>\"\n\nBench: 2000"));
    Running::of(repository.command("git", "branch").arg(&name)).wait().exits(0);
    let engine = repository.first_engine(&format!("'git:{name}' git:main --out run"));
    assert_eq!(engine["name"], json!(name));
    assert!(!repository.path("touched").exists() && !repository.read("run/report.html").contains("<b>\""));
}

#[test]
fn a_file_that_is_named_like_a_ref_wins() {
    let sandbox = Sandbox::new();
    sandbox.shell("ln -s mock git:x").exits(0);
    let command = format!("match git:x ./mock {SHORT_GAMES} --games 2 --build make --json");
    let played = sandbox.run(&command).exits(0).says("none is named").json();
    assert_eq!((&played["engines"][0]["name"], played["engines"][0].get("commit")), (&json!("git:x"), None));
}
