//! The `resume` command.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::builder::RangedU64ValueParser;
use clap::value_parser;

use super::Exit;
use super::flags::{ClusterFlags, MOST_GAMES, OutputFlags};
use super::launch::{Launch, Resumption, start_reaper};
use super::play::{play, print_results, resources};
use crate::journal::state::RunState;
use crate::journal::{Record, Status};
use crate::plan::contest::Tournament;
use crate::plan::{MOST_TABLES, Plan};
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
    #[arg(long, visible_alias = "evaluations", value_name = "N", value_parser = value_parser!(u64).range(2..=MOST_GAMES))]
    games: Option<u64>,
    /// Games at once [default: as before]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_TABLES as u64))]
    concurrency: Option<usize>,
    /// Go on although an engine or the book has changed
    #[arg(long, alias = "allow-changes")]
    force: bool,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let _reaper = start_reaper()?;
    let stored = StoredRun::open(&args.run)?;
    let state = stored.state();
    let higher_budget = args.games.map(|games| higher_budget(state, games)).transpose()?.flatten();
    if state.contest.is_finished() && higher_budget.is_none() {
        return print_results(&finish(stored)?, &args.run, None, &args.output);
    }
    let plan = Plan { concurrency: args.concurrency.or(state.plan.concurrency), ..Plan::clone(&state.plan) };
    let resumption = Resumption { plan, higher_budget, accepts_changed_files: args.force };
    play(Launch::resume(stored, resumption, resources(&args.cluster, &args.output)?)?, &args.cluster, &args.output)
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
