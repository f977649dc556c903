//! Handing out pairs, counting their results in scheduled order, and recording both.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tokio::sync::mpsc;
use tokio::task::yield_now;
use tokio::time::{self, MissedTickBehavior};

use super::Observer;
use super::clock_advice::ClockAdvice;
use super::folder::RunFolder;
use super::pace::Pace;
use super::play_time::PlayTime;
use crate::chess::book::UnusedOpenings;
use crate::journal::state::{Counted, RunState};
use crate::journal::{Extent, Machine, Record, Session, Status};
use crate::plan::SMALL_WINDOW;
use crate::plan::contest::screen::Screen;
use crate::plan::contest::{Pair, Tuning};
use crate::text::unix_millis_now;
use crate::trial::{Event, Executor, Played, Task};

/// Records reach the disk in groups this far apart. A kill costs the games of the last group, which are played again.
const TICK: Duration = Duration::from_millis(200);
const ELAPSED_RECORDED_EVERY: Duration = Duration::from_secs(5);
/// However many pairs there are to hand out or to count, the runner looks for a stop this often.
const LONGEST_STEP: Duration = Duration::from_millis(50);
/// After so many games in a row without a position, `data` is taken to get none.
const MAX_EMPTY_GAMES: u64 = 1000;
const OTHER_TUNER: &str = "the tuner would not have chosen the earlier games, which were played by another release or \
                           on another kind of machine; a new one goes on from the last champion";

pub struct Run {
    pub state: RunState,
    /// Without a folder, nothing is stored.
    pub folder: Option<RunFolder>,
    /// The size of the book, until we have warned that it wraps round.
    pub openings: Option<u64>,
    /// Only `data` has these.
    pub unused_openings: Option<UnusedOpenings>,
}

struct Runner<'a> {
    run: &'a mut Run,
    observer: &'a mut dyn Observer,
    executor: Box<dyn Executor>,
    play_time: PlayTime,
    elapsed_recorded: Instant,
    pace: Pace,
    clock_advice: ClockAdvice,
    /// Whether pairs are waiting to be handed out or counted.
    is_behind: bool,
    has_warned_of_window: bool,
    awaits_merges: bool,
}

impl Run {
    /// Adds a fact to the journal and to the state.
    pub fn record(&mut self, record: Record) -> Result<()> {
        if let Some(folder) = &mut self.folder {
            folder.append(&record)?;
        }
        self.state.apply(record).map(drop)
    }

    /// Plays until the contest is over, `stop` is ready or the run fails. The state's status says which.
    pub async fn play(
        mut self,
        observer: &mut dyn Observer,
        executor: Box<dyn Executor>,
        mut events: mpsc::UnboundedReceiver<Event>,
        stop: impl Future<Output = ()>,
    ) -> RunState {
        let mut runner = Runner {
            play_time: PlayTime::start(self.state.elapsed),
            elapsed_recorded: Instant::now(),
            pace: Pace::default(),
            clock_advice: ClockAdvice::default(),
            is_behind: false,
            has_warned_of_window: false,
            awaits_merges: false,
            run: &mut self,
            observer: &mut *observer,
            executor,
        };
        let outcome = runner.play(&mut events, stop).await;
        let elapsed = runner.play_time.update(false);
        // The engines end while the last records are written.
        runner.executor.cancel();
        let Runner { executor, .. } = runner;
        match self.conclude(outcome, elapsed) {
            Ok(warnings) => warnings.iter().for_each(|warning| observer.advise(warning)),
            Err(error) => (self.state.status, self.state.failure) = (Status::Failed, Some(format!("{error:#}"))),
        }
        drop(executor);
        self.state
    }

    fn record_time(&mut self, elapsed: f64) -> Result<()> {
        self.record(Record::Elapsed(elapsed))?;
        self.record(Record::Clock(unix_millis_now() / 1000))
    }

    fn conclude(&mut self, outcome: Result<Status>, elapsed: f64) -> Result<Vec<String>> {
        self.record_time(elapsed)?;
        self.record(match outcome {
            Ok(status) => Record::End { status, reason: None },
            Err(error) => Record::End { status: Status::Failed, reason: Some(format!("{error:#}")) },
        })?;
        self.folder.take().map_or(Ok(Vec::new()), |folder| folder.close(&self.state))
    }
}

