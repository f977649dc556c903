//! `--queue` and `--priority`, until the run is launched.

use std::cell::RefCell;

use anyhow::{Result, ensure};

use super::flags::SessionFlags;
use super::{STARTED, terminal};
use crate::run::queue::QueuePlace;

/// Without `--queue` it has no place, and does nothing.
pub struct Queue {
    place: Option<RefCell<QueuePlace>>,
    is_quiet: bool,
}

impl Queue {
    pub fn of(flags: &SessionFlags) -> Result<Self> {
        ensure!(
            flags.priority.is_none() || flags.queue || flags.cluster.server.url().is_some(),
            "--priority ranks the runs of a queue or of a cluster; add --queue or --cluster, or leave it out"
        );
        let place = flags.queue.then(|| QueuePlace::open(flags.priority.unwrap_or(0), *STARTED)).transpose()?;
        Ok(Self { place: place.map(RefCell::new), is_quiet: flags.quiet })
    }

    /// Returns once no other queued run is playing. None plays again before this one is launched.
    pub fn take_turn_to_prepare(&self) -> Result<()> {
        let on_wait = || {
            if !self.is_quiet {
                terminal::note(
                    "Waiting until the queued run that is playing has paused, so as not to disturb its games",
                );
            }
        };
        self.place.as_ref().map_or(Ok(()), |place| place.borrow_mut().take_turn_to_prepare(on_wait))
    }

    pub fn into_place(self) -> Option<QueuePlace> {
        self.place.map(RefCell::into_inner)
    }
}
