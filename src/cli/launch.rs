//! Starting a new run and resuming a stored one. The native commands and the drop-in both go through this module.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tokio::runtime::{self, Runtime};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::flags::ClusterFlags;
use crate::chess::book::Book;
use crate::chess::uci::TrafficHook;
use crate::journal::state::RunState;
use crate::journal::{Header, Record};
use crate::plan::{Plan, Subject};
use crate::platform::reaper::{self, Reaper};
use crate::run::folder::{RunFolder, StoredRun, new_folder};
use crate::run::{Observer, Run, check_inputs};
use crate::trial::{self, Event, Executor, Layout};

/// What a session needs apart from its plan.
pub struct Resources<'a> {
    /// The plan's book, if it is open already.
    pub book: Option<Book>,
    pub hook: Option<TrafficHook>,
    /// If this is set, the cluster's workers play the games.
    pub cluster: Option<&'a ClusterFlags>,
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
    pub fn start(plan: &Plan, storage: Storage, resources: Resources) -> Result<Self> {
        Self::open(plan, resources, |tables| {
            let header = Header::new(Arc::new(plan.clone()), plan.window(tables));
            let folder = match storage {
                Storage::Nowhere => None,
                Storage::Folder(path) => Some(RunFolder::create(path, &header)?),
                Storage::UnderResults => Some(RunFolder::create(&new_folder(plan.kind())?, &header)?),
            };
            Ok((folder, RunState::new(&header)))
        })
    }

    /// `plan` is the stored plan, changed at most in how it uses the machine and where it finds its files.
    pub fn resume(stored: StoredRun, plan: &Plan, resources: Resources, accepts_changed_files: bool) -> Result<Self> {
        let (hashes, warnings) = check_inputs(plan, &stored.state().hashes, accepts_changed_files)?;
        let reopen = |_| stored.upgrade()?.reopen().map(|(folder, state)| (Some(folder), state));
        let mut launch = Self::open(plan, resources, reopen)?;
        launch.warn(warnings)?;
        if hashes != launch.run.state.hashes {
            launch.run.record(Record::Hashes(hashes))?;
        }
        Ok(launch)
    }

    /// The folder is opened last, so that a run that cannot start leaves nothing behind and changes nothing.
    fn open(
        plan: &Plan,
        Resources { book, hook, cluster }: Resources,
        open_folder: impl FnOnce(usize) -> Result<(Option<RunFolder>, RunState)>,
    ) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let (sender, events) = mpsc::unbounded_channel();
        let can_be_played = cluster.is_none() || plan.chess().is_some();
        ensure!(can_be_played, "a cluster's workers play only chess; leave out --cluster");
        let mut openings = None;
        let executor: Box<dyn Executor> = match &plan.subject {
            Subject::Chess(setup) => {
                let book = book.map_or_else(|| trial::chess::open_book(setup, plan.seed), Ok)?;
                openings = Some(book.len() as u64);
                match cluster {
                    Some(cluster) => cluster.open(plan, setup, book, &sender)?,
                    None => {
                        Box::new(trial::chess::open(Layout::of(plan), setup, plan.parameters(), book, hook, &sender)?)
                    }
                }
            }
            Subject::Objective(setup) => Box::new(trial::objective::open(plan, setup, &sender)?),
            Subject::ConnectFour { depth } => Box::new(trial::connect_four::open(plan, *depth, &sender)?),
        };
        let (folder, state) = open_folder(executor.tables())?;
        Ok(Self { run: Run { state, folder, openings }, warnings: Vec::new(), executor, events, runtime })
    }

    pub fn raise_budget(&mut self, games: Option<u64>) -> Result<()> {
        games.map_or(Ok(()), |games| self.run.record(Record::Budget(games)))
    }

    pub fn warn(&mut self, warnings: Vec<String>) -> Result<()> {
        self.warnings.extend_from_slice(&warnings);
        warnings.into_iter().try_for_each(|warning| self.run.record(Record::Warning(warning)))
    }

    pub fn tables(&self) -> usize {
        self.executor.tables()
    }

    /// Plays until the run is finished, interrupted or has failed. The status of the returned state says which.
    pub fn play(self, observer: &mut dyn Observer) -> RunState {
        self.runtime.block_on(self.run.play(observer, self.executor, self.events))
    }
}

/// While the reaper exists, no child process outlives this one, even after a kill.
pub fn start_reaper() -> Result<Reaper> {
    reaper::start().context("cannot start the process that cleans up after a kill")
}
