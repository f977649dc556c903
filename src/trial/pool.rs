//! The local executor: a thread for each table, and one queue from which each takes its next task.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::{BatchItem, Event, Events, Executor, Layout, Played, Task};
use crate::chess::uci::Interrupt;
use crate::plan::contest::Pair;
use crate::platform::{CoreSet, Exit, Stopwatch};

/// How long we wait for our own signal after a child got one.
const SHUTDOWN_LAG: Duration = Duration::from_millis(500);
const PAUSED: &str = "Highlander was stopped or suspended for a while, so what it was playing is played again";

/// A table plays one trial at a time. It is created and dropped on its own thread, as are the processes that it starts.
pub trait Table {
    /// Returns `None` if the trial was interrupted.
    fn play(&mut self, task: &Task) -> Result<Option<Played>>;

    /// Whether the trial's result may depend on how much time passes.
    fn is_timed(&self, task: &Task) -> bool;
}

pub struct Pool {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
    /// Each table has one. They change only under the queue's lock, so that a cancellation cannot hit a later task.
    interrupts: Vec<Interrupt>,
    has_paused: AtomicBool,
}

#[derive(Default)]
struct Queue {
    /// A pair's second game waits for the table that has the first, whose engines then need no new values. An idle
    /// table takes it all the same.
    waiting: VecDeque<(Task, Option<usize>)>,
    is_closed: bool,
    /// While this is set, no table takes a task, and each is dropped once it has finished the one that it has.
    is_held: bool,
    /// The tables that exist, and so may have processes.
    live_tables: usize,
}

impl Pool {
    pub fn start<T: Table>(
        layout: Layout,
        events: &Events,
        make_table: impl Fn(usize, Interrupt) -> T + Clone + Send + 'static,
    ) -> Result<Self> {
        let (tables, cores) = (layout.tables, layout.cores()?);
        let interrupts = (0..tables).map(|_| Interrupt::default()).collect();
        let shared =
            Arc::new(Shared { queue: Mutex::default(), changed: Condvar::new(), interrupts, has_paused: false.into() });
        let mut pool = Self { shared, threads: Vec::new() };
        for number in 0..tables {
            let (shared, events, make_table) = (pool.shared.clone(), events.clone(), make_table.clone());
            let cores = cores.get(number).cloned();
            let work = move || {
                let served = panic::catch_unwind(AssertUnwindSafe(|| {
                    cores.iter().try_for_each(CoreSet::pin).context("cannot pin a table to its cores")?;
                    shared.serve(number, || make_table(number, shared.interrupts[number].clone()), &events)
                }));
                if let Err(error) = served.unwrap_or_else(|_| Err(anyhow!("a table panicked, which is a bug"))) {
                    let _ = events.send(Event::Failed(error));
                }
            };
            let thread = thread::Builder::new().name(format!("table {}", number + 1)).spawn(work);
            pool.threads.push(thread.context("cannot start a thread for each table; lower the concurrency")?);
        }
        Ok(pool)
    }

    pub fn queue(&mut self, pair: &Arc<Pair>, legs: &[usize], batch_item: Option<Arc<BatchItem>>) {
        let task = |&leg| (Task { pair: pair.clone(), leg, batch_item: batch_item.clone() }, None);
        self.shared.lock().waiting.extend(legs.iter().map(task));
        legs.iter().for_each(|_| self.shared.changed.notify_one());
    }

    /// A held pool finishes the trials under way and ends its engines. The other tasks wait until it is let go.
    pub fn set_held(&mut self, is_held: bool) {
        if std::mem::replace(&mut self.shared.lock().is_held, is_held) != is_held {
            self.shared.changed.notify_all();
        }
    }

    /// Whether a held pool has come to rest, with no process left.
    pub fn is_at_rest(&self) -> bool {
        self.shared.lock().live_tables == 0
    }
}

