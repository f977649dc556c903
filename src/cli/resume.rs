//! `resume`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::builder::RangedU64ValueParser;
use clap::value_parser;

use super::Exit;
use super::flags::{ClusterFlags, MOST_GAMES, OutputFlags};
use super::launch::{Venue, start_keeper};
use crate::journal::state::RunState;
use crate::journal::{FileHash, Record};
use crate::plan::contest::Contest;
use crate::plan::{MOST_TABLES, Plan};
use crate::run::folder::Locked;
use crate::run::{changed_files, hash_inputs};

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
    let _keeper = start_keeper()?;
    let locked = Locked::open(&args.run)?;
    let state = locked.state();
    let budget = args.games.map(|games| higher_budget(state, games)).transpose()?.flatten();
    if state.contest.is_finished() && budget.is_none() {
        return super::launch::finish(locked, &args.run, &args.output);
    }
    let hashes = hash_inputs(&state.plan);
    let warnings = check_inputs(&state.hashes, &hashes, args.force)?;
    let plan = Plan { concurrency: args.concurrency.or(state.plan.concurrency), ..Plan::clone(&state.plan) };
    let venue = Venue::open(&plan, None, &args.cluster, &args.output)?;
    let (folder, state) = locked.reopen()?;
    venue.play(state, folder, &args.run, &args.output, |run| {
        warnings.into_iter().try_for_each(|warning| run.warn(warning))?;
        if hashes != run.state.hashes {
            run.record(Record::Hashes(hashes))?;
        }
        budget.map_or(Ok(()), |games| run.record(Record::Budget(games)))
    })
}

/// `None` if the budget is that already, so that a resume command can be repeated.
fn higher_budget(state: &RunState, games: u64) -> Result<Option<u64>> {
    let games = if state.plan.kind() == "match" { games.next_multiple_of(2) } else { games / 2 * 2 };
    if matches!(&state.contest, Contest::Tournament(tournament) if tournament.is_decided()) {
        bail!("the test has its verdict, which more games cannot change; to measure the Elo, play a `match`");
    }
    let Some(budget) = state.contest.budget() else { bail!("the test has no cap that --games could raise") };
    let budget = if state.plan.tune().is_some() { budget.max(state.games) } else { budget };
    ensure!(games >= budget, "--{}s can only raise the budget, which is {budget}", state.plan.unit());
    Ok((games > budget).then_some(games))
}

/// What is bundled changes with each release, which must not lock its users out of their runs.
fn check_inputs(stored: &[FileHash], current: &[FileHash], force: bool) -> Result<Vec<String>> {
    let changed = changed_files(stored, current).map(|hash| match &hash.path {
        Some(path) if !path.exists() => bail!("{} is gone; put it back to resume the run", path.display()),
        Some(path) if !force => bail!(
            "{} has changed since the run began, so later games would not compare with earlier ones; \
             put the old file back, or go on with --force",
            path.display()
        ),
        _ => Ok(format!("`{}` has changed since the earlier games", hash.name)),
    });
    changed.collect()
}
