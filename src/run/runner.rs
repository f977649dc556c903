//! Handing out pairs, counting their results in scheduled order, and recording both.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{self, MissedTickBehavior};

use super::Observer;
use super::folder::RunFolder;
use super::inputs::hash_inputs;
use super::pace::Pace;
use crate::journal::state::RunState;
use crate::journal::{Extent, FileHash, Record, Session, Status};
use crate::plan::contest::Tuning;
use crate::platform::{StopSignals, survive_file_size_limit};
use crate::text::unix_millis_now;
use crate::trial::{Event, Executor, Played, Task};

/// Records reach the disk in groups this far apart. A kill costs the games of the last group, which are played again.
const TICK: Duration = Duration::from_millis(200);
const ELAPSED_RECORDED_EVERY: Duration = Duration::from_secs(5);
const OTHER_TUNER: &str = "the tuner would not have chosen the earlier games, which were played by another release or \
                           on another kind of machine; it starts afresh from the last champion";

pub struct Run {
    pub state: RunState,
    /// Without a folder, nothing is stored.
    pub folder: Option<RunFolder>,
    /// The size of the book, until we have warned that it wraps round.
    pub openings: Option<u64>,
}

struct Runner<'a> {
    run: &'a mut Run,
    observer: &'a mut dyn Observer,
    executor: Box<dyn Executor>,
    began: Instant,
    elapsed_before: f64,
    elapsed_recorded: Instant,
    pace: Pace,
}

impl Run {
    /// Adds a fact to the journal and to the state.
    pub fn record(&mut self, record: Record) -> Result<()> {
        if let Some(folder) = &mut self.folder {
            folder.append(&record)?;
        }
        self.state.apply(record).map(drop)
    }

    /// Plays until the contest is over, a signal arrives or the run fails. The state's status says which.
    pub async fn play(
        mut self,
        observer: &mut dyn Observer,
        executor: Box<dyn Executor>,
        mut events: mpsc::UnboundedReceiver<Event>,
    ) -> RunState {
        let (began, elapsed_before) = (Instant::now(), self.state.elapsed);
        let pace = Pace::new(&self.state);
        let mut runner =
            Runner { run: &mut self, observer, executor, began, elapsed_before, elapsed_recorded: began, pace };
        let outcome = runner.play(&mut events).await;
        let elapsed = runner.elapsed();
        // The engines end while the last records are written.
        runner.executor.cancel();
        let Runner { executor, .. } = runner;
        if let Err(error) = self.conclude(outcome, elapsed) {
            (self.state.status, self.state.failure) = (Status::Failed, Some(format!("{error:#}")));
        }
        drop(executor);
        self.state
    }

    fn conclude(&mut self, outcome: Result<Status>, elapsed: f64) -> Result<()> {
        self.record(Record::Elapsed(elapsed))?;
        self.record(match outcome {
            Ok(status) => Record::End { status, reason: None },
            Err(error) => Record::End { status: Status::Failed, reason: Some(format!("{error:#}")) },
        })?;
        self.folder.take().map_or(Ok(()), |folder| folder.close(&self.state))
    }
}

