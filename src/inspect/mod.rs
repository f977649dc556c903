//! Examining engines with processes that play no game: thoroughly in `check`, and briefly before a run starts.

pub mod check;
pub mod preflight;
pub mod probe;
