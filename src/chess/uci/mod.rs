//! The Universal Chess Interface, from the manager's side.

mod connection;
mod engine;
mod info;
mod line_buffer;
mod options;
mod transcript;
mod tuned_values;

pub use connection::{Direction, Interrupt, IoContext, Traffic, TrafficHook, UciError};
pub use engine::{Engine, Reply};
pub use info::{Info, Score};
pub use line_buffer::{rev_lines, words};
pub use options::{Declaration, Identity, OptionType, Setting, name_matches};
pub use transcript::Evidence;
pub use tuned_values::{TunedValues, last_option};
