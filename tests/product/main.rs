//! Tests that run the real binary through its command line, with real subprocesses as engines.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports, reason = "some tests run only on Linux"))]

#[cfg(target_os = "linux")]
mod browser;
mod harness;
mod samples;

mod bad_input;
mod bundled_engine;
mod check;
#[cfg(feature = "cluster")]
mod cluster;
mod configuration;
mod connect_four;
mod data;
mod drop_in;
mod faults;
mod games;
#[cfg(unix)]
mod git_engines;
mod learn;
mod many_runs;
mod matches;
mod objective;
mod options;
mod other_tools;
mod parsers;
mod patches;
mod pinned;
#[cfg(unix)]
mod piped_inputs;
mod referee;
mod reports;
mod resuming;
mod safety;
mod sprt;
mod stage_options;
mod terminal;
mod tuning;
#[cfg(windows)]
mod windows;
