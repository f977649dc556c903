//! The product, tested through its command line with real subprocesses.

#[allow(dead_code)]
mod harness;

mod matches;
//! The product, tested through its command line.

mod engine;
mod learn;
