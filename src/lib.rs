//! The internals of the `highlander` program. `docs/architecture.md` is the map.
//!
//! The product is the command line. This library exists for the project's own binaries, tests and benchmarks, offers
//! no stable API and may change in any release.
#![doc(hidden)]
#![cfg_attr(not(feature = "cluster"), allow(dead_code, unused_imports, reason = "some code serves only the cluster"))]

// The simulation names the tuner by one path, whether a benchmark or a unit test includes it.
#[cfg(test)]
extern crate self as highlander;

mod build;
mod chess;
mod cli;
#[cfg(feature = "cluster")]
mod cluster;
#[path = "../engines/mod.rs"]
mod engines;
mod inspect;
mod journal;
mod learn;
mod plan;
mod platform;
mod report;
mod run;
mod serve;
#[cfg(test)]
#[path = "../benches/simulation/mod.rs"]
mod simulation;
mod source;
mod stats;
#[cfg(test)]
#[path = "../tests/unit/mod.rs"]
mod tests;
mod text;
mod trial;
mod tuner;

pub use cli::main;
pub use engines::chess::run as run_engine;

/// All that the product tests, the benchmarks and the fuzz targets use. The rest is private, so that the compiler
/// finds dead code.
pub mod internal {
    pub use crate::chess::book::{BUNDLED, Book, BookSource, PolyglotBook};
    pub use crate::chess::pgn::{Wanted, read_games};
    pub use crate::chess::uci::{Identity, Info, Score};
    pub use crate::chess::{Fault, Game, GameResult, Ply, Referee, ScoreSheet, Side, Termination, TimeControl};
    pub use crate::cli::parse as parse_command_line;
    pub use crate::cli::parse_drop_in_line;
    #[cfg(feature = "cluster")]
    pub use crate::cluster::{Manifest, coordinator::replay_game, protocol};
    pub use crate::journal::state::{Counted, RunState, replay};
    pub use crate::journal::{Encoder, Header, Record};
    pub use crate::learn::examples::DataSource;
    pub use crate::plan::contest::Pair;
    pub use crate::plan::contest::screen::Merge;
    pub use crate::plan::parameters::parse as parse_parameters;
    pub use crate::plan::{ChessSetup, EngineSpec, Goal, Patch, PatchKind, Plan, ScreenPlan, Subject, TournamentPlan};
    pub use crate::platform::{find_program, usable_cores};
    pub use crate::report::refreshed_files;
    pub use crate::run::{Observer, Run};
    pub use crate::stats::{Preset, Sprt, Verdict, Z_95};
    pub use crate::trial::{Event, Events, Executor, Played, Task, hash_file};
    pub use crate::tuner::{
        ClassicSettings, ElitistSettings, Findings, GameSums, Kind, Method, Parameter, SpsaGains, SpsaSettings, Tuner,
        UNBOUNDED, Values,
    };
}
