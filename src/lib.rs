//! The internals of the `highlander` program.
//!
//! The product is the command line. This library exists for the project's own tests and benchmarks, offers no
//! stable API and may change in any release. `docs/architecture.md` is the map.
#![doc(hidden)]

// The simulation is compiled into the benchmarks too, where this library is called `highlander`.
#[cfg(test)]
extern crate self as highlander;

pub mod chess;
pub mod cli;
#[cfg(feature = "cluster")]
pub mod cluster;
#[path = "../engines/mod.rs"]
pub mod engines;
pub mod inspect;
pub mod journal;
pub mod learn;
pub mod plan;
pub mod platform;
pub mod report;
pub mod run;
#[cfg(test)]
#[path = "../benches/simulation/mod.rs"]
mod simulation;
pub mod stats;
pub mod text;
pub mod trial;
pub mod tuner;
