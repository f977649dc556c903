//! Opening what plays a run's games: this machine's tables, in a queue or not, or a cluster.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::STARTED;
use super::flags::ClusterFlags;
use crate::chess::book::Book;
use crate::chess::uci::TrafficHook;
use crate::plan::{Plan, Subject};
use crate::run::queue::{QueuePlace, QueuedPool};
use crate::trial::{self, Events, Executor, InputWatch, Layout, Pool};

/// Where and how a session plays.
#[derive(Clone, Default)]
pub struct ExecutorSettings {
    pub hook: Option<TrafficHook>,
    /// If this is set, the cluster's workers play the games.
    pub cluster: Option<ClusterFlags>,
    /// The run's priority on that cluster, or in the queue.
    pub priority: i32,
}

/// An executor that has not yet joined a queue.
pub enum Opened {
    Tables(Pool),
    Cluster(Box<dyn Executor>),
}

/// All that it takes to open a session's executor again, with other engines.
pub struct Reopening {
    pub settings: ExecutorSettings,
    pub is_queued: bool,
    pub folder: Option<PathBuf>,
    /// The plan and the inputs with which the session began.
    pub plan: Plan,
    pub watch: Arc<InputWatch>,
    pub events: Events,
}

impl ExecutorSettings {
    /// `book` is the plan's, if it is open already.
    pub fn open(&self, plan: &Plan, book: Option<Book>, watch: Arc<InputWatch>, events: &Events) -> Result<Opened> {
        let can_be_played = self.cluster.is_none() || plan.chess().is_some();
        ensure!(can_be_played, "a cluster's workers play only chess; leave out --cluster");
        Ok(Opened::Tables(match &plan.subject {
            Subject::Chess(setup) => {
                let book = book.map_or_else(|| trial::chess::open_book(setup, plan.seed), Ok)?;
                if let Some(cluster) = &self.cluster {
                    return cluster.open(self.priority, plan, setup, book, watch, events).map(Opened::Cluster);
                }
                trial::chess::open(Layout::of(plan), setup, plan.parameters(), book, watch, self.hook.clone(), events)?
            }
            Subject::Objective(setup) => trial::objective::open(plan, setup, watch, events)?,
            Subject::ConnectFour { depth } => trial::connect_four::open(plan, *depth, events)?,
        }))
    }
}

impl Opened {
    pub fn tables(&self) -> usize {
        match self {
            Self::Tables(pool) => pool.tables(),
            Self::Cluster(cluster) => cluster.tables(),
        }
    }

    /// A run on a cluster plays nothing here, so it gives up its place.
    pub fn in_queue(
        self,
        queue: Option<QueuePlace>,
        folder: Option<&Path>,
        events: &Events,
    ) -> Result<Box<dyn Executor>> {
        Ok(match (self, queue.zip(folder)) {
            (Self::Tables(pool), Some((place, folder))) => Box::new(QueuedPool::new(pool, place, folder, events)?),
            (Self::Tables(pool), None) => Box::new(pool),
            (Self::Cluster(cluster), _) => cluster,
        })
    }
}

impl Reopening {
    /// The place has the rank of the session's first.
    pub fn new_queue_place(&self) -> Result<Option<QueuePlace>> {
        self.is_queued.then(|| QueuePlace::open(self.settings.priority, *STARTED)).transpose()
    }

    pub fn open(&self, plan: &Plan, watch: Arc<InputWatch>, queue: Option<QueuePlace>) -> Result<Box<dyn Executor>> {
        self.settings.open(plan, None, watch, &self.events)?.in_queue(queue, self.folder.as_deref(), &self.events)
    }
}
