//! The executor of a queued run: this machine's tables, which play only in the run's turn.

use std::path::{self, Path};
use std::sync::Arc;

use anyhow::Result;

use super::QueuePlace;
use super::ticket::{Entry, Urgency};
use crate::plan::contest::Pair;
use crate::trial::{Event, Events, Executor, Pool};

pub struct QueuedPool {
    /// This is declared before the place, so that the engines have ended when the next run begins.
    pool: Pool,
    place: QueuePlace,
    /// This stays set while the run is giving way, until its last engine has ended.
    is_playing: bool,
    events: Events,
    last_note: Option<String>,
}

impl QueuedPool {
    /// The other runs name this one by its `folder`.
    pub fn new(mut pool: Pool, mut place: QueuePlace, folder: &Path, events: &Events) -> Result<Self> {
        pool.set_held(true);
        place.line_up(Urgency::Priority(place.priority), path::absolute(folder)?.display().to_string());
        Ok(Self { pool, place, is_playing: false, events: events.clone(), last_note: None })
    }

    fn follow_queue(&mut self) -> Result<()> {
        let (mut ahead, own) = (self.place.runs_ahead()?, Urgency::Priority(self.place.priority));
        ahead.retain(|other| !self.is_playing || other.rank.urgency() > own);
        let may_play = ahead.is_empty() && self.place.try_take_turn()?;
        self.pool.set_held(!may_play);
        self.is_playing = may_play || (self.is_playing && !self.pool.is_at_rest());
        if !self.is_playing {
            self.place.turn = None;
        }
        let note = (!may_play).then(|| wait_text(&ahead, self.is_playing));
        if note != self.last_note {
            let _ = self.events.send(Event::Note(note.clone().unwrap_or_else(|| "It is this run's turn".to_owned())));
            self.last_note = note;
        }
        Ok(())
    }
}

fn wait_text(ahead: &[Entry], is_playing: bool) -> String {
    match ahead {
        [] => "Waiting for another queued run to pause or end".to_owned(),
        [first, ..] if is_playing => format!("When the games in flight end, this run gives way to {}", first.name),
        [only] => format!("Waiting behind {}", only.name),
        [first, others @ ..] => format!("Waiting behind {} and {} more", first.name, others.len()),
    }
}

impl Executor for QueuedPool {
    fn submit(&mut self, pair: &Arc<Pair>, legs: &[usize]) {
        self.pool.submit(pair, legs);
    }

    fn cancel(&mut self) {
        self.pool.cancel();
    }

    /// The number stays the same during a wait, and with it the window and the games of a tune.
    fn tables(&self) -> usize {
        self.pool.tables()
    }

    fn poll_waiting(&mut self) -> bool {
        if let Err(error) = self.follow_queue() {
            let _ = self.events.send(Event::Failed(error));
        }
        !self.is_playing
    }
}
