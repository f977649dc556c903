//! The internals of the `highlander` program.
//!
//! The product is the command line. This library exists for the project's own tests and benchmarks, offers no
//! stable API and may change in any release. `docs/architecture.md` is the map.
#![doc(hidden)]

pub mod book;
#[path = "../engines/mod.rs"]
pub mod engines;
pub mod learn;
pub mod params;
pub mod simulation;
pub mod stats;
pub mod text;
pub mod tuner;
