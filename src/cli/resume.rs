//! The `resume` command, which continues a stored run or extends it.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::value_parser;

use super::Exit;
use super::flags::{
    MAX_GAMES, MAX_POSITIONS, SessionFlags, check_verification_limits, concurrency_parser, parse_duration, parse_limit,
    parse_option,
};
use super::launch::{Launch, start_reaper};
use super::play::{conclude, play, resources};
use super::queue::Queue;
use super::terminal::{self, BuildProgress};
use crate::build::{Step, restore_engines};
use crate::chess::uci::Setting;
use crate::chess::{Limit, Seconds};
use crate::inspect::preflight::verification_settings;
use crate::journal::state::RunState;
use crate::journal::{Record, Status};
use crate::plan::contest::Extension;
use crate::plan::contest::screen::Screen;
use crate::plan::{ChessSetup, Plan, Subject};
use crate::report::text::duration;
use crate::run::folder::StoredRun;
use crate::run::relocated_plan;
use crate::stats::Verdict;

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander resume results/tune-20261225-101500                       go on where it stopped
  highlander resume results/tune-20261225-101500 --games 40000         raise its budget
  highlander resume results/tune-20261225-101500 --verify-tc 10+0.1    verify its result in longer games")]
pub struct Args {
    /// The run's folder
    run: PathBuf,
    /// A higher budget, counted as the run's own --games or --evaluations was
    #[arg(long, visible_alias = "evaluations", value_name = "N", value_parser = value_parser!(u64).range(2..=MAX_GAMES))]
    games: Option<u64>,
    /// A higher number of positions, for a run of `data`
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_POSITIONS))]
    positions: Option<u64>,
    /// A higher cap on the time of a test, over all its sessions
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time: Option<Seconds>,
    /// The games of a tune's verification, which never shrinks
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=MAX_GAMES))]
    verify: Option<u64>,
    /// Verify a tune's result at another time control, or at a limit such as nodes=25000; repeat it for several
    #[arg(long, value_name = "TC", value_parser = parse_limit)]
    verify_tc: Vec<Limit>,
    /// Verify a tune's result with this UCI option, such as Hash=64
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_option)]
    verify_option: Vec<(String, String)>,
    /// Fail when more than N games of the whole run have ended in a fault [default: as before]
    #[arg(long, value_name = "N")]
    max_faults: Option<u64>,
    /// Games at once [default: as before]
    #[arg(long, value_name = "N", value_parser = concurrency_parser())]
    concurrency: Option<usize>,
    /// The repository from which a git: engine is built again, if the cache has lost it [default: as before]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Go on although an engine, its bench, a file that it reads or the book has changed
    #[arg(long, alias = "allow-changes")]
    force: bool,
    #[command(flatten)]
    session: SessionFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let (queue, _reaper) = (Queue::of(&args.session)?, start_reaper()?);
    let stored = StoredRun::open(&args.run)?;
    let state = stored.state();
    // Only the engine can check `--verify-option`. Otherwise nothing is built until it is clear that games will follow.
    let has_options = !args.verify_option.is_empty() && state.plan.tune().is_some();
    let plan = has_options.then(|| args.plan(&stored, &queue)).transpose()?;
    let settings = plan.as_ref().map_or(Ok(None), |plan| args.other_settings(plan))?;
    let (records, warning) = args.extension(state, settings)?;
    let max_faults = args.max_faults.filter(|&faults| Some(faults) != state.max_faults).map(Record::MaxFaults);
    if state.contest.is_finished() && records.is_empty() {
        warning.iter().for_each(|warning| terminal::warning(warning));
        drop(queue);
        return conclude(&finish(stored, max_faults)?, &args.run, &args.session);
    }
    let mut plan = plan.map_or_else(|| args.plan(&stored, &queue), Ok)?;
    if let [Record::Extension { limit: Some(limit), further_limits, settings, .. }] = records.as_slice() {
        plan = plan.verified_at(&[&[*limit], further_limits.as_slice()].concat(), settings.as_deref());
    }
    let resources = resources(&args.session, queue, &plan, Some(&args.run), None)?;
    let mut launch = Launch::resume(stored, &plan, resources, args.force)?;
    launch.warn(warning)?;
    max_faults.into_iter().try_for_each(|record| launch.run.record(record))?;
    launch.extend(records)?;
    play(launch, &args.session)
}

/// Completes the files of a run that has no game left to play. Its engines need not exist.
fn finish(stored: StoredRun, max_faults: Option<Record>) -> Result<RunState> {
    let stored = if max_faults.is_some() { stored.upgrade()? } else { stored };
    let (mut folder, mut state) = stored.reopen()?;
    let mut record = |state: &mut RunState, record| folder.append(&record).and_then(|()| state.apply(record).map(drop));
    max_faults.into_iter().try_for_each(|it| record(&mut state, it))?;
    let reason = state.check_faults().err().map(|error| error.to_string());
    let status = if reason.is_some() { Status::Failed } else { Status::Finished };
    if (state.status, &state.failure) != (status, &reason) {
        record(&mut state, Record::End { status, reason })?;
    }
    folder.close(&state)?.iter().for_each(|warning| terminal::warning(warning));
    Ok(state)
}

impl Args {
    /// Returns the stored plan with its files where they are now, and its `git:` engines built.
    fn plan(&self, stored: &StoredRun, queue: &Queue) -> Result<Plan> {
        let (mut plan, progress) =
            (relocated_plan(stored.path(), stored.header(), stored.state()), BuildProgress::new(self.session.quiet));
        plan.concurrency = self.concurrency.or(plan.concurrency);
        if let Subject::Chess(setup) = &mut plan.subject {
            let on_step = |name: &str, step: Step| progress.show(name, step);
            let (repository, before_builds) = (self.repo.as_deref(), || queue.take_turn_to_prepare());
            restore_engines(&mut setup.engines, &self.run, repository, self.force, &before_builds, &on_step)?;
        }
        Ok(plan)
    }

