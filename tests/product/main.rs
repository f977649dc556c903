//! The product, tested through its command line with real subprocesses.

mod harness;
mod samples;

mod check;
#[cfg(feature = "cluster")]
mod cluster;
mod configuration;
mod connect_four;
mod drop_in;
mod engine;
mod faults;
mod games;
mod learn;
mod matches;
mod objective;
mod parsers;
mod pinned;
mod referee;
mod refusals;
mod reports;
mod resuming;
mod sequential;
mod terminal;
mod tuning;
