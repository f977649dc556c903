//! How a trial is made: a game of chess or Connect Four, or an evaluation of an objective.
//!
//! An [`Executor`] takes tasks and reports events. It knows nothing of why they are played.

pub mod chess;
pub mod connect_four;
mod input_watch;
mod layout;
pub mod objective;
mod pool;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use input_watch::{InputWatch, hash_file, hexadecimal};
pub use layout::Layout;
pub use pool::{Pool, Table};
use pool::{is_shutting_down, sleep_unless_interrupted};
use tokio::sync::mpsc;

use crate::chess::book::Opening;
use crate::chess::{Game, ScoreSheet};
use crate::journal::{Details, Joined, Record, TrialOutcome};
use crate::plan::contest::Pair;
use crate::plan::contest::screen::Merge;

/// One leg of a pair.
#[derive(Clone)]
pub struct Task {
    pub pair: Arc<Pair>,
    pub leg: usize,
    pub batch_item: Option<Arc<BatchItem>>,
}

/// What a cluster's worker gets along with a pair.
pub struct BatchItem {
    /// A worker has no book, so the opening comes with the pair.
    pub opening: Opening,
    pub batch: u64,
    /// The pair's index in that batch.
    pub index: usize,
}

pub struct Played {
    pub outcome: TrialOutcome,
    pub details: Details,
}

impl Played {
    pub fn of_chess(game: Game, sheet: ScoreSheet) -> Self {
        Self { outcome: TrialOutcome::Chess(game), details: Details::Moves(sheet) }
    }
}

pub enum Event {
    Started(Task),
    Finished(Task, Box<Played>),
    Joined(Joined),
    /// The answer to [`Executor::request_merges`]: the record of those merges, or of a conflict that prevents them.
    Merged(Record),
    /// News of a wait, which is shown but not recorded.
    Note(String),
    Warning(String),
    /// A warning that casts no doubt on the games.
    Advice(String),
    /// The run cannot go on. An engine's misbehaviour in a game is no failure, but that game's result.
    Failed(anyhow::Error),
}

/// The channel needs no bound of its own, since the window bounds the tasks.
pub type Events = mpsc::UnboundedSender<Event>;

/// This machine's tables, or a cluster. Dropping an executor ends the games under way and all their processes.
pub trait Executor: Send {
    /// Queues those games of a pair that are still to be played.
    fn submit(&mut self, pair: &Arc<Pair>, legs: &[usize]);

    /// Gives up all tasks so far. Some may still report their result.
    fn cancel(&mut self);

    /// How many games it can play at once just now.
    fn tables(&self) -> usize;

    /// Whether it must wait before it can play. This is asked before the first task, and then a few times a second.
    fn poll_waiting(&mut self) -> bool {
        self.tables() == 0
    }

    /// Asks for the programs that a screen's next pairs need. Only the executor of a run with branches is ever asked.
    fn request_merges(&mut self, _merges: BTreeSet<Merge>) {}
}
