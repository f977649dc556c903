//! Files that another program holds open, and the lock of a live run.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::Storage::FileSystem::{FILE_SHARE_READ, LockFile};

use super::match_of;
use crate::harness::{Sandbox, Signal, wait_until};

/// Excel opens a file for writing, and lets others only read it.
fn open_as_excel_does(sandbox: &Sandbox, name: &str) -> File {
    File::options().read(true).write(true).share_mode(FILE_SHARE_READ).open(sandbox.path(name)).unwrap()
}

#[track_caller]
fn assert_up_to_date(sandbox: &Sandbox) {
    sandbox.summary("report run --out rebuilt");
    for name in ["games.csv", "games.pgn", "standings.csv"] {
        assert!(sandbox.read(&format!("run/{name}")) == sandbox.read(&format!("rebuilt/{name}")), "{name}");
    }
    assert_eq!(sandbox.files_under("run").iter().find(|file| file.contains("kept") || file.contains("draft")), None);
}

#[test]
fn a_run_plays_on_past_csv_files_that_are_open_and_catches_up_when_they_are_closed() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{} --out run", match_of(2)));
    let held = ["run/games.csv", "run/standings.csv"].map(|name| open_as_excel_does(&sandbox, name));
    let running = sandbox.start("resume run --games 300000");
    wait_until("the summary moves on", || sandbox.summary_key("run", "games").as_u64() > Some(4));
    assert_eq!(sandbox.csv("run/games.csv").len(), 2);
    drop(held);
    wait_until("the file catches up", || sandbox.read("run/games.csv").lines().count() > 5);
    running.signal(Signal::INT);
    let stopped = running.wait().exits(130).says("games.csv is open in").says("standings.csv is open in");
    assert_eq!(stopped.stderr.matches("is open in another program").count(), 2);
    assert_up_to_date(&sandbox);
}

#[test]
fn a_run_that_ends_while_they_are_open_is_completed_by_report() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{} --out run", match_of(2)));
    let held = ["run/games.csv", "run/standings.csv"].map(|name| open_as_excel_does(&sandbox, name));
    let finished = sandbox.run("resume run --games 10 --json").exits(0).says("`highlander report run` catches up");
    assert_eq!([&finished.json()["games"], &sandbox.summary_key("run", "games")], [10, 10]);
    drop(held);
    sandbox.run("report run").exits(0);
    assert_up_to_date(&sandbox);
}

/// Wine lets anybody read locked bytes, so this asks whether they are locked.
#[test]
#[allow(unsafe_code, reason = "std cannot lock a part of a file")]
fn the_lock_of_a_live_run_covers_nothing_that_a_reader_needs() {
    let sandbox = Sandbox::new();
    let _running = sandbox.start(&format!("{} --out run", match_of(300_000)));
    wait_until("a game is stored", || sandbox.journalled_games("run") > 0);
    let journal = File::open(sandbox.path("run/journal.jsonl")).unwrap();
    // SAFETY: the handle is open. The range is the first 100 bytes, to which the run no longer writes.
    assert_ne!(unsafe { LockFile(journal.as_raw_handle(), 0, 0, 100, 0) }, 0);
    drop(journal);
    sandbox.run("report run").exits(0).says("still playing");
}
