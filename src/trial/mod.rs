//! Where games are played. An executor takes tasks and reports events; it knows nothing of why they are played.

pub mod chess;
pub mod connect_four;
mod layout;
pub mod objective;
mod pool;

use std::sync::Arc;

pub use layout::Layout;
pub use pool::{Pool, Table};
use pool::{is_shutting_down, rest};
use tokio::sync::mpsc;

use crate::chess::{Game, ScoreSheet};
use crate::journal::Joined;
use crate::plan::contest::Pair;

/// One game of a pair.
#[derive(Clone, Debug)]
pub struct Task {
    pub pair: Arc<Pair>,
    pub leg: usize,
}

pub struct Played {
    pub game: Game,
    pub sheet: ScoreSheet,
}

pub enum Event {
    Started(Task),
    Finished(Task, Box<Played>),
    Joined(Joined),
    Warning(String),
    /// The run cannot go on. An engine's misbehaviour in a game is not this, but that game's result.
    Failed(anyhow::Error),
}

/// It needs no bound of its own, since the window bounds the tasks.
pub type Events = mpsc::UnboundedSender<Event>;

/// Dropping it ends the games under way and all their processes.
pub trait Executor {
    /// Queues those games of a pair that are still to be played.
    fn submit(&mut self, pair: &Arc<Pair>, legs: &[usize]);

    /// Gives up all tasks so far. Some may report all the same.
    fn cancel(&mut self);

    /// How many games it can play at once just now.
    fn tables(&self) -> usize;
}
