//! The internals of the `highlander` program.
//!
//! The product is the command line. This library exists for the project's own tests and benchmarks, offers no
//! stable API and may change in any release. `docs/architecture.md` is the map.
#![doc(hidden)]

pub mod arena;
pub mod book;
pub mod check;
pub mod cli;
#[cfg(feature = "cluster")]
pub mod cluster;
pub mod contest;
pub mod drop_in;
#[path = "../engines/mod.rs"]
pub mod engines;
pub mod folder;
pub mod game;
pub mod import;
pub mod journal;
pub mod learn;
pub mod ledger;
pub mod params;
pub mod plan;
pub mod platform;
pub mod preflight;
pub mod probe;
pub mod report;
pub mod run;
pub mod simulation;
pub mod stats;
pub mod terminal;
pub mod text;
pub mod tuner;
pub mod uci;
