//! The executor of a screen with branches. When the screen needs other merges, it ends its tables or leaves its
//! cluster, builds on a thread of its own, and begins again with the new engines. The runner sees only a wait.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow};

use super::merges::{self, Outcome};
use crate::build::Step;
use crate::chess::uci::Interrupt;
use crate::cli::executor::Reopening;
use crate::cli::terminal::step_text;
use crate::journal::Record;
use crate::plan::contest::Pair;
use crate::plan::contest::screen::Merge;
use crate::run::input_hashes;
use crate::trial::{Event, Executor};

type Playing = Option<Box<dyn Executor>>;

pub struct MergingExecutor {
    /// There is none from a request for merges until they have been built.
    playing: Playing,
    building: Option<JoinHandle<Result<(Record, Playing)>>>,
    /// The tables of the latest executor.
    tables: usize,
    reopening: Arc<Reopening>,
    interrupt: Interrupt,
}

impl MergingExecutor {
    pub fn new(playing: Box<dyn Executor>, reopening: Reopening) -> Self {
        let (tables, reopening) = (playing.tables(), Arc::new(reopening));
        Self { playing: Some(playing), building: None, tables, reopening, interrupt: Interrupt::default() }
    }

    fn send(&self, event: Event) {
        let _ = self.reopening.events.send(event);
    }
}

/// A conflict comes with no executor, since the screen will ask for other merges.
fn rebuild(
    reopening: &Reopening,
    mut playing: Playing,
    wanted: &BTreeSet<Merge>,
    interrupt: &Interrupt,
) -> Result<(Record, Playing)> {
    let send = |event| drop(reopening.events.send(event));
    let mut queue = reopening.new_queue_place()?;
    // The turn passes from our tables to our builds, so no other run starts a game in between.
    queue.iter_mut().try_for_each(|place| place.take_turn_to_prepare(|| playing = None))?;
    drop(playing);
    let setup = reopening.plan.chess().context("only chess engines have branches")?;
    let on_step = |name: &str, step: Step| step_text(name, &step).into_iter().for_each(|text| send(Event::Note(text)));
    match merges::make(setup, wanted, &on_step, interrupt)? {
        Outcome::Conflict(conflict, failure) => {
            let failure = failure.map(|failure| format!("\n{failure}")).unwrap_or_default();
            send(Event::Advice(conflict.describe(&setup.patches) + &failure));
            Ok((Record::Conflict(conflict), None))
        }
        Outcome::Engines(engines) => {
            let plan = reopening.plan.with_merges(&engines);
            let watch = Arc::new(reopening.watch.continued_with(plan.inputs())?);
            let record = Record::Merges { engines, hashes: input_hashes(&plan, &watch) };
            Ok((record, Some(reopening.open(&plan, watch, queue)?)))
        }
    }
}

impl Executor for MergingExecutor {
    fn submit(&mut self, pair: &Arc<Pair>, legs: &[usize]) {
        self.playing.iter_mut().for_each(|playing| playing.submit(pair, legs));
    }

    fn cancel(&mut self) {
        self.playing.iter_mut().for_each(|playing| playing.cancel());
    }

    fn tables(&self) -> usize {
        self.playing.as_ref().map_or(self.tables, |playing| playing.tables())
    }

    fn poll_waiting(&mut self) -> bool {
        if let Some(thread) = self.building.take_if(|thread| thread.is_finished()) {
            match thread.join().unwrap_or_else(|_| Err(anyhow!("merging panicked, which is a bug"))) {
                Ok((record, playing)) => {
                    self.playing = playing;
                    self.send(Event::Merged(record));
                }
                Err(error) => self.send(Event::Failed(error.context("cannot build the merges of the branches"))),
            }
        }
        self.playing.as_mut().is_none_or(|playing| playing.poll_waiting())
    }

    fn request_merges(&mut self, wanted: BTreeSet<Merge>) {
        self.tables = self.tables();
        let (reopening, playing, interrupt) = (self.reopening.clone(), self.playing.take(), self.interrupt.clone());
        let work = move || rebuild(&reopening, playing, &wanted, &interrupt);
        match thread::Builder::new().name("merges".to_owned()).spawn(work) {
            Ok(thread) => self.building = Some(thread),
            Err(error) => self.send(Event::Failed(anyhow!("cannot start a thread: {error}"))),
        }
    }
}

/// The thread is not awaited, since it may be waiting for its turn. The reaper ends what it leaves.
impl Drop for MergingExecutor {
    fn drop(&mut self) {
        self.interrupt.set(true);
    }
}
