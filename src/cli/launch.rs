//! From a plan to an exit status: what every command that plays has in common.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tokio::runtime::{self, Runtime};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::Exit;
use super::flags::{ClusterFlags, OutputFlags, RunFlags, draw_seed};
use crate::chess::book::Book;
use crate::cli::terminal::{self, Progress};
use crate::journal::state::RunState;
use crate::journal::{FORMAT, Header, Record, Status};
use crate::plan::contest::Contest;
use crate::plan::{Plan, Subject};
use crate::platform::keeper::{self, Keeper};
use crate::platform::usable_cores;
use crate::report::{PAGE_FILE, Summary, text};
use crate::run::folder::{Folder, Locked, resume_command};
use crate::run::{Run, open_traffic_log};
use crate::stats::Verdict;
use crate::trial::{self, Event, Executor};

/// A run that is being prepared. From here on, no process that we start outlives us.
pub struct NewRun<'a> {
    pub seed: u64,
    flags: &'a RunFlags,
    _keeper: Keeper,
}

impl<'a> NewRun<'a> {
    pub fn begin(flags: &'a RunFlags) -> Result<Self> {
        flags.out.as_deref().map(Folder::check_vacant).transpose()?;
        Ok(Self { seed: flags.seed.unwrap_or_else(draw_seed), flags, _keeper: start_keeper()? })
    }

    /// `book` saves opening the plan's book again.
    pub fn play(&self, plan: Plan, book: Option<Book>, mut warnings: Vec<String>) -> Result<Exit> {
        let venue = Venue::open(&plan, book, &self.flags.cluster, &self.flags.output)?;
        warnings.extend(crowding(&plan).filter(|_| venue.cluster.is_none()));
        let path = self.flags.out.clone().map_or_else(|| new_folder(plan.kind()), Ok)?;
        let header = Header { format: FORMAT, window: plan.window(venue.executor.tables()), plan: Arc::new(plan) };
        let folder = Folder::create(&path, &header)?;
        venue.play(RunState::new(&header), folder, &path, &self.flags.output, |run| {
            warnings.into_iter().try_for_each(|warning| run.warn(warning))
        })
    }
}

pub fn start_keeper() -> Result<Keeper> {
    keeper::start().context("cannot start the process that cleans up after a kill")
}

fn crowding(plan: &Plan) -> Option<String> {
    let (threads, cores) = (plan.tables() * plan.threads_per_game(), usable_cores());
    let is_timed = plan.chess().is_some_and(|it| (0..it.engines.len()).any(|player| it.limit(player, 0).is_timed()));
    let harm = if is_timed { "distorts timed games" } else { "slows their searches" };
    (threads > cores && (is_timed || plan.threads_per_game() > cores)).then(|| {
        format!(
            "the engines will run {threads} threads on {cores} cores, which {harm}; lower --concurrency or `Threads`"
        )
    })
}

/// Creating the folder claims its name, even against a run that starts in the same second.
pub fn new_folder(kind: &str) -> Result<PathBuf> {
    let stem = format!("results/{kind}-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let advice = "cannot create a folder under results/; name another place with --out";
    std::fs::create_dir_all("results").context(advice)?;
    for number in 1.. {
        let path = PathBuf::from(if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        match std::fs::create_dir(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
            created => return created.map(|()| path).context(advice),
        }
    }
    unreachable!("some number is free")
}

/// An executor that is ready to play.
pub struct Venue {
    executor: Box<dyn Executor>,
    events: UnboundedReceiver<Event>,
    runtime: Runtime,
    /// After so many, openings repeat.
    openings: Option<u64>,
    /// The server's URL, if workers play the games.
    cluster: Option<String>,
}

impl Venue {
    pub fn open(plan: &Plan, book: Option<Book>, flags: &ClusterFlags, output: &OutputFlags) -> Result<Self> {
        let cluster = flags.server.url();
        if cluster.is_some() {
            ensure!(plan.chess().is_some(), "a cluster's workers play only chess; leave out --cluster");
            ensure!(output.log.is_none(), "on a cluster the engines run on the workers, so give --log to those");
        }
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let (sender, events) = mpsc::unbounded_channel();
        let tap = output.log.as_deref().map(open_traffic_log).transpose()?;
        let (executor, openings): (Box<dyn Executor>, _) = match &plan.subject {
            Subject::Chess(setup) => {
                let book = book.map_or_else(|| trial::chess::open_book(setup, plan.seed), Ok)?;
                let openings = book.len() as u64;
                match cluster {
                    Some(_) => (flags.open(plan, setup, book, &sender)?, Some(openings)),
                    None => (Box::new(trial::chess::open(plan, setup, book, tap, &sender)?), Some(openings)),
                }
            }
            Subject::Objective(setup) => (Box::new(trial::objective::open(plan, setup, &sender)?), None),
            Subject::ConnectFour { depth } => (Box::new(trial::connect_four::open(plan, *depth, &sender)?), None),
        };
        Ok(Self { executor, events, runtime, openings, cluster })
    }

    /// Plays the run and prints its results. `prologue` records what must precede the first game.
    pub fn play(
        self,
        state: RunState,
        folder: Folder,
        path: &Path,
        output: &OutputFlags,
        prologue: impl FnOnce(&mut Run) -> Result<()>,
    ) -> Result<Exit> {
        let mut progress = Progress::new(&state, output.quiet);
        let mut run = Run { state, folder: Some(folder), observer: &mut progress, openings: self.openings };
        prologue(&mut run)?;
        if !output.quiet {
            terminal::note(&terminal::introduction(&run.state, self.executor.tables(), path));
        }
        let state = self.runtime.block_on(run.play(self.executor, self.events));
        drop(progress);
        conclude(&state, path, self.cluster.as_deref(), output)
    }
}

/// Completes the files of a run that has no game left to play, and prints its results. Its engines need not exist.
pub fn finish(locked: Locked, path: &Path, output: &OutputFlags) -> Result<Exit> {
    let (mut folder, mut state) = locked.reopen()?;
    if state.status != Status::Finished {
        let end = Record::End { status: Status::Finished, reason: None };
        folder.append(&end)?;
        state.apply(end)?;
    }
    folder.close(&state)?;
    conclude(&state, path, None, output)
}

fn conclude(state: &RunState, path: &Path, cluster: Option<&str>, output: &OutputFlags) -> Result<Exit> {
    let (summary, unit) = (Summary::of(state), state.plan.unit());
    terminal::print(&if output.json { summary.to_json()? } else { text::results(state, &summary) });
    if let Some(failure) = &state.failure {
        terminal::error(failure);
    }
    if state.status != Status::Finished {
        let command = resume_command(path) + &cluster.map(|url| format!(" --cluster {url}")).unwrap_or_default();
        terminal::note(&format!("Stopped after {} {unit}s. To go on: {command}", state.games));
    } else if !output.quiet {
        terminal::note(&format!("Report: {}", path.join(PAGE_FILE).display()));
    }
    Ok(match (state.status, &state.contest) {
        (Status::Failed, _) => Exit::Failed,
        (Status::Interrupted | Status::Running, _) => Exit::Interrupted,
        (Status::Finished, Contest::Tournament(tournament)) => match tournament.outcome() {
            Some(Verdict::H0) => Exit::H0,
            Some(Verdict::Undecided) => Exit::Undecided,
            Some(Verdict::H1) | None => Exit::Done,
        },
        (Status::Finished, Contest::Tuning(_)) => Exit::Done,
    })
}
