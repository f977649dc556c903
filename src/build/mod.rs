//! Turns `git:REF` into a program: it copies the commit, builds it in the cache, and checks its bench.

mod bench;
mod bench_text;
mod cache;
mod checkout;
mod compile;
mod git;
mod logged;
mod merge;
mod merged_engines;
mod new_engines;
mod recipe;
mod repository;
mod snapshot;
mod stored_engines;
mod trial_search;
mod trim;

use std::time::Duration;

pub use bench::{BENCH_TIMEOUT, BenchRun, run_bench};
pub use merged_engines::MergeBuilder;
pub use new_engines::{BuildSettings, Built, BuiltEngine, Request, build_engines};
pub use repository::Repository;
pub use stored_engines::restore_engines;
pub use trial_search::death_in_search;

/// What is happening to an engine, for a front end to show.
pub enum Step<'a> {
    /// Another command is building the same sources, or running their bench.
    Waiting,
    /// The build begins with this command.
    Building(&'a str),
    /// This is the build's latest line.
    Output(&'a str),
    Built(Duration),
    Bench,
}

/// It is told the engine's name and the step, from any thread.
pub type OnStep<'a> = &'a (dyn Fn(&str, Step) + Sync);

/// It is called once if anything must be built, and may wait. No build is locked yet, so it holds up no other command.
pub type BeforeBuilds<'a> = &'a dyn Fn() -> anyhow::Result<()>;
