//! The executor that has workers play the games. Its own thread talks to the server and validates their games.

mod batches;
mod candidates;
mod queue;
mod registry;
mod replay;
mod service;
mod state;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
pub use replay::replay_game;
use service::Service;
use state::CoordinatorState;
use tokio::runtime;
use tokio::sync::mpsc::{self, UnboundedSender};

use super::manifest::Manifest;
use super::{Access, benchmark};
use crate::chess::Tablebases;
use crate::chess::book::Book;
use crate::plan::contest::Pair;
use crate::plan::{ChessSetup, Plan};
use crate::trial::{Event, Events, Executor, InputWatch};

pub struct CoordinatorConfig {
    pub access: Access,
    pub priority: i32,
    pub scales_clocks: bool,
    /// Nodes per second to assume in place of measuring this machine.
    pub speed: Option<f64>,
    /// The run fails once it has had no worker for this long.
    pub worker_timeout: Option<Duration>,
}

/// Dropping a coordinator tells the workers that the run is over, and removes the run from the server.
pub struct Coordinator {
    commands: Option<UnboundedSender<Command>>,
    tables: Arc<AtomicUsize>,
    thread: Option<JoinHandle<()>>,
}

enum Command {
    Submit(Arc<Pair>, Vec<usize>),
    Cancel,
}

/// Returns once the work queue exists, so that a wrong address or login fails before the run has a folder.
pub fn open(
    plan: &Plan,
    setup: &ChessSetup,
    book: Book,
    watch: Arc<InputWatch>,
    config: CoordinatorConfig,
    events: &Events,
) -> Result<Coordinator> {
    let tablebases = setup.adjudication.tablebase.as_ref().map(Tablebases::open).transpose()?;
    for warning in tablebases.into_iter().flat_map(|tablebases| tablebases.warnings) {
        let _ = events.send(Event::Warning(warning));
    }
    let is_scaled = config.scales_clocks && setup.all_limits().any(|limit| limit.is_timed());
    let speed = is_scaled.then(|| config.speed.map_or_else(|| benchmark::speed(1), Ok)).transpose()?;
    let manifest = Manifest::new(setup, plan.parameters(), &watch, speed)?;
    let state = CoordinatorState::new(setup.clone(), book, &manifest, events.clone())?;
    let tables = state.tables.clone();

    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let (service, reports) = runtime.block_on(Service::open(&config, &manifest, state, watch))?;
    let ((commands, received), events) = (mpsc::unbounded_channel(), events.clone());
    let work = move || {
        let serve = std::panic::AssertUnwindSafe(|| runtime.block_on(service.serve(received, reports)));
        let outcome = std::panic::catch_unwind(serve)
            .unwrap_or_else(|_| Err(anyhow!("the coordinator panicked, which is a bug")));
        if let Err(error) = outcome {
            let _ = events.send(Event::Failed(error));
        }
        runtime.shutdown_background();
    };
    let thread = thread::Builder::new().name("cluster".to_owned()).spawn(work).context("cannot start a thread")?;
    Ok(Coordinator { commands: Some(commands), tables, thread: Some(thread) })
}

impl Coordinator {
    /// Sending fails only if the thread has ended, and an `Event::Failed` has then reported why.
    fn send(&self, command: Command) {
        let _ = self.commands.as_ref().map(|commands| commands.send(command));
    }
}

impl Executor for Coordinator {
    fn submit(&mut self, pair: &Arc<Pair>, legs: &[usize]) {
        if !legs.is_empty() {
            self.send(Command::Submit(pair.clone(), legs.to_vec()));
        }
    }

    fn cancel(&mut self) {
        self.send(Command::Cancel);
    }

    /// This is 0 while nobody can play: no worker has just been heard from, or the server or its JetStream is away.
    fn tables(&self) -> usize {
        self.tables.load(Ordering::Relaxed)
    }
}

impl Drop for Coordinator {
    fn drop(&mut self) {
        self.commands = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
