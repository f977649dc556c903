//! Output that cannot be written is a failure with a cause, and leaves no half of a file.

use super::match_of;
use crate::harness::{Sandbox, wait_until};

const BOOK: &str = "book --positions 40 --nodes 1 --max-score 10000 --seed 1";

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_stdout_is_a_failure_and_a_closed_pipe_is_none() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{} --out run", match_of(2)));
    let drop_in = "-engine cmd=./mock -engine cmd=./mock -each nodes=1 -maxmoves 3 -rounds 1";
    let played = format!("{} --json", match_of(2));
    for command in [BOOK, "stats --wdl 1,2,3", "report run", "resume run", "man", "--help", &played, drop_in] {
        let full = sandbox.shell(&format!("$highlander {command} > /dev/full")).exits(1);
        assert_eq!(full.stderr.matches("No space left").count(), 1, "{command}");
        sandbox.shell(&format!("{{ sleep 0.1; $highlander {command}; echo status $? >&2; }} | true")).says("status 0");
    }
}

#[cfg(unix)]
#[test]
fn a_file_or_a_report_is_written_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{} --out run", match_of(20)));
    sandbox.summary("report run/games.pgn --out report");
    let before = (sandbox.file_names("."), sandbox.file_names("report"), sandbox.read("report/summary.json"));
    for command in [&format!("{BOOK} --out book.epd"), "report run --out report", "report run --out new"] {
        sandbox.shell(&format!("ulimit -f 2; $highlander {command}")).exits(1).says("make room on the disk");
    }
    assert_eq!((sandbox.file_names("."), sandbox.file_names("report"), sandbox.read("report/summary.json")), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_destination_is_checked_before_the_work() {
    let sandbox = Sandbox::new();
    let refused = sandbox.run(&format!("{BOOK} --out /proc/book.epd")).exits(2).says("choose another --out");
    assert!(!refused.stderr.contains("Making"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_that_fails_says_so_once_and_costs_no_game() {
    let sandbox = Sandbox::new();
    let played = sandbox.run(&format!("{} --log /dev/full --json", match_of(4))).exits(0);
    assert_eq!((played.stderr.matches("the log ends here").count(), &played.json()["games"]), (1, &4.into()));
    let drop_in = "-engine cmd=./mock -engine cmd=./mock -each nodes=1 -maxmoves 3 -log file=/dev/full engine=true";
    sandbox.run(drop_in).exits(0).says("the log ends here");
}

#[test]
fn false_in_a_configuration_is_no_file_name() {
    let sandbox = Sandbox::new();
    sandbox.write("log.toml", "log = false\n");
    sandbox.write("out.toml", "out = false\n");
    sandbox.summary(&format!("{} --config log.toml", match_of(2)));
    sandbox.run(&format!("{} --config out.toml", match_of(2))).exits(2).says("`out` takes a path");
    assert!(!sandbox.path("off").exists());
}

#[cfg(unix)]
#[test]
fn a_run_fails_when_its_folder_is_deleted_or_renamed() {
    for change in ["rm -rf run || rm -rf run", "rm run/moves.jsonl", "mv run renamed"] {
        let sandbox = Sandbox::new();
        let manager = sandbox.start(&format!("{} --out run", match_of(300_000)));
        wait_until("a game is stored", || sandbox.journalled_games("run") > 0);
        sandbox.shell(change).exits(0);
        manager.wait().exits(1).says("deleted, renamed or replaced");
        assert_eq!(sandbox.path("run").exists(), change.contains("moves"));
        if change.starts_with("mv") {
            assert!(sandbox.summary("report renamed")["games"].as_u64() > Some(0));
        }
    }
}
