//! Prints which tests were skipped, and why. The test runner hides what a passing test prints, so the tests leave notes.
//!
//! Cargo runs test targets in the order of their names, and this one must come last.

#[path = "../product/harness/processes.rs"]
#[allow(dead_code, reason = "this needs only `parent_id`")]
mod processes;

use std::{env, fs};

use processes::parent_id;

fn main() {
    if env::args().any(|argument| argument == "--list") {
        return;
    }
    // `installed`, in `tests/product/harness/mod.rs`, writes this file. Its first line is the process id of Cargo.
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/skipped.txt");
    let file = fs::read_to_string(path).unwrap_or_default();
    let _ = fs::remove_file(path);
    let mut notes: Vec<_> = file.strip_prefix(&format!("{}\n", parent_id())).unwrap_or_default().lines().collect();
    if !cfg!(feature = "cluster") {
        notes.push("cluster::*: the feature `cluster` is off");
    }
    notes.sort();
    if notes.is_empty() {
        println!("No test was skipped.");
    } else {
        println!("These tests were SKIPPED, though counted as passed above:\n  {}", notes.join("\n  "));
    }
}
