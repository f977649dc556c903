//! The `resume` command, which continues a stored run or extends it.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::value_parser;

use super::flags::{MAX_GAMES, SessionFlags, concurrency_parser, parse_limit};
use super::launch::{Launch, start_reaper};
use super::play::{play, print_results, resources};
use super::{Exit, terminal};
use crate::chess::Limit;
use crate::journal::state::RunState;
use crate::journal::{Record, Status};
use crate::plan::contest::{Extension, Tournament};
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
    /// The games of a tune's verification, which never shrinks
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=MAX_GAMES))]
    verify: Option<u64>,
    /// Verify a tune's result at another time control, or at a limit such as nodes=25000
    #[arg(long, value_name = "TC", value_parser = parse_limit)]
    verify_tc: Option<Limit>,
    /// Fail when more than N games of the whole run have ended in a fault [default: as before]
    #[arg(long, value_name = "N")]
    max_faults: Option<u64>,
    /// Games at once [default: as before]
    #[arg(long, value_name = "N", value_parser = concurrency_parser())]
    concurrency: Option<usize>,
    /// Go on although an engine, a file that it reads or the book has changed
    #[arg(long, alias = "allow-changes")]
    force: bool,
    #[command(flatten)]
    session: SessionFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let _reaper = start_reaper()?;
    let stored = StoredRun::open(&args.run)?;
    let state = stored.state();
    let (extension, warning) = args.extension(state)?;
    let max_faults = args.max_faults.filter(|&faults| Some(faults) != state.max_faults).map(Record::MaxFaults);
    if state.contest.is_finished() && extension.is_none() {
        warning.iter().for_each(|warning| terminal::warning(warning));
        return print_results(&finish(stored, max_faults)?, &args.run, &args.session);
    }
    let mut plan = relocated_plan(&stored);
    plan.concurrency = args.concurrency.or(plan.concurrency);
    if let Some(Record::Extension { limit: Some(limit), .. }) = extension {
        plan = plan.verified_at(limit);
    }
    let resources = resources(&args.session, &plan, Some(&args.run), None)?;
    let mut launch = Launch::resume(stored, &plan, resources, args.force)?;
    launch.warn(warning)?;
    max_faults.into_iter().try_for_each(|record| launch.run.record(record))?;
    extension.into_iter().try_for_each(|record| launch.extend(record))?;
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
    /// Returns the record of what the flags change, and a warning if that is less than they ask. Flags that ask for
    /// what holds already change nothing, so that a command can be repeated.
    fn extension(&self, state: &RunState) -> Result<(Option<Record>, Option<String>)> {
        let games = self.games.map(|games| higher_budget(state, games)).transpose()?.flatten();
        let Some(tuning) = state.contest.tuning() else {
            ensure!(self.verify.is_none() && self.verify_tc.is_none(), "only a tune has a verification; use --games");
            return Ok((games.map(Record::Budget), None));
        };
        let present_limit = state.plan.chess().and_then(|setup| setup.limits.last().copied());
        ensure!(self.verify_tc.is_none() || present_limit.is_some(), "--verify-tc is for chess engines; remove it");
        let limit = self.verify_tc.filter(|&limit| Some(limit) != present_limit);
        let (granted, warning) = tuning.grant(Extension { games, verify: self.verify, limit }, state.plan.unit())?;
        Ok((granted.map(|Extension { games, verify, limit }| Record::Extension { games, verify, limit }), warning))
    }
}

fn higher_budget(state: &RunState, games: u64) -> Result<Option<u64>> {
    let games = if state.plan.kind() == "match" { games.next_multiple_of(2) } else { games / 2 * 2 };
    match state.contest.tournament().filter(|it| it.is_decided()).and_then(Tournament::outcome) {
        Some(Verdict::Undecided) => {
            bail!("the test's games only repeat earlier ones, and so would more; start it anew with a larger book")
        }
        Some(_) => {
            bail!("the test has its verdict, which more games cannot change; to measure the Elo, play a `match`")
        }
        None => {}
    }
    let Some(budget) = state.contest.budget() else { bail!("the test has no cap that --games could raise") };
    let budget = if state.plan.tune().is_some() { budget.max(state.trials) } else { budget };
    ensure!(games >= budget, "--{}s can only raise the budget, which is {budget}", state.plan.unit());
    Ok((games > budget).then_some(games))
}
