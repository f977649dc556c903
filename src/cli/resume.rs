//! The `resume` command, which continues a stored run or raises its budget.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::value_parser;

use super::Exit;
use super::flags::{MAX_GAMES, SessionFlags, concurrency_parser};
use super::launch::{Launch, start_reaper};
use super::play::{play, print_results, resources};
use crate::journal::state::RunState;
use crate::journal::{Record, Status};
use crate::plan::Plan;
use crate::plan::contest::Tournament;
use crate::run::folder::StoredRun;

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander resume results/tune-20261225-101500                  go on where it stopped
  highlander resume results/tune-20261225-101500 --games 40000    raise its budget")]
pub struct Args {
    /// The run's folder
    run: PathBuf,
    /// A higher budget, counted as the run's own --games or --evaluations was
    #[arg(long, visible_alias = "evaluations", value_name = "N", value_parser = value_parser!(u64).range(2..=MAX_GAMES))]
    games: Option<u64>,
    /// Games at once [default: as before]
    #[arg(long, value_name = "N", value_parser = concurrency_parser())]
    concurrency: Option<usize>,
    /// Go on although an engine or the book has changed
    #[arg(long, alias = "allow-changes")]
    force: bool,
    #[command(flatten)]
    session: SessionFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let _reaper = start_reaper()?;
    let stored = StoredRun::open(&args.run)?;
    let state = stored.state();
    let higher_budget = args.games.map(|games| higher_budget(state, games)).transpose()?.flatten();
    if state.contest.is_finished() && higher_budget.is_none() {
        return print_results(&finish(stored)?, &args.run, &args.session);
    }
    let plan = Plan { concurrency: args.concurrency.or(state.plan.concurrency), ..Plan::clone(&state.plan) };
    let mut launch = Launch::resume(stored, &plan, resources(&args.session, None)?, args.force)?;
    launch.raise_budget(higher_budget)?;
    play(launch, &args.session)
}

/// Completes the files of a run that has no game left to play. Its engines need not exist.
fn finish(stored: StoredRun) -> Result<RunState> {
    let (mut folder, mut state) = stored.reopen()?;
    if state.status != Status::Finished {
        let end = Record::End { status: Status::Finished, reason: None };
        folder.append(&end)?;
        state.apply(end)?;
    }
    folder.close(&state)?;
    Ok(state)
}

/// Returns `None` if the budget is that already, so that a resume command can be repeated.
fn higher_budget(state: &RunState, games: u64) -> Result<Option<u64>> {
    let games = if state.plan.kind() == "match" { games.next_multiple_of(2) } else { games / 2 * 2 };
    if state.contest.tournament().is_some_and(Tournament::is_decided) {
        bail!("the test has its verdict, which more games cannot change; to measure the Elo, play a `match`");
    }
    let Some(budget) = state.contest.budget() else { bail!("the test has no cap that --games could raise") };
    let budget = if state.plan.tune().is_some() { budget.max(state.trials) } else { budget };
    ensure!(games >= budget, "--{}s can only raise the budget, which is {budget}", state.plan.unit());
    Ok((games > budget).then_some(games))
}
