//! The Universal Chess Interface, from the manager's side.

mod connection;
mod engine;
mod info;
mod line_buffer;
mod options;
mod transcript;

pub use connection::{Direction, Failure, Interrupt, Tap, Traffic, Wiring};
pub use engine::{Engine, Reply};
pub use info::{Info, Score};
pub use line_buffer::{backwards, words};
pub use options::{Declaration, Identity, OptionType, Setting};
pub use transcript::Evidence;