    /// Returns all the options of a tune's verification, if `--verify-option` changes any.
    fn other_settings(&self, plan: &Plan) -> Result<Option<Vec<Setting>>> {
        let Some(setup) = plan.chess() else { return Ok(None) };
        let settings = verification_settings(setup, plan.parameters(), &self.verify_option)?;
        let present = setup.engine(0).settings_by_stage().last().unwrap_or_default();
        Ok(settings.iter().any(|setting| !present.contains(setting)).then_some(settings))
    }

    /// Returns the records of what the flags change, and a warning if that is less than they ask. Flags that ask for
    /// what holds already change nothing, so that a command can be repeated.
    fn extension(&self, state: &RunState, settings: Option<Vec<Setting>>) -> Result<(Vec<Record>, Option<String>)> {
        if state.plan.data().is_some() {
            return Ok((Vec::from_iter(self.more_positions(state)?.map(Record::Budget)), None));
        }
        ensure!(self.positions.is_none(), "only a run of `data` takes --positions; use --{}s", state.plan.unit());
        let games = self.games.map(|games| higher_budget(state, games)).transpose()?.flatten();
        let time = self.time.map(|time| longer_time(state, time, games.is_some())).transpose()?.flatten();
        let has_conditions = !self.verify_tc.is_empty() || !self.verify_option.is_empty();
        let Some(tuning) = state.contest.tuning() else {
            ensure!(self.verify.is_none() && !has_conditions, "only a tune has a verification; use --games");
            return Ok((games.map(Record::Budget).into_iter().chain(time.map(Record::Time)).collect(), None));
        };
        let present = state.plan.chess().map_or(&[][..], ChessSetup::verification_limits);
        let flag = if self.verify_tc.is_empty() { "--verify-option" } else { "--verify-tc" };
        ensure!(!has_conditions || !present.is_empty(), "{flag} is for chess engines; remove it");
        check_verification_limits(&self.verify_tc)?;
        // Other options make a new verification, as other limits do.
        let limits = if self.verify_tc.is_empty() { present } else { &self.verify_tc };
        let limits = if limits != present || settings.is_some() { limits.to_vec() } else { Vec::new() };
        let (granted, warning) = tuning.grant(Extension { games, verify: self.verify, limits }, state.plan.unit())?;
        let record = |Extension { games, verify, limits }| {
            let (limit, further_limits) = (limits.first().copied(), limits.into_iter().skip(1).collect());
            Record::Extension { games, verify, limit, further_limits, settings }
        };
        Ok((Vec::from_iter(granted.map(record)), warning))
    }

    fn more_positions(&self, state: &RunState) -> Result<Option<u64>> {
        let has_verification = self.verify.is_some() || !self.verify_tc.is_empty() || !self.verify_option.is_empty();
        let has_other_budget = self.games.is_some() || self.time.is_some() || has_verification;
        ensure!(!has_other_budget, "a run of `data` is extended only by --positions");
        let budget = state.contest.budget().unwrap_or_default();
        ensure!(
            self.positions.is_none_or(|it| it >= budget),
            "--positions can only raise the budget, which is {budget}"
        );
        Ok(self.positions.filter(|&positions| positions > budget))
    }
}

fn refuse_decided_test(state: &RunState) -> Result<()> {
    match state.contest.outcome().filter(|_| state.contest.is_decided()) {
        Some(Verdict::Undecided) => {
            bail!("the test's games only repeat earlier ones, and so would more; start it anew with a larger book")
        }
        Some(_) => {
            bail!("the test has its verdict, which more games cannot change; to measure the Elo, play a `match`")
        }
        None => Ok(()),
    }
}

fn higher_budget(state: &RunState, games: u64) -> Result<Option<u64>> {
    let games = if state.plan.kind() == "match" { games.next_multiple_of(2) } else { games / 2 * 2 };
    refuse_decided_test(state)?;
    let has_time = state.time_cap().is_some();
    let played = state.contest.screen().map(Screen::most_games).or(state.stages.last().map(|stage| stage.games));
    let budget = state.contest.budget().or(played.filter(|_| has_time));
    let Some(budget) = budget else { bail!("the test has no cap that --games could raise") };
    let budget = if state.plan.tune().is_some() { budget.max(state.trials) } else { budget };
    ensure!(games >= budget, "--{}s can only raise the budget, which is {budget}", state.plan.unit());
    Ok((games > budget).then_some(games))
}

/// A new budget of games lifts the cap of time, so with one the cap must be recorded even if it is the same.
fn longer_time(state: &RunState, time: Seconds, has_new_budget: bool) -> Result<Option<Seconds>> {
    ensure!(state.plan.kind() == "sprt", "only a test takes --time here; use --{}s", state.plan.unit());
    let (test, cap) = (&state.contest, state.contest.time_cap());
    if cap.time == Some(time) && !has_new_budget {
        return Ok(None);
    }
    refuse_decided_test(state)?;
    if let Some(games) = test.budget().filter(|_| test.is_finished() && !cap.is_reached && !has_new_budget) {
        bail!("the test ended at its cap of {games} games, which more time cannot lift; raise --games");
    }
    let played = duration(state.elapsed);
    ensure!(
        time.0.as_secs_f64() > state.elapsed,
        "--time counts all sessions, and the test has played {played}; raise it"
    );
    Ok(Some(time))
}
