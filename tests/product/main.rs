//! The product, tested through its command line with real subprocesses.

#[allow(dead_code)]
mod harness;

mod engine;
mod learn;
mod matches;
