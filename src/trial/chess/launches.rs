//! Staggered launches: hundreds of engines that start at once would starve the first games of CPU time.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::chess::uci::Interrupt;

/// A launch that takes longer is probably waiting and not working, so it no longer holds up others.
const LONGEST_TURN: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Launches {
    /// When each launch under way began.
    under_way: Mutex<Vec<Instant>>,
    ended: Condvar,
    at_once: usize,
}

/// Permission to start engines. Dropping it lets the next table launch.
pub struct Turn<'a>(&'a Launches, Instant);

impl Launches {
    pub fn new(at_once: usize) -> Self {
        Self { under_way: Mutex::default(), ended: Condvar::new(), at_once }
    }

    /// Returns `None` if the wait was interrupted.
    pub fn await_turn(&self, interrupt: &Interrupt) -> Option<Turn<'_>> {
        let mut under_way = self.under_way.lock().unwrap_or_else(PoisonError::into_inner);
        while !interrupt.is_raised() {
            under_way.retain(|began| began.elapsed() < LONGEST_TURN);
            if under_way.len() < self.at_once {
                let now = Instant::now();
                under_way.push(now);
                return Some(Turn(self, now));
            }
            under_way = self.ended.wait_timeout(under_way, POLL_INTERVAL).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.under_way.lock().unwrap_or_else(PoisonError::into_inner).retain(|&began| began != self.1);
        self.0.ended.notify_one();
    }
}
