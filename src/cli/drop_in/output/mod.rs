//! What the other tools print and write. Scripts read it, so its wording must stay theirs.

mod console;
mod files;
mod game_checks;
mod observer;
mod pgn;
mod search;
mod standings;

pub use console::Console;
pub use files::check_files;
pub use observer::MatchObserver;