impl Runner<'_> {
    async fn play(&mut self, events: &mut mpsc::UnboundedReceiver<Event>) -> Result<Status> {
        let mut signals = StopSignals::listen().context("cannot listen for signals")?;
        survive_file_size_limit()?;
        self.begin()?;
        let mut hashes = self.hash_in_background();
        let mut ticks = time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while !self.run.state.contest.is_finished() {
            tokio::select! {
                biased;
                () = signals.next() => return Ok(Status::Interrupted),
                _ = ticks.tick() => {
                    if let Some(Ok(found)) = hashes.as_mut().map(oneshot::Receiver::try_recv) {
                        hashes = None;
                        self.run.record(Record::Hashes(found))?;
                    }
                    self.tick()?;
                }
                event = events.recv() => self.handle(event.context("the executor has closed")?)?,
            }
        }
        if let Some(hashes) = hashes {
            self.run.record(Record::Hashes(hashes.await?))?;
        }
        Ok(Status::Finished)
    }

    fn begin(&mut self) -> Result<()> {
        let (version, tables) = (env!("CARGO_PKG_VERSION").to_owned(), self.executor.tables());
        if self.run.state.contest.tuning().is_some_and(Tuning::needs_new_tuner) {
            self.warn(OTHER_TUNER.to_owned())?;
        }
        self.run.record(Record::Session(Session { started: unix_millis_now() / 1000, version, tables }))?;
        for in_flight in self.run.state.in_flight() {
            self.executor.submit(&in_flight.pair, &in_flight.missing_legs().collect::<Vec<_>>());
        }
        self.follow_executor()?;
        self.advance()
    }

    /// Large engines take a while to hash, and no game should wait for that.
    fn hash_in_background(&self) -> Option<oneshot::Receiver<Vec<FileHash>>> {
        (self.run.folder.is_some() && self.run.state.hashes.is_empty()).then(|| {
            let (plan, (sender, receiver)) = (self.run.state.plan.clone(), oneshot::channel());
            std::thread::spawn(move || sender.send(hash_inputs(&plan)));
            receiver
        })
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        let (state, observer) = (&self.run.state, &mut *self.observer);
        match event {
            Event::Started(task) if state.awaits(&task.pair, task.leg) => observer.started(state, &task),
            Event::Finished(task, played) if state.awaits(&task.pair, task.leg) => {
                observer.finished(state, &task, &played)?;
                self.store(&task, *played)?;
                self.advance()
            }
            Event::Started(_) | Event::Finished(..) => Ok(()),
            Event::Joined(joined) => self.run.record(Record::Joined(joined)),
            Event::Warning(warning) => self.warn(warning),
            Event::Failed(error) => Err(error),
        }
    }

    fn warn(&mut self, warning: String) -> Result<()> {
        self.observer.warn(&warning);
        self.run.record(Record::Warning(warning))
    }

    fn store(&mut self, task: &Task, Played { outcome, details }: Played) -> Result<()> {
        let extent = self.run.folder.as_mut().map_or(Ok(Extent::default()), |folder| folder.append_details(details))?;
        self.run.record(Record::of_trial(task.pair.place.pair, task.leg, outcome, extent))
    }

    /// Hands out all it may after each single pair that is counted, so that what a tuner knows when it proposes a pair
    /// does not depend on how the games happened to finish.
    fn advance(&mut self) -> Result<()> {
        self.end_tuning_when_due()?;
        loop {
            while let Some(pair) = self.run.state.next_pair() {
                self.run.record(Record::Pair(pair.clone().into()))?;
                let legs: Vec<_> = pair.legs().collect();
                self.executor.submit(&Arc::new(pair), &legs);
            }
            let Some((counted, record)) = self.run.state.count_next() else { return Ok(()) };
            if let Some(folder) = &mut self.run.folder {
                folder.append(&record)?;
                folder.export(&self.run.state, &counted)?;
            }
            self.end_tuning_when_due()?;
            let state = &self.run.state;
            self.observer.counted(state, &counted)?;
            if state.contest.stage() != counted.pair.stage {
                self.executor.cancel();
            }
            if let Some(player) = state.contest.broken_player().filter(|_| !state.contest.is_finished()) {
                let last_fault = counted.trials.iter().rev().find_map(|trial| trial.outcome.describe_fault());
                bail!(too_many_faults(state, player, &last_fault.unwrap_or_default()));
            }
            self.warn_of_wrapping(counted.pair.opening)?;
        }
    }

    fn end_tuning_when_due(&mut self) -> Result<()> {
        let result = self.run.state.contest.tuning().and_then(Tuning::due_result);
        result.map_or(Ok(()), |findings| self.run.record(Record::Tuned(findings.into())))
    }

    fn warn_of_wrapping(&mut self, opening: u64) -> Result<()> {
        let has_wrapped = |&mut openings: &mut u64| match self.run.state.contest.tuning() {
            Some(tuning) => tuning.has_reused_openings(),
            None => opening >= openings,
        };
        let Some(openings) = self.run.openings.take_if(has_wrapped) else { return Ok(()) };
        self.warn(format!(
            "the book's {openings} openings are used up, so it wraps round; deterministic engines will repeat games"
        ))
    }

    fn tick(&mut self) -> Result<()> {
        self.run.state.elapsed = self.elapsed();
        if self.elapsed_recorded.elapsed() >= ELAPSED_RECORDED_EVERY {
            self.elapsed_recorded = Instant::now();
            self.run.record(Record::Elapsed(self.run.state.elapsed))?;
        }
        if let Some(games) = self.pace.new_budget(&self.run.state) {
            self.run.record(Record::Pace(games))?;
        }
        self.follow_executor()?;
        self.advance()?;
        self.observer.tick(&self.run.state);
        self.run.folder.as_mut().map_or(Ok(()), |folder| folder.commit(&self.run.state))
    }

    fn follow_executor(&mut self) -> Result<()> {
        let window = self.run.state.plan.window(self.executor.tables());
        if window == self.run.state.window { Ok(()) } else { self.run.record(Record::Window(window)) }
    }

    fn elapsed(&self) -> f64 {
        self.elapsed_before + self.began.elapsed().as_secs_f64()
    }
}

fn too_many_faults(state: &RunState, player: usize, description: &str) -> anyhow::Error {
    let games = state.plan.fault_limit.unwrap_or_default();
    let what = match state.plan.tune() {
        Some(_) => format!("{games} {}s in a row ended in a fault, and the start values fault too", state.plan.unit()),
        None => format!("`{}` faulted in {games} games in a row", state.plan.players(state.contest.stage())[player]),
    };
    anyhow!("{what} (in the last it {description}); the evidence is in the run's `faults` folder")
}
