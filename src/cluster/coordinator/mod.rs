//! The cluster as an executor. It talks to the server on a thread of its own, where it also checks the games.

mod audit;
mod batches;
mod desk;
mod queue;
mod roster;
mod service;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use desk::Desk;
use service::Service;
use tokio::runtime;
use tokio::sync::mpsc::{self, UnboundedSender};

use super::manifest::{self, Manifest};
use super::{Access, bundled};
use crate::chess::Tablebases;
use crate::chess::book::Book;
use crate::plan::contest::Pair;
use crate::plan::{ChessSetup, Plan};
use crate::trial::{Event, Events, Executor};

pub struct Settings {
    pub access: Access,
    pub scales_clocks: bool,
    /// In place of this machine's measured speed.
    pub speed: Option<f64>,
    /// The run fails once it has had no worker for this long.
    pub worker_timeout: Option<Duration>,
}

/// Dropping it sends the workers away and removes the run from the server.
pub struct Cluster {
    commands: Option<UnboundedSender<Command>>,
    tables: Arc<AtomicUsize>,
    thread: Option<JoinHandle<()>>,
}

enum Command {
    Submit(Arc<Pair>, Vec<usize>),
    Cancel,
}

/// Returns once the queue stands, so that any trouble with access shows before the run has a folder.
pub fn open(plan: &Plan, setup: &ChessSetup, book: Book, settings: Settings, events: &Events) -> Result<Cluster> {
    setup.adjudication.tablebase.as_ref().map(Tablebases::open).transpose()?;
    let is_scaled = settings.scales_clocks && manifest::limits(setup).any(|limit| limit.is_timed());
    let speed = is_scaled.then(|| settings.speed.map_or_else(|| bundled::speed(1), Ok)).transpose()?;
    let manifest = Manifest::of(setup, plan.parameters(), speed)?;
    let tables = Arc::<AtomicUsize>::default();
    let desk = Desk::new(setup.clone(), book, &manifest, events.clone(), tables.clone())?;

    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let service = runtime.block_on(Service::open(&settings, &manifest, setup, desk))?;
    let ((commands, received), events) = (mpsc::unbounded_channel(), events.clone());
    let work = move || {
        let serve = std::panic::AssertUnwindSafe(|| runtime.block_on(service.serve(received)));
        let outcome = std::panic::catch_unwind(serve)
            .unwrap_or_else(|_| Err(anyhow!("the coordinator panicked, which is a bug")));
        if let Err(error) = outcome {
            let _ = events.send(Event::Failed(error));
        }
        runtime.shutdown_background();
    };
    let thread = thread::Builder::new().name("cluster".to_owned()).spawn(work).context("cannot start a thread")?;
    Ok(Cluster { commands: Some(commands), tables, thread: Some(thread) })
}

impl Cluster {
    /// If the thread has ended, an event has said why.
    fn send(&self, command: Command) {
        let _ = self.commands.as_ref().map(|commands| commands.send(command));
    }
}

impl Executor for Cluster {
    fn submit(&mut self, pair: &Arc<Pair>, legs: &[usize]) {
        if !legs.is_empty() {
            self.send(Command::Submit(pair.clone(), legs.to_vec()));
        }
    }

    fn cancel(&mut self) {
        self.send(Command::Cancel);
    }

    fn tables(&self) -> usize {
        self.tables.load(Ordering::Relaxed)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.commands = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
