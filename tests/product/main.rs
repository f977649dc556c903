//! The product, tested through its command line with real subprocesses.

#[allow(dead_code)]
mod harness;

mod configuration;
mod engine;
mod faults;
mod games;
mod learn;
mod matches;
mod parsers;
mod referee;
mod refusals;
mod resuming;
mod sequential;
mod tuning;
