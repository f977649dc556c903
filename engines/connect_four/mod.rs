//! A Connect Four player: the smallest thing that is worth tuning.

mod board;
mod evaluation;
mod search;

pub use board::{Board, COLUMNS, Colour};
pub use evaluation::Weights;
pub use search::Player;
