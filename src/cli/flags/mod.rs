//! The flags that several commands share.

mod build;
mod chess;
mod cluster;
mod engine;
mod history;
mod limit;
mod run;
mod screen;
mod test;
mod values;

pub use build::BuildFlags;
pub use chess::{ChessFlags, ValidatedSetup};
#[cfg(not(feature = "cluster"))]
pub use cluster::NOT_BUILT_IN;
pub use cluster::{ClusterFlags, ServerFlags};
pub use engine::{EngineFlags, EngineTable, engines_from_flags, find_named_program};
pub use history::HistoryFlags;
pub use limit::{LimitFlags, check_verification_limits, parse_limit};
pub use run::{RunFlags, SessionFlags, concurrency_parser, random_seed, without_secrets};
pub use screen::{MAX_PATCHES, PATCHES_HEADING, ScreenFlags};
pub use test::TestFlags;
pub use values::{MAX_GAMES, MAX_POSITIONS, Switch, parse_anchor, parse_duration, parse_option, scalar_text};
