//! Noticing that this process was stopped, as by Ctrl-Z, or that its machine was suspended or frozen.
//!
//! A thread looks at the clock at short intervals. A gap between two looks is a pause if it is long, or if SIGCONT came
//! in it. Whoever asks takes a look too, so the answer does not depend on which thread wakes first.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use super::signals::{listen_for_continue, was_continued};

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// A busy machine delays a thread for less than this.
const LONG_GAP: Duration = Duration::from_secs(1);

/// Both clocks are read, because only the calendar's runs while the machine is suspended.
static LAST_LOOK: Mutex<Option<(Instant, SystemTime)>> = Mutex::new(None);
static PAUSED_NANOS: AtomicU64 = AtomicU64::new(0);

/// Call this before any other thread is started.
pub fn watch_for_pauses() -> io::Result<()> {
    listen_for_continue();
    *LAST_LOOK.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), SystemTime::now()));
    let watch = || {
        loop {
            thread::sleep(LOOK_EVERY);
            paused_nanos();
        }
    };
    thread::Builder::new().name("pauses".to_owned()).spawn(watch).map(drop)
}

fn paused_nanos() -> u64 {
    if let Some(last) = &mut *LAST_LOOK.lock().unwrap_or_else(PoisonError::into_inner) {
        let has_signal = was_continued();
        let now = (Instant::now(), SystemTime::now());
        let gap = now.0 - last.0;
        if has_signal || gap.max(now.1.duration_since(last.1).unwrap_or_default()) > LONG_GAP {
            PAUSED_NANOS.fetch_add((gap.as_nanos() as u64).max(1), Ordering::Relaxed);
        }
        *last = now;
    }
    PAUSED_NANOS.load(Ordering::Relaxed)
}

/// Reads a clock that stands still in our pauses. Its instants compare only with each other.
pub fn now_without_pauses() -> Instant {
    Instant::now() - Duration::from_nanos(paused_nanos())
}

/// Measures time without our pauses. Starting one takes no lock.
#[derive(Clone, Copy)]
pub struct Stopwatch {
    pub began: Instant,
    paused_before: u64,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { began: Instant::now(), paused_before: PAUSED_NANOS.load(Ordering::Relaxed) }
    }

    pub fn paused(self) -> Duration {
        Duration::from_nanos(paused_nanos() - self.paused_before)
    }

    pub fn elapsed(self) -> Duration {
        // The clock is read first, so that a pause in between cannot count as elapsed.
        self.began.elapsed().saturating_sub(self.paused())
    }
}
