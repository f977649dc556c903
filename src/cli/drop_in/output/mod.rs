//! What the other tools print and write. Scripts read it, so its wording is theirs and is an interface.

mod audit;
mod commentator;
mod console;
mod files;
mod pgn;
mod results;
mod search;

pub use commentator::Commentator;
pub use console::Console;
