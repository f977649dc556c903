//! Testing an engine outside any game.
//!
//! `check` is the command of that name, which tests one engine thoroughly and reports on it. `preflight` is the quick
//! validation at the start of every run. Both start engines and search with them through `probe`.

pub mod check;
mod conventions;
pub mod preflight;
pub mod probe;

pub use conventions::Conventions;
