//! Starting a new run and resuming a stored one. The native commands and the drop-in both go through this module.

use std::path::{self, Path};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, process, thread};

use anyhow::{Context, Result};
use tokio::runtime::{self, Runtime};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::executor::{ExecutorSettings, Reopening};
use super::screen::MergingExecutor;
use super::{Exit, STARTED};
use crate::chess::book::{Book, UnusedOpenings};
use crate::journal::state::RunState;
use crate::journal::{Header, Record};
use crate::plan::{PatchKind, Plan};
use crate::platform::reaper::{self, Reaper};
use crate::platform::{StopSignals, canonical_path};
use crate::run::folder::{RunFolder, StoredRun, new_folder, prepare_for_git_engines, store_piped_book};
use crate::run::queue::QueuePlace;
use crate::run::{CheckedInputs, Observer, Run, check_inputs, input_hashes, plan_warnings};
use crate::trial::{self, Event, Executor, InputWatch};

/// A run that has not stopped this long after a signal is stuck, as on a pipe that nobody reads.
const LONGEST_STOP: Duration = Duration::from_secs(5);

/// What a session needs apart from its plan.
pub struct Resources {
    /// The plan's book, if it is open already.
    pub book: Option<Book>,
    pub settings: ExecutorSettings,
    pub queue: Option<QueuePlace>,
}

/// Where a new run is stored.
#[derive(Clone, Copy)]
pub enum Storage<'a> {
    Nowhere,
    Folder(&'a Path),
    UnderResults,
}

/// A run that is ready for its first game.
pub struct Launch {
    pub run: Run,
    /// The front end has yet to show these warnings, which are already recorded.
    pub warnings: Vec<String>,
    executor: Box<dyn Executor>,
    events: UnboundedReceiver<Event>,
    runtime: Runtime,
}

impl Launch {
    pub fn start(mut plan: Plan, storage: Storage, resources: Resources) -> Result<Self> {
        plan.exclude_outputs(*STARTED);
        let piped_book = resources.book.as_ref().filter(|_| has_piped_book(&plan)).map(|book| book.text().to_owned());
        let watch = Arc::new(InputWatch::new(plan.inputs(), !matches!(storage, Storage::Nowhere)));
        let mut launch = Self::open(&plan, resources, watch.clone(), |tables| {
            let path = match storage {
                Storage::Nowhere => return Ok((None, RunState::new(&Header::new(plan.clone(), tables)))),
                Storage::Folder(path) => path.to_owned(),
                Storage::UnderResults => new_folder(plan.kind())?,
            };
            fs::create_dir_all(&path).with_context(|| format!("cannot create the folder {}", path.display()))?;
            prepare_for_git_engines(&path, &plan)?;
            let (mut plan, mut hashes) = (plan.clone(), input_hashes(&plan, &watch));
            hashes.extend(
                piped_book.map(|text| store_piped_book(&path::absolute(&path)?, &text, &mut plan)).transpose()?,
            );
            // JSON holds only paths that are text.
            let folder = canonical_path(&path).ok().filter(|folder| folder.to_str().is_some());
            let header = Header { folder, ..Header::new(plan, tables) };
            let (folder, mut state) = (RunFolder::create(&path, &header, hashes.clone())?, RunState::new(&header));
            state.apply(Record::Hashes(hashes))?;
            Ok((Some(folder), state))
        })?;
        launch.warn(plan_warnings::test_of_nothing(&plan, &watch))?;
        launch.warn(plan_warnings::equal_benches(&plan, &watch))?;
        launch.warn(plan_warnings::unbalanced_match(&launch.run.state))?;
        launch.warn_of_short_book().map(|()| launch)
    }

    /// `plan` is the stored plan, changed at most in how it uses the machine, where it finds its files and how it
    /// verifies.
    pub fn resume(stored: StoredRun, plan: &Plan, resources: Resources, accepts_changed_files: bool) -> Result<Self> {
        let CheckedInputs { watch, hashes, warnings } =
            check_inputs(plan, &stored.state().hashes, accepts_changed_files)?;
        let reopen = |_| stored.open_data_file(plan)?.upgrade()?.reopen().map(|(folder, state)| (Some(folder), state));
        let mut launch = Self::open(plan, resources, Arc::new(watch), reopen)?;
        launch.warn(warnings)?;
        if hashes != launch.run.state.hashes {
            launch.run.record(Record::Hashes(hashes))?;
        }
        Ok(launch)
    }

