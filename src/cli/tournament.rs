//! The `match` and `sprt` commands, which play engines against each other.

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::config::Invocation;
use super::flags::{
    ChessFlags, MAX_GAMES, RunFlags, TestFlags, ValidatedSetup, parse_anchor, parse_duration, parse_limit, parse_option,
};
use super::play::NewRun;
use super::{Exit, git_engines, terminal};
use crate::chess::{Limit, Seconds};
use crate::inspect::preflight::{EngineEntry, make_names_unique};
use crate::plan::{Anchor, Goal, Subject, TournamentPlan};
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
    /// Give every engine a rating, with this one's fixed
    #[arg(long, value_name = "NAME=ELO", value_parser = parse_anchor)]
    anchor: Option<Anchor>,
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
  highlander sprt git:my-patch git:main --stages            at 10+0.1 and, if that passes, at 60+0.6
  highlander sprt git:. git:main --time 8h                  the working tree, for one night
  highlander sprt ./patch ./base                            does the patch gain?
  highlander sprt ./patch ./base --preset simplification    does it not lose?"
)]
pub struct SprtArgs {
    /// The most games of each stage [default: no limit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    games: Option<u64>,
    /// The most time of all stages together, such as 20m or 8h [default: no limit]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time: Option<Seconds>,
    /// Limits that are played in turn while the test passes, each with other bounds if wanted:
    /// 10+0.1,60+0.6@fishtest-ltc or nodes=5000,nodes=25000@0:3 [given no list: 10+0.1,60+0.6]
    #[arg(long, value_name = "LIST", num_args = 0..=1, default_missing_value = "default")]
    #[arg(conflicts_with_all = ["tc", "nodes", "depth", "movetime"])]
    stages: Option<String>,
    /// A UCI option for both engines in one stage, such as 2:Hash=64
    #[arg(long, value_name = "N:NAME=VALUE", value_parser = parse_stage_option)]
    stage_option: Vec<(usize, (String, String))>,
    #[command(flatten)]
    chess: ChessFlags,
    #[command(flatten)]
    test: TestFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run_match(args: MatchArgs, invocation: &Invocation) -> Result<Exit> {
    let count = invocation.engines.len();
    ensure!(count >= 2, "a match needs two engines or more, as in `highlander match ./a ./b`, but got {count}");
    let mut engines = invocation.engines.clone();
    make_names_unique(&mut engines);
    if let Some(anchor) = &args.anchor {
        anchor.check_name(&Vec::from_iter(engines.iter().filter_map(|engine| engine.name.as_deref())))?;
    }
    let (games, gauntlet_seeds) = (Some(args.games), args.gauntlet.then_some(1));
    let goal = TournamentPlan { games, gauntlet_seeds, anchor: args.anchor, ..Default::default() };
    play(goal, &engines, vec![args.chess.limits.limit_or_default()?], &args.chess, &args.run, invocation)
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
    let engines = with_stage_options(engines, &args.stage_option, stages.len())?;
    let (limits, tests) = stages.into_iter().unzip();
    let goal = TournamentPlan { games: args.games, time: args.time, tests, ..Default::default() };
    play(goal, &engines, limits, &args.chess, &args.run, invocation)
}

fn parse_stage_option(text: &str) -> Result<(usize, (String, String))> {
    let parts = text.split_once(':').and_then(|(stage, option)| Some((stage.trim().parse().ok()?, option)));
    let (stage, option) = parts.filter(|&(stage, _)| stage > 0).context("write N:NAME=VALUE, such as 2:Hash=64")?;
    Ok((stage, parse_option(option)?))
}

/// Returns the engines with their options for each stage. Where the two differ in an option of their own, that outranks
/// the stage's, which would otherwise erase what is being tested.
fn with_stage_options(
    engines: &[EngineEntry],
    given: &[(usize, (String, String))],
    stages: usize,
) -> Result<Vec<EngineEntry>> {
    let mut engines = engines.to_vec();
    for (stage, option @ (name, _)) in given {
        ensure!(*stage <= stages, "--stage-option names stage {stage}, but the test has {stages}; give it --stages");
        let own_values = [0, 1].map(|index| {
            engines[index].options.iter().rfind(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, it)| it.clone())
        });
        for (engine, own) in engines.iter_mut().zip(&own_values) {
            engine.stage_options.resize(stages, Vec::new());
            if own.is_none() || own_values[0] == own_values[1] {
                engine.stage_options[stage - 1].push(option.clone());
            } else {
                terminal::warning(&format!("`{}` keeps its own `{name}` in stage {stage}", engine.name()));
            }
        }
    }
    Ok(engines)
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
    engines: &[EngineEntry],
    limits: Vec<Limit>,
    chess: &ChessFlags,
    flags: &RunFlags,
    invocation: &Invocation,
) -> Result<Exit> {
    let run = NewRun::begin(flags, &invocation.words)?;
    let ValidatedSetup { setup, book, mut warnings, .. } = chess.prepare(invocation, engines, limits, None, &run)?;
    if let Some(repository) = invocation.repository.as_ref().filter(|_| !goal.tests.is_empty()) {
        warnings.extend(git_engines::outdated_patch(repository, &setup));
    }
    if let Some(games) = goal.games.as_mut().filter(|games| **games % 2 == 1) {
        // A cap must not be exceeded, whereas a match should not be shorter than was asked.
        *games = if goal.tests.is_empty() || *games == 1 { *games + 1 } else { *games - 1 };
        warnings.push(format!("games are played in pairs, so their number is taken as {games}"));
    }
    run.play(Goal::Tournament(goal), Subject::Chess(setup), Some(book), warnings)
}
