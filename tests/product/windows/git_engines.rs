//! `git:` engines, built by Git for Windows, MinGW's `make` and `cmd.exe`.

use serde_json::json;

use crate::harness::{Finished, HIGHLANDER, Running, SHORT_GAMES, Sandbox, installed};

/// The build only copies the bundled engine. As with gcc, the program gets an `.exe` that the Makefile was not given.
fn repository() -> Option<Sandbox> {
    installed("git").and(installed("mingw32-make"))?;
    let sandbox = Sandbox::new();
    let engine = dunce::canonicalize(env!("CARGO_BIN_EXE_highlander-engine")).unwrap();
    sandbox.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    sandbox.write(".gitignore", "/*\n!/src\n");
    sandbox.write("src/Makefile", format!("SHELL = cmd.exe\nall:\n\tcopy /b \"{}\" $(EXE).exe\n", engine.display()));
    git(&sandbox, &["init -q -b main", "add -A", "commit -qm Base"]);
    for branch in ["one", "two"] {
        git(&sandbox, &[&format!("checkout -qb {branch} main")]);
        sandbox.write(&format!("src/{branch}.h"), "");
        git(&sandbox, &["add -A", "commit -qm Patch"]);
    }
    Some(sandbox)
}

fn git(sandbox: &Sandbox, commands: &[&str]) {
    for arguments in commands {
        Running::of(&mut sandbox.command("git", arguments)).wait().exits(0);
    }
}

fn play(sandbox: &Sandbox, arguments: &str) -> Finished {
    sandbox.run(&format!("match {arguments} --bench off {SHORT_GAMES} --games 2 --json"))
}

#[test]
fn a_branch_is_built_once_and_again_when_the_cache_is_lost() {
    let Some(sandbox) = repository() else { return };
    play(&sandbox, "git:one git:main --out run").exits(0).says("make -j EXE={out}");
    assert!(!play(&sandbox, "git:one git:main").exits(0).stderr.contains("Building"));
    assert_eq!(sandbox.files_under("cache").iter().find(|file| file.contains("source")), None);
    sandbox.remove("cache");
    sandbox.run("resume run --games 4").exits(0).says("Building one");
}

#[test]
fn the_working_tree_is_built_with_its_changes_by_a_command_of_cmd() {
    let Some(sandbox) = repository() else { return };
    sandbox.write("src/new file.h", "");
    let build = r#"--build 'type "new file.h" && mingw32-make EXE=own && copy own.exe {out}'"#;
    let played = play(&sandbox, &format!("git:. ./mock {build} --out run")).exits(0).json();
    assert_eq!(played["engines"][0]["uncommitted_files"], json!(["src/new file.h"]));
    sandbox.remove("cache");
    sandbox.summary("resume run --games 4");
    play(&sandbox, "git:main ./mock --build 'echo broken&& exit 7'").exits(2).says("status 7").says("broken");
}

#[test]
fn branches_are_merged_for_their_shared_games() {
    let Some(sandbox) = repository() else { return };
    let played =
        sandbox.summary(&format!("match git:one git:two git:main --bench off --together 2 --games 16 {SHORT_GAMES}"));
    assert_eq!([&played["patches"][0]["games"], &played["patches"][1]["games"]], [16, 16]);
}

#[test]
fn a_build_that_is_not_in_use_makes_room() {
    let Some(sandbox) = repository() else { return };
    for branch in ["one", "two"] {
        let mut command =
            sandbox.command(HIGHLANDER, &format!("match git:{branch} ./mock --bench off {SHORT_GAMES} --games 2"));
        Running::of(command.env("HIGHLANDER_CACHE_MIB", "0")).wait().exits(0);
    }
    assert_eq!(sandbox.files_under("cache").iter().filter(|file| file.ends_with(".exe")).count(), 1);
}