    /// The folder is opened last, so that a run that cannot start leaves nothing behind and changes nothing.
    fn open(
        plan: &Plan,
        Resources { book, settings, queue }: Resources,
        watch: Arc<InputWatch>,
        open_folder: impl FnOnce(usize) -> Result<(Option<RunFolder>, RunState)>,
    ) -> Result<Self> {
        let (runtime, (sender, events)) = (new_runtime()?, mpsc::unbounded_channel());
        let open_book = |setup| trial::chess::open_book(setup, plan.seed);
        let book = book.map(Ok).or_else(|| plan.chess().map(open_book)).transpose()?;
        let unused_openings = plan.data().and_then(|_| book.clone()).map(UnusedOpenings::new);
        let openings = book.as_ref().filter(|_| unused_openings.is_none()).map(Book::opening_count);
        let opened = settings.open(plan, book, watch.clone(), &sender)?;
        let (folder, state) = open_folder(opened.tables())?;
        let (is_queued, path) = (queue.is_some(), folder.as_ref().map(RunFolder::path));
        let mut executor = opened.in_queue(queue, path, &sender)?;
        if plan.patches().iter().any(|patch| patch.kind == PatchKind::Branch) {
            // A book that came through a pipe can be read again only from the run's folder.
            let plan = if has_piped_book(plan) { Plan::clone(&state.plan) } else { plan.clone() };
            let reopening =
                Reopening { settings, is_queued, folder: path.map(Path::to_owned), plan, watch, events: sender };
            executor = Box::new(MergingExecutor::new(executor, reopening));
        }
        Ok(Self {
            run: Run { state, folder, openings, unused_openings },
            warnings: Vec::new(),
            executor,
            events,
            runtime,
        })
    }

    /// Records a higher budget, more time, or another verification.
    pub fn extend(&mut self, records: Vec<Record>) -> Result<()> {
        let has_any = !records.is_empty();
        records.into_iter().try_for_each(|record| self.run.record(record))?;
        if has_any { self.warn_of_short_book() } else { Ok(()) }
    }

    fn warn_of_short_book(&mut self) -> Result<()> {
        let Run { state, openings, .. } = &self.run;
        self.warn(
            openings.and_then(|openings| plan_warnings::short_book(&state.plan, state.contest.budget(), openings)),
        )
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) -> Result<()> {
        warnings.into_iter().try_for_each(|warning| {
            self.warnings.push(warning.clone());
            self.run.record(Record::Warning(warning))
        })
    }

    pub fn tables(&self) -> usize {
        self.executor.tables()
    }

    /// Plays until the run is finished, interrupted or has failed. The status of the returned state says which.
    pub fn play(self, observer: &mut dyn Observer) -> Result<RunState> {
        let mut signals =
            self.runtime.block_on(async { StopSignals::listen() }).context("cannot listen for signals")?;
        let _has_ended = exit_if_stuck()?;
        Ok(self.runtime.block_on(self.run.play(observer, self.executor, self.events, signals.next())))
    }
}

fn has_piped_book(plan: &Plan) -> bool {
    plan.chess().and_then(|setup| setup.book.as_ref()).is_some_and(|book| book.is_piped())
}

pub fn new_runtime() -> Result<Runtime> {
    Ok(runtime::Builder::new_current_thread().enable_all().build()?)
}

/// Ends the process if a stop signal has not led to the drop of the returned handle in time. That is as safe as a kill.
fn exit_if_stuck() -> Result<oneshot::Sender<()>> {
    let (runtime, (sender, has_ended)) = (new_runtime()?, oneshot::channel());
    let mut signals = runtime.block_on(async { StopSignals::listen() })?;
    let watch = async move {
        signals.next().await;
        if timeout(LONGEST_STOP, has_ended).await.is_err() {
            process::exit(Exit::Interrupted as i32);
        }
    };
    thread::Builder::new().name("stop".to_owned()).spawn(move || runtime.block_on(watch))?;
    Ok(sender)
}

/// While the reaper exists, no child process outlives this one, even after a kill.
pub fn start_reaper() -> Result<Reaper> {
    reaper::start().context("cannot arrange for the engines to end after a kill")
}
