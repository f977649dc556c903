//! The `match` and `sprt` commands, which play engines against each other.

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::Exit;
use super::config::Invocation;
use super::flags::{ChessFlags, MAX_GAMES, RunFlags, TestFlags, ValidatedSetup, parse_limit};
use super::play::NewRun;
use crate::chess::Limit;
use crate::plan::{Goal, Subject, TournamentPlan};
use crate::stats::Sprt;

const DEFAULT_STAGES: &str = "10+0.1,60+0.6";

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander match ./a ./b --games 1000 --tc 8+0.08
  highlander match ./mine stockfish toga2 --gauntlet --depth 6
  highlander match --engine cmd=./a name=slow odds=0.5 --engine cmd=./a option.Hash=64")]
pub struct MatchArgs {
    /// Games for each pairing
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    games: u64,
    /// The first engine plays all others, who do not meet
    #[arg(long)]
    gauntlet: bool,
    #[command(flatten)]
    chess: ChessFlags,
    #[command(flatten)]
    run: RunFlags,
}

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 H1 accepted, 3 H0 accepted, 4 undecided at the cap.",
    before_help = "\
Examples:
  highlander sprt ./patch ./base                            does the patch gain?
  highlander sprt ./patch ./base --preset simplification    does it not lose?
  highlander sprt ./patch ./base --stages                   at 10+0.1 and, if that passes, at 60+0.6"
)]
pub struct SprtArgs {
    /// The most games of each stage [default: no limit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    games: Option<u64>,
    /// Limits that are played in turn while the test passes, each with other bounds if wanted:
    /// 10+0.1,60+0.6@fishtest-ltc or nodes=5000,nodes=25000@0:3 [given no list: 10+0.1,60+0.6]
    #[arg(long, value_name = "LIST", num_args = 0..=1, default_missing_value = "default")]
    #[arg(conflicts_with_all = ["tc", "nodes", "depth", "movetime"])]
    stages: Option<String>,
    #[command(flatten)]
    chess: ChessFlags,
    #[command(flatten)]
    test: TestFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run_match(args: MatchArgs, invocation: &Invocation) -> Result<Exit> {
    let engines = invocation.engines.len();
    ensure!(engines >= 2, "a match needs two engines or more, as in `highlander match ./a ./b`, but got {engines}");
    let goal =
        TournamentPlan { games: Some(args.games), gauntlet_seeds: args.gauntlet.then_some(1), ..Default::default() };
    play(goal, vec![args.chess.limits.limit_or_default()?], &args.chess, &args.run, invocation)
}

pub fn run_sprt(args: SprtArgs, invocation: &Invocation) -> Result<Exit> {
    let stages = match args.stages.as_deref() {
        Some(list) => parse_stages(if list == "default" { DEFAULT_STAGES } else { list }, &args.test)?,
        None => vec![(args.chess.limits.limit_or_default()?, args.test.test()?)],
    };
    let engines = &invocation.engines;
    let count = engines.len();
    ensure!(count == 2, "a test needs two engines, as in `highlander sprt ./patch ./base`, but got {count}");
    ensure!(
        stages.len() == 1 || engines.iter().any(|engine| engine.limit.is_none()),
        "both engines have limits of their own, so the stages would not differ; use `odds=` for unequal time"
    );
    let (limits, tests) = stages.into_iter().unzip();
    play(TournamentPlan { games: args.games, tests, ..Default::default() }, limits, &args.chess, &args.run, invocation)
}

fn parse_stages(list: &str, flags: &TestFlags) -> Result<Vec<(Limit, Sprt)>> {
    let stage = |text: &str| match text.split_once('@') {
        Some((limit, bounds)) => Ok((parse_limit(limit)?, flags.test_with(bounds)?)),
        None => anyhow::Ok((parse_limit(text)?, flags.test()?)),
    };
    list.split(',').map(|text| stage(text).with_context(|| format!("in `{text}` of --stages"))).collect()
}

fn play(
    mut goal: TournamentPlan,
    limits: Vec<Limit>,
    chess: &ChessFlags,
    flags: &RunFlags,
    invocation: &Invocation,
) -> Result<Exit> {
    let run = NewRun::begin(flags, &invocation.words)?;
    let ValidatedSetup { setup, book, mut warnings, .. } =
        chess.prepare(&invocation.engines, limits, None, run.seed)?;
    if let Some(games) = goal.games.as_mut().filter(|games| **games % 2 == 1) {
        // A cap must not be exceeded, whereas a match should not be shorter than was asked.
        *games = if goal.tests.is_empty() || *games == 1 { *games + 1 } else { *games - 1 };
        warnings.push(format!("games are played in pairs, so their number is taken as {games}"));
    }
    run.play(Goal::Tournament(goal), Subject::Chess(setup), Some(book), warnings)
}
