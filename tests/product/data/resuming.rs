//! However a run of `data` is stopped, its file holds whole records, and ends as that of an undisturbed run.

use std::fs;

use super::data_by_mock;
use crate::harness::{Sandbox, Signal, wait_until};

fn slow_data(flags: &str) -> String {
    data_by_mock("delays=10,0", &format!("--concurrency 2 --preflight off {flags}"))
}

#[test]
fn kills_leave_whole_records_and_change_nothing() {
    for (name, end_of_record) in [("a.txt", &b"\n"[..]), ("a.vf", &[0; 4])] {
        let sandbox = Sandbox::new();
        sandbox.summary(&data_by_mock("", &format!("--positions 3000 --out whole-{name}")));
        let whole = sandbox.bytes(&format!("whole-{name}"));
        let mut manager = sandbox.start(&slow_data(&format!("--positions 3000 --out {name} --folder run")));
        for kill in 0..3 {
            wait_until("the file has grown", || sandbox.bytes(name).len() > kill * whole.len() / 5);
            manager.signal(Signal::KILL);
            manager.wait();
            let part = sandbox.bytes(name);
            assert!(whole.starts_with(&part) && part.len() < whole.len() && part.ends_with(end_of_record));
            manager = sandbox.start("resume run");
        }
        manager.wait().exits(0);
        assert!(sandbox.bytes(name) == whole, "{name}");
    }
}

#[test]
fn what_a_power_cut_left_unrecorded_is_cut_off() {
    let sandbox = Sandbox::new();
    sandbox.summary(&slow_data("--positions 900 --out a.txt --folder run"));
    let (whole, journal) = (sandbox.read("a.txt"), sandbox.read("run/journal.jsonl"));
    sandbox.write("run/journal.jsonl", &journal[..journal.rfind(r#"{"data":{"first"#).unwrap() + 30]);
    sandbox.write("a.txt", &whole[..whole.len() - 9]);
    sandbox.run("resume run").exits(0).says("had not recorded the last");
    assert!(sandbox.read("a.txt") == whole);
}

#[test]
fn more_positions_are_added_only_to_the_file_as_it_was_written() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("project")).unwrap();
    sandbox.summary(&data_by_mock("", "--positions 900 --out whole.vf"));
    sandbox.summary(&data_by_mock("", "--positions 300 --out project/a.vf --folder project/run"));
    let written = sandbox.bytes("project/a.vf");
    for (content, complaint) in [
        ([&written[..], b"more"].concat(), "holds more than the"),
        ([b"x", &written[1..]].concat(), "is not as the run wrote it"),
    ] {
        sandbox.write("project/a.vf", &content);
        sandbox.run("resume project/run --positions 900").exits(2).says(complaint);
        assert!(sandbox.bytes("project/a.vf") == content);
    }
    sandbox.remove("project/a.vf");
    sandbox.run("resume project/run --positions 900").exits(2).says("is missing");
    sandbox.run("report project/run").exits(0).prints("positions in a.vf");
    sandbox.write("project/a.vf", &written);
    sandbox.run("resume project/run --positions 200").exits(2).says("can only raise");
    sandbox.run("resume project/run --games 900").exits(2).says("only by --positions");

    sandbox.copy_folder(&sandbox.path("project"), "copy");
    sandbox.run("resume copy/run --positions 900").exits(0);
    assert!(sandbox.bytes("copy/a.vf") == sandbox.bytes("whole.vf") && sandbox.bytes("project/a.vf") == written);
}

#[test]
fn a_file_that_changes_in_play_stops_the_run_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let manager = sandbox.start(&slow_data("--positions 1000000 --out a.txt --folder run"));
    wait_until("the file has grown", || !sandbox.bytes("a.txt").is_empty());
    sandbox.append("a.txt", "my own line\n");
    manager.wait().exits(1).says("changed during the run");
    assert!(sandbox.read("a.txt").contains("my own line\n"));

    let _resumed = sandbox.start("resume run");
    wait_until("the line has left the file", || !sandbox.read("a.txt").contains("my own"));
    assert!(sandbox.read("run/unrecorded.kept-1").contains("my own line\n"));
}

#[test]
fn a_stored_run_opens_and_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.unpack_stored_run("2/data");
    let summary = sandbox.summary("report run");
    assert_eq!([&summary["positions"], &summary["games"], &summary["lopsided"]], [300, 5, 1]);
    let stored = sandbox.read("positions.txt");
    sandbox.run("resume run --positions 400").exits(0);
    assert!(sandbox.read("positions.txt").starts_with(&stored) && sandbox.read("positions.txt").lines().count() == 400);
}

#[test]
fn a_queued_run_gives_way_and_makes_the_same_data() {
    let sandbox = Sandbox::new();
    sandbox.summary(&data_by_mock("", "--positions 3000 --out whole.txt"));
    let low = sandbox.start(&slow_data("--positions 3000 --out a.txt --folder low --queue"));
    wait_until("the file has grown", || !sandbox.bytes("a.txt").is_empty());
    sandbox.run(&slow_data("--positions 300 --out b.txt --queue --priority 1")).exits(0);
    low.wait().exits(0);
    assert!(sandbox.read("low/journal.jsonl").contains(r#"{"waiting":true}"#));
    assert!(sandbox.read("a.txt") == sandbox.read("whole.txt"));
}
