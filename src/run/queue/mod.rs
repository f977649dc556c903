//! The queue in which one user's runs take turns on one machine. It has no daemon.
//!
//! Only the holder of one lock plays. Each run also keeps a [`Ticket`] in the queue's folder, and reads the others' to
//! learn whether it may take that lock, or should give it up. The locks are the kernel's, so they end with a kill.

mod queued_pool;
mod ticket;

use std::fs::{self, File};
use std::path::{self, PathBuf};
use std::time::{Duration, SystemTime};
use std::{process, thread};

use anyhow::{Context, Result};
pub use queued_pool::QueuedPool;
use ticket::{Entry, Rank, Ticket, Urgency};

use crate::platform::{cache_folder, is_at, open_lock_file, stable_machine_name, try_lock};

const TURN_LOCK: &str = "playing.lock";
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// One command's place in the queue. It counts only once the command asks for a turn.
pub struct QueuePlace {
    folder: PathBuf,
    priority: i32,
    arrival: SystemTime,
    /// This is declared before the ticket, so that the lock is free when the next run finds that it is first.
    turn: Option<File>,
    ticket: Option<Ticket>,
}

impl QueuePlace {
    /// Machines that share a home folder each have a queue of their own.
    pub fn open(priority: i32, arrival: SystemTime) -> Result<Self> {
        let cache = cache_folder().context("there is no cache folder for the queue; set XDG_CACHE_HOME")?;
        let folder = path::absolute(cache.join("queue").join(stable_machine_name()))?;
        let place = Self { folder, priority, arrival, turn: None, ticket: None };
        place.open_turn_lock().with_context(|| place.unusable()).map(|_| place)
    }

    /// Takes a turn ahead of all priorities, for work that would disturb another run's games, such as a build. So a
    /// command's errors come now, and not when its turn does. `on_wait` is called if another run must give way first.
    pub fn take_turn_to_prepare(&mut self, on_wait: impl FnOnce()) -> Result<()> {
        let (name, mut on_wait) = (format!("process {}, which is preparing its run", process::id()), Some(on_wait));
        self.line_up(Urgency::Preparing, name);
        while !(self.runs_ahead()?.is_empty() && self.try_take_turn()?) {
            on_wait.take().into_iter().for_each(|on_wait| on_wait());
            thread::sleep(POLL_INTERVAL);
        }
        self.ticket.iter().try_for_each(Ticket::keep_from_lapsing).with_context(|| self.unusable())
    }

    /// Gives up any turn, and takes a new ticket, on which the others see `name`.
    fn line_up(&mut self, urgency: Urgency, name: String) {
        let entry = Entry { rank: Rank::new(urgency, self.arrival), name };
        // The old ticket goes only once the new one stands, so that no later run slips in. Errors come with the poll.
        let mut ticket = Ticket::new(&self.folder, entry);
        let _ = ticket.renew();
        (self.turn, self.ticket) = (None, Some(ticket));
    }

    /// Returns the runs whose turn comes earlier, in their order.
    fn runs_ahead(&mut self) -> Result<Vec<Entry>> {
        let ahead = self.ticket.as_mut().map_or(Ok(Vec::new()), |ticket| ticket.renew().and_then(|()| ticket.ahead()));
        ahead.with_context(|| self.unusable())
    }

    /// Returns whether the turn is ours. A lock whose file has been deleted shuts nobody out, so it is taken anew.
    fn try_take_turn(&mut self) -> Result<bool> {
        if !self.turn.as_ref().is_some_and(|lock| is_at(lock, &self.folder.join(TURN_LOCK))) {
            let lock = self.open_turn_lock().and_then(|file| Ok(try_lock(&file)?.then_some(file)));
            self.turn = lock.with_context(|| self.unusable())?;
        }
        Ok(self.turn.is_some())
    }

    fn open_turn_lock(&self) -> std::io::Result<File> {
        fs::create_dir_all(&self.folder).and_then(|()| open_lock_file(&self.folder.join(TURN_LOCK)))
    }

    fn unusable(&self) -> String {
        format!("cannot keep the queue in {}; set XDG_CACHE_HOME to a folder on a local disk", self.folder.display())
    }
}
