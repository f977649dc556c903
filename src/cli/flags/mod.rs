//! The flags that several commands share.

mod chess;
mod cluster;
mod engine;
mod limit;
mod run;
mod test;
mod values;

pub use chess::{ChessFlags, Prepared};
#[cfg(not(feature = "cluster"))]
pub use cluster::NOT_BUILT_IN;
pub use cluster::{ClusterFlags, ServerFlags};
pub use engine::{EngineFlags, EngineTable, engines_from_flags};
pub use limit::{LimitFlags, parse_limit};
pub use run::{OutputFlags, RunFlags, draw_seed};
pub use test::TestFlags;
pub use values::{MOST_GAMES, Switch, parse_duration, scalar_text};
