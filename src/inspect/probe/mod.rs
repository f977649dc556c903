//! Single searches by a throw-away engine process, on which `check`, the pre-flight and `book` are built.

mod book_generator;
mod inert_parameters;
mod option_effects;
mod parallel;
mod process;
mod process_log;
mod sample_positions;
mod search_suite;

pub use book_generator::BookGenerator;
pub(super) use inert_parameters::{Inert, InertTest};
pub(super) use option_effects::{Effect, EffectProbe, LiveUpdate, Strategy};
pub use parallel::in_parallel;
pub use process::Probe;
pub(super) use process::{SearchResult, Timeouts, all_agree, default_startup_timeout};
pub(super) use process_log::ProcessLog;
pub(super) use search_suite::{Difference, SearchSuite, probe_positions};