impl Shared {
    fn serve<T: Table>(&self, number: usize, make_table: impl Fn() -> T, events: &Events) -> Result<()> {
        while self.await_release() {
            let mut table = make_table();
            while let Some(task) = self.take(number) {
                // Sending fails only when the run is over.
                let _ = events.send(Event::Started(task.clone()));
                if let Some(played) = self.play_without_pause(&mut table, &task, events)? {
                    let _ = events.send(Event::Finished(task, Box::new(played)));
                }
            }
            drop(table);
            self.lock().live_tables -= 1;
        }
        Ok(())
    }

    /// Waits while the pool is held, and counts the table that is then made. Returns `false` if the pool has closed.
    fn await_release(&self) -> bool {
        let is_held = |queue: &mut Queue| queue.is_held && !queue.is_closed;
        let mut queue = self.changed.wait_while(self.lock(), is_held).unwrap_or_else(PoisonError::into_inner);
        queue.live_tables += 1;
        !queue.is_closed
    }

    /// Plays a trial again if a pause of ours may have changed its result.
    fn play_without_pause(&self, table: &mut impl Table, task: &Task, events: &Events) -> Result<Option<Played>> {
        loop {
            let stopwatch = Stopwatch::start();
            let played = table.play(task);
            let may_be_changed = |played: &Played| table.is_timed(task) || played.outcome.describe_fault().is_some();
            if stopwatch.paused().is_zero() || played.as_ref().is_ok_and(|it| !it.as_ref().is_some_and(may_be_changed))
            {
                return played;
            }
            if !self.has_paused.swap(true, Ordering::Relaxed) {
                let _ = events.send(Event::Advice(PAUSED.to_owned()));
            }
        }
    }

    /// Returns `None` if the pool is held or closed.
    fn take(&self, table: usize) -> Option<Task> {
        let is_idle = |queue: &mut Queue| queue.waiting.is_empty() && !queue.is_closed && !queue.is_held;
        let mut queue = self.changed.wait_while(self.lock(), is_idle).unwrap_or_else(PoisonError::into_inner);
        if queue.is_held {
            return None;
        }
        let kept_for = |holder| queue.waiting.iter().position(|(_, kept_for)| *kept_for == holder);
        let place = kept_for(Some(table)).or_else(|| kept_for(None)).unwrap_or(0);
        let (task, _) = queue.waiting.remove(place)?;
        if let Some((other_leg, kept_for)) = queue.waiting.get_mut(place)
            && Arc::ptr_eq(&other_leg.pair, &task.pair)
        {
            *kept_for = Some(table);
        }
        self.interrupts[table].set(false);
        Some(task)
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Executor for Pool {
    fn submit(&mut self, pair: &Arc<Pair>, legs: &[usize]) {
        self.queue(pair, legs, None);
    }

    fn cancel(&mut self) {
        let mut queue = self.shared.lock();
        queue.waiting.clear();
        self.shared.interrupts.iter().for_each(|interrupt| interrupt.set(true));
    }

    fn tables(&self) -> usize {
        self.threads.len()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.cancel();
        self.shared.lock().is_closed = true;
        self.shared.changed.notify_all();
        for thread in self.threads.drain(..) {
            // A panic has been reported as an event.
            let _ = thread.join();
        }
    }
}

/// A process that was told to end along with us, by a shutdown or a batch system, has not failed.
pub(super) fn is_shutting_down(exit: Option<Exit>, interrupt: &Interrupt) -> bool {
    if exit.is_some_and(Exit::was_requested) {
        sleep_unless_interrupted(SHUTDOWN_LAG, interrupt);
    }
    interrupt.is_raised()
}

pub(super) fn sleep_unless_interrupted(duration: Duration, interrupt: &Interrupt) {
    let began = Instant::now();
    while !interrupt.is_raised() && began.elapsed() < duration {
        thread::sleep(duration.min(SHUTDOWN_LAG / 50));
    }
}