impl Runner<'_> {
    async fn play(
        &mut self,
        events: &mut mpsc::UnboundedReceiver<Event>,
        stop: impl Future<Output = ()>,
    ) -> Result<Status> {
        self.begin()?;
        let (mut ticks, mut stop) = (time::interval(TICK), pin!(stop));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while !self.run.state.contest.is_finished() {
            if self.is_behind {
                // Signals and timers are noticed only while the task has yielded.
                yield_now().await;
            }
            tokio::select! {
                biased;
                () = &mut stop => return Ok(Status::Interrupted),
                _ = ticks.tick() => self.tick()?,
                () = async {}, if self.is_behind => self.advance()?,
                event = events.recv() => self.handle(event.context("the executor has closed")?)?,
            }
        }
        Ok(Status::Finished)
    }

    fn begin(&mut self) -> Result<()> {
        let (version, tables) = (env!("CARGO_PKG_VERSION").to_owned(), self.executor.tables());
        if self.run.state.contest.tuning().is_some_and(Tuning::needs_new_tuner) {
            self.warn(OTHER_TUNER.to_owned())?;
        }
        let (started, machine) = (unix_millis_now() / 1000, Some(Machine::this_one()));
        self.run.record(Record::Session(Session { started, version, tables, machine }))?;
        self.run.state.check_faults()?;
        self.keep_time()?;
        for in_flight in self.run.state.in_flight() {
            self.executor.submit(&in_flight.pair, &in_flight.missing_legs().collect::<Vec<_>>());
        }
        self.follow_executor()?;
        self.advance()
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
            Event::Merged(record) => {
                self.awaits_merges = matches!(record, Record::Conflict(_));
                self.run.record(record)?;
                if self.awaits_merges {
                    self.request_merges();
                }
                self.advance()
            }
            Event::Note(note) => {
                observer.note(&note);
                Ok(())
            }
            Event::Warning(warning) => self.warn(warning),
            Event::Advice(advice) => self.advise(advice),
            Event::Failed(error) => Err(error),
        }
    }

    fn warn(&mut self, warning: String) -> Result<()> {
        self.observer.warn(&warning);
        self.run.record(Record::Warning(warning))
    }

    fn advise(&mut self, advice: String) -> Result<()> {
        self.observer.advise(&advice);
        self.run.record(Record::Warning(advice))
    }

    fn store(&mut self, task: &Task, Played { outcome, details }: Played) -> Result<()> {
        let (pair, folder) = (task.pair.place.pair, self.run.folder.as_mut());
        let extent = folder.map_or(Ok(Extent::default()), |folder| folder.append_details(pair, &outcome, details))?;
        self.run.record(Record::of_trial(pair, task.leg, outcome, extent))
    }

    /// Hands out all it may after each single pair that is counted, so that what a tuner knows when it proposes a pair
    /// does not depend on how the games happened to finish.
    fn advance(&mut self) -> Result<()> {
        self.end_tuning_when_due()?;
        let began = Instant::now();
        while began.elapsed() < LONGEST_STEP {
            if let Some(pair) = self.next_pair()? {
                self.run.record(Record::Pair(pair.clone().into()))?;
                let legs: Vec<_> = pair.legs().collect();
                self.executor.submit(&Arc::new(pair), &legs);
            } else if let Some((counted, record)) = self.run.state.count_next() {
                self.follow_count(&counted, &record)?;
            } else {
                self.is_behind = false;
                if !self.awaits_merges && self.run.state.contest.screen().is_some_and(Screen::lacks_merges) {
                    self.request_merges();
                }
                return Ok(());
            }
        }
        self.is_behind = true;
        Ok(())
    }

    /// The run fails for want of openings only when all the games on the others have been counted.
    fn next_pair(&mut self) -> Result<Option<Pair>> {
        let Run { state, unused_openings, .. } = &mut *self.run;
        match (state.next_pair(), unused_openings) {
            (Some(pair), Some(unused)) => match unused.take(pair.opening) {
                Ok(opening) => Ok(Some(Pair { opening, ..pair })),
                Err(_) if state.in_flight().next().is_some() => Ok(None),
                Err(error) => Err(error),
            },
            (pair, _) => Ok(pair),
        }
    }

    fn request_merges(&mut self) {
        self.awaits_merges = true;
        self.executor.request_merges(self.run.state.contest.screen().map(Screen::wanted_merges).unwrap_or_default());
    }

    fn follow_count(&mut self, counted: &Counted, record: &Record) -> Result<()> {
        if let Some(folder) = &mut self.run.folder {
            folder.append(record)?;
            if let Some(positions) = folder.export(&self.run.state, counted)? {
                self.run.record(Record::Positions(positions))?;
            }
        }
        self.end_tuning_when_due()?;
        self.observer.counted(&self.run.state, counted)?;
        for advice in self.clock_advice.after(&self.run.state, counted) {
            self.advise(advice)?;
        }
        let state = &self.run.state;
        if state.contest.is_void(&counted.pair) {
            self.executor.cancel();
        }
        if let Some(player) = state.contest.broken_player().filter(|_| !state.contest.is_finished()) {
            let last_fault = counted.trials.iter().rev().find_map(|trial| trial.outcome.describe_fault());
            bail!(too_many_faults(state, &counted.pair, player, &last_fault.unwrap_or_default()));
        }
        state.check_faults()?;
        ensure!(
            state.contest.self_play().is_none_or(|contest| contest.empty_games_in_a_row < MAX_EMPTY_GAMES),
            "{MAX_EMPTY_GAMES} games in a row gave no position; the engine must report scores, \
             and --max-score and the adjudication must let games be played"
        );
        self.warn_of_wrapping(counted.pair.opening)
    }

    fn end_tuning_when_due(&mut self) -> Result<()> {
        let result = self.run.state.contest.tuning().and_then(Tuning::due_result);
        result.map_or(Ok(()), |findings| self.run.record(Record::Tuned(findings.into())))
    }

    fn end_test_when_due(&mut self) -> Result<()> {
        let state = &self.run.state;
        let is_due = state.time_cap().is_some_and(|cap| state.elapsed >= cap) && !state.contest.is_finished();
        if is_due { self.run.record(Record::OutOfTime) } else { Ok(()) }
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
        self.keep_time()?;
        if let Some(games) = self.pace.new_budget(&self.run.state) {
            self.run.record(Record::Pace(games))?;
        }
        self.follow_executor()?;
        self.advance()?;
        self.end_test_when_due()?;
        self.observer.tick(&self.run.state);
        let warnings = self.run.folder.as_mut().map_or(Ok(Vec::new()), |folder| folder.commit(&self.run.state))?;
        warnings.iter().for_each(|warning| self.observer.advise(warning));
        Ok(())
    }

    /// A run that waits records only the start and the end of its wait, however many days lie between.
    fn keep_time(&mut self) -> Result<()> {
        let (is_waiting, state) = (self.executor.poll_waiting(), &mut self.run.state);
        let (elapsed, has_changed) = (self.play_time.update(!is_waiting), is_waiting != state.is_waiting);
        (state.elapsed, state.updated) = (elapsed, Some((unix_millis_now() / 1000) as f64));
        if has_changed {
            self.run.record(Record::Waiting(is_waiting))?;
            self.run.folder.iter_mut().for_each(RunFolder::refresh_with_next_commit);
        }
        if has_changed || (!is_waiting && self.elapsed_recorded.elapsed() >= ELAPSED_RECORDED_EVERY) {
            self.elapsed_recorded = Instant::now();
            self.run.record_time(elapsed)?;
        }
        Ok(())
    }

    /// A tune's games depend on its window, so one that has lost its workers keeps the window for their return.
    fn follow_executor(&mut self) -> Result<()> {
        if self.executor.tables() == 0 && self.run.state.plan.tune().is_some() {
            return Ok(());
        }
        let (state, games) = (&self.run.state, self.run.state.contest.budget());
        let (window, unit) = (state.plan.window(self.executor.tables(), games), state.plan.unit());
        let is_tuning = state.contest.tuning().is_some_and(|tuning| !tuning.is_verifying());
        let small_budget = games.filter(|&games| is_tuning && window > SMALL_WINDOW && 2 * window > games / 20);
        if let Some(games) = small_budget.filter(|_| !self.has_warned_of_window) {
            self.has_warned_of_window = true;
            self.warn(format!(
                "a window of {window} pairs is large for a budget of {games} {unit}s, so the tuner learns from results \
                 late; lower --window or --concurrency, or raise the budget"
            ))?;
        }
        if window == self.run.state.window { Ok(()) } else { self.run.record(Record::Window(window)) }
    }
}

fn too_many_faults(state: &RunState, pair: &Pair, player: usize, description: &str) -> anyhow::Error {
    let (games, seat) = (state.plan.fault_limit.unwrap_or_default(), usize::from(pair.players[1] == player));
    let what = match state.plan.tune() {
        Some(_) => format!("{games} {}s in a row ended in a fault, and the start values fault too", state.plan.unit()),
        None => format!("`{}` faulted in {games} games in a row", state.plan.seat_name(pair, seat)),
    };
    anyhow!("{what} (in the last it {description}); the evidence is in the run's `faults` folder")
}
