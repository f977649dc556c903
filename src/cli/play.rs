//! What the native commands that play have in common: their warnings, progress, results and exit status.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::executor::ExecutorSettings;
use super::flags::{RunFlags, SessionFlags, random_seed, without_secrets};
use super::launch::{Launch, Resources, Storage, start_reaper};
use super::output_file::open_traffic_log;
use super::queue::Queue;
use super::terminal::{self, Progress};
use super::{Exit, on_finish};
use crate::chess::book::Book;
use crate::journal::state::RunState;
use crate::journal::{RECORDS_FILE, Status};
use crate::plan::{FAULTS_IN_A_ROW, Goal, Plan, Stage, Subject};
use crate::platform::reaper::Reaper;
use crate::platform::usable_cores;
use crate::report::{PAGE_FILE, Summary, text};
use crate::run::folder::{RunFolder, resume_command};
use crate::stats::Verdict;

/// A run that is being prepared.
pub struct NewRun<'a> {
    pub seed: u64,
    pub queue: Queue,
    flags: &'a RunFlags,
    command: &'a [String],
    _reaper: Reaper,
}

impl<'a> NewRun<'a> {
    pub fn begin(flags: &'a RunFlags, command: &'a [String]) -> Result<Self> {
        flags.out.as_deref().map(RunFolder::check_vacant).transpose()?;
        let (seed, queue) = (flags.seed.unwrap_or_else(random_seed), Queue::of(&flags.session)?);
        Ok(Self { seed, queue, flags, command, _reaper: start_reaper()? })
    }

    pub fn play(self, goal: Goal, subject: Subject, book: Option<Book>, mut warnings: Vec<String>) -> Result<Exit> {
        let RunFlags { ref out, concurrency, window, affinity, max_faults, ref session, .. } = *self.flags;
        let (command, fault_limit) = (without_secrets(self.command), Some(FAULTS_IN_A_ROW));
        let (note, seed) = (self.flags.note.clone(), self.seed);
        let plan = Plan { command, note, seed, goal, subject, concurrency, window, affinity, fault_limit, max_faults };
        let resources = resources(session, self.queue, &plan, out.as_deref(), book)?;
        warnings.extend(too_many_threads(&plan).filter(|_| resources.settings.cluster.is_none()));
        warnings.extend(idle_cores(&plan));
        let storage = out.as_deref().map_or(Storage::UnderResults, Storage::Folder);
        let mut launch = Launch::start(plan, storage, resources)?;
        launch.warn(warnings)?;
        play(launch, session)
    }
}

/// `folder` is the run's folder, if it is known yet.
pub fn resources(
    SessionFlags { cluster, log, priority, .. }: &SessionFlags,
    queue: Queue,
    plan: &Plan,
    folder: Option<&Path>,
    book: Option<Book>,
) -> Result<Resources> {
    let cluster = cluster.server.url().map(|_| cluster.clone());
    ensure!(cluster.is_none() || log.is_none(), "on a cluster the engines run on the workers, so give --log to those");
    let inputs: Vec<_> = plan.inputs().into_iter().filter_map(|input| input.path).collect();
    let hook = log.as_deref().map(|log| open_traffic_log(log, &inputs, folder)).transpose()?;
    let settings = ExecutorSettings { hook, cluster, priority: priority.unwrap_or(0) };
    Ok(Resources { book, settings, queue: queue.into_place() })
}

fn too_many_threads(plan: &Plan) -> Option<String> {
    let (threads, cores) = (plan.tables() * plan.threads_per_game(), usable_cores());
    let is_timed = plan.chess().is_some_and(|it| it.engines.iter().any(|engine| it.first_limit(engine).is_timed()));
    let harm = if is_timed { "distorts timed games" } else { "slows their searches" };
    (threads > cores && (is_timed || plan.threads_per_game() > cores)).then(|| {
        format!(
            "the engines will run {threads} threads on {cores} cores, which {harm}; lower --concurrency or `Threads`"
        )
    })
}

fn idle_cores(plan: &Plan) -> Option<String> {
    let setup = plan.chess().filter(|_| plan.concurrency.is_none())?;
    let first = setup.engines.iter().map(|engine| engine.threads_in(Stage::of_tournament(0))).max()?;
    let first = first.max(setup.threads_of_patches());
    (plan.threads_per_game() > first).then(|| {
        format!(
            "the games at once are chosen for a later stage's {} threads, so cores idle until then; \
             a run for each stage would use them all",
            plan.threads_per_game()
        )
    })
}

pub fn play(launch: Launch, flags: &SessionFlags) -> Result<Exit> {
    let path = launch.run.folder.as_ref().context("the run has no folder")?.path().to_owned();
    launch.warnings.iter().for_each(|warning| terminal::warning(warning));
    if !flags.quiet {
        terminal::note(&terminal::introduction(&launch.run.state, launch.tables(), &path));
    }
    let mut progress = Progress::new(flags.quiet);
    let state = launch.play(&mut progress)?;
    drop(progress);
    conclude(&state, &path, flags)
}

/// Prints the results, runs `--on-finish`, and returns the exit status.
pub fn conclude(state: &RunState, path: &Path, flags: &SessionFlags) -> Result<Exit> {
    let (summary, unit) = (Summary::of(state), state.plan.unit());
    terminal::print(&if flags.json { summary.to_json()? } else { text::results(state, &summary, path) });
    if let Some(failure) = &state.failure {
        terminal::error(failure);
    }
    let command = resume_command(path) + &flags.to_resume();
    if !path.join(RECORDS_FILE).exists() {
        terminal::note(&format!("Stopped after {} {unit}s.", state.trials));
    } else if state.status != Status::Finished {
        terminal::note(&format!("Stopped after {} {unit}s. To go on: {command}", state.trials));
    } else if !flags.quiet {
        if state.contest.time_cap().is_reached {
            terminal::note(&format!("The time is up. To go on, raise it: {command} --time TIME"));
        }
        terminal::note(&format!("Report: {}", path.join(PAGE_FILE).display()));
    }
    let exit = match (state.status, state.contest.outcome()) {
        (Status::Failed, _) => Exit::Failed,
        (Status::Interrupted | Status::Running, _) => Exit::Interrupted,
        (Status::Finished, Some(Verdict::H0)) => Exit::H0,
        (Status::Finished, Some(Verdict::Undecided)) => Exit::Undecided,
        (Status::Finished, Some(Verdict::H1) | None) => Exit::Done,
    };
    flags.on_finish.iter().for_each(|script| on_finish::run(script, path, &summary, exit));
    Ok(exit)
}
