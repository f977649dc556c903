//! The flags that several commands share.

mod build;
mod chess;
mod cluster;
mod engine;
mod limit;
mod run;
mod test;
mod values;

pub use build::BuildFlags;
pub use chess::{ChessFlags, ValidatedSetup};
#[cfg(not(feature = "cluster"))]
pub use cluster::NOT_BUILT_IN;
pub use cluster::{ClusterFlags, ServerFlags, without_logins};
pub use engine::{EngineFlags, EngineTable, engines_from_flags, find_named_program};
pub use limit::{LimitFlags, parse_limit};
pub use run::{RunFlags, SessionFlags, concurrency_parser, random_seed};
pub use test::TestFlags;
pub use values::{MAX_GAMES, Switch, parse_anchor, parse_duration, parse_option, scalar_text};
