//! Questions put to a throw-away engine process, by the pre-flight, by `check` and by `book`.

mod book_recipe;
mod effects;
mod positions;
mod session;

pub use book_recipe::BookRecipe;
pub use effects::{EffectProbe, Persistence, changed_value};
pub use positions::probe_positions;
pub use session::{Probe, Searched};
