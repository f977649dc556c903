//! What only Windows has: its paths, its shell and its rules for open files. The other tests run there too.

mod git_engines;
mod open_files;
mod paths;

use crate::harness::{SHORT_GAMES, Sandbox, mock, wait_until};

/// A match of two different mocks.
fn match_of(games: u32) -> String {
    format!("match {} {} {SHORT_GAMES} --games {games}", mock("a", "seed=1"), mock("b", "seed=2 skill=60"))
}

#[test]
fn the_command_of_on_finish_runs_in_cmd_and_what_it_starts_outlives_the_run() {
    let sandbox = Sandbox::new();
    let record = r#"echo %HIGHLANDER_STATUS% "%HIGHLANDER_RUN%" > "it ended""#;
    let background = r#"start /b .\mock.exe objective=constant delays=1000 >later 2>nul"#;
    let mut run = sandbox.start(&format!("{} --out 'my run' --on-finish '{record} && {background}'", match_of(2)));
    wait_until("the run has ended", || run.has_ended());
    assert_eq!(sandbox.read("it ended").trim(), format!("0 \"{}\"", sandbox.path("my run").display()));
    wait_until("the command's child has done its work", || {
        sandbox.path("later").exists() && sandbox.read("later").contains("1.5")
    });
    sandbox.run(&format!("{} --on-finish 'exit 7'", match_of(2))).exits(0).says("exit code: 7");
}

#[test]
fn a_crash_is_named_by_its_exception() {
    let sandbox = Sandbox::new();
    let refused = sandbox.run(&format!("match ./mock {} --nodes 1", mock("bad", "fault=bad-access"))).exits(2);
    refused.says("was killed by exception 0xC0000005 (an access violation)");
}
