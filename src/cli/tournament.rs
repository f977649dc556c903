//! The `match` and `sprt` commands, which play engines against each other.

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::config::Invocation;
use super::flags::{
    ChessFlags, MAX_GAMES, PATCHES_HEADING, RunFlags, ScreenFlags, Switch, TestFlags, ValidatedSetup, parse_anchor,
    parse_duration, parse_limit, parse_option,
};
use super::play::NewRun;
use super::{Exit, git_engines, screen, terminal};
use crate::chess::{Limit, Seconds};
use crate::inspect::preflight::{EngineEntry, Purpose, make_names_unique};
use crate::plan::{Anchor, Goal, ScreenPlan, Subject, TournamentPlan};
use crate::stats::Sprt;

const DEFAULT_STAGES: &str = "10+0.1,60+0.6";

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander match ./a ./b --games 1000 --tc 8+0.08
  highlander match results/tune-20261225-101500 --games 1000 --nodes 50000
  highlander match ./mine stockfish toga2 --gauntlet --depth 6
  highlander match ./engine --patch 'Use*=false' --games 4000
  highlander match --engine cmd=./a name=slow odds=0.5 --engine cmd=./a option.Hash=64")]
pub struct MatchArgs {
    /// Games for each pairing, or all the games of the patches
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    games: u64,
    /// The first engine plays all others, who do not meet
    #[arg(long, conflicts_with_all = ["patch", "together"])]
    gauntlet: bool,
    /// Give every engine a rating, with this one's fixed
    #[arg(long, value_name = "NAME=ELO", value_parser = parse_anchor, conflicts_with_all = ["patch", "together"])]
    anchor: Option<Anchor>,
    /// With a tune's RUN: play its minimal values
    #[arg(long)]
    minimal: bool,
    #[command(flatten)]
    chess: ChessFlags,
    #[command(flatten)]
    screen: ScreenFlags,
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
  highlander sprt git:lmr git:see git:hist git:main         three branches, in the games of one
  highlander sprt ./engine --patch A=1 --patch B=2,C=3      two patches made of options
  highlander sprt results/tune-20261225-101500 --tc 10+0.1  a tune's result against its start
  highlander sprt ./patch ./base                            does the patch gain?
  highlander sprt ./patch ./base --preset simplification    does it not lose?"
)]
pub struct SprtArgs {
    /// The most games of each stage, and of each of many patches [default: no limit]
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
    /// A UCI option for all engines in one stage, such as 2:Hash=64
    #[arg(long, value_name = "N:NAME=VALUE", value_parser = parse_stage_option)]
    stage_option: Vec<(usize, (String, String))>,
    /// With a tune's RUN: play its minimal values
    #[arg(long)]
    minimal: bool,
    #[command(flatten)]
    chess: ChessFlags,
    #[command(flatten)]
    test: TestFlags,
    #[command(flatten)]
    screen: ScreenFlags,
    /// Test the union of the patches that pass against the base, on fresh openings
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true)]
    #[arg(help_heading = PATCHES_HEADING)]
    confirm: Switch,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run_match(args: MatchArgs, invocation: &Invocation) -> Result<Exit> {
    let (count, games, limits) =
        (invocation.engines.len(), Some(args.games), vec![args.chess.limits.limit_or_default()?]);
    check_stored_tune(invocation, &args.screen, args.minimal)?;
    let command = Command { chess: &args.chess, run: &args.run, invocation };
    if !args.screen.patch.is_empty() || args.screen.together.is_some() {
        let example = "highlander match ./engine --patch 'Use*=false'";
        ensure!(count >= args.screen.least_engines(), "a match of patches needs a base and a patch, as in `{example}`");
        let goal = ScreenPlan { games, ..Default::default() };
        return command.play_screen(goal, invocation.engines.clone(), limits, &args.screen, false);
    }
    ensure!(count >= 2, "a match needs two engines or more, as in `highlander match ./a ./b`, but got {count}");
    let mut engines = invocation.engines.clone();
    make_names_unique(&mut engines);
    if let Some(anchor) = &args.anchor {
        anchor.check_name(&Vec::from_iter(engines.iter().filter_map(|engine| engine.name.as_deref())))?;
    }
    let gauntlet_seeds = args.gauntlet.then_some(1);
    command.play(TournamentPlan { games, gauntlet_seeds, anchor: args.anchor, ..Default::default() }, &engines, limits)
}

pub fn run_sprt(args: SprtArgs, invocation: &Invocation) -> Result<Exit> {
    let stages = match args.stages.as_deref() {
        Some(list) => parse_stages(if list == "default" { DEFAULT_STAGES } else { list }, &args.test)?,
        None => vec![(args.chess.limits.limit_or_default()?, args.test.test()?)],
    };
    check_stored_tune(invocation, &args.screen, args.minimal)?;
    let engines = &invocation.engines;
    let count = engines.len();
    ensure!(
        count >= args.screen.least_engines(),
        "a test needs two engines, as in `highlander sprt ./patch ./base`, or one and a --patch, but got {count}"
    );
    ensure!(
        stages.len() == 1 || engines.iter().any(|engine| engine.limit.is_none()),
        "all engines have limits of their own, so the stages would not differ; use `odds=` for unequal time"
    );
    let engines = with_stage_options(engines, &args.stage_option, stages.len())?;
    let (limits, tests): (Vec<_>, _) = stages.into_iter().unzip();
    let (games, time, command) = (args.games, args.time, Command { chess: &args.chess, run: &args.run, invocation });
    if count == 2 && args.screen.patch.is_empty() {
        return command.play(TournamentPlan { games, time, tests, ..Default::default() }, &engines, limits);
    }
    let goal = ScreenPlan { games, time, tests, is_staged: limits.len() > 1, ..Default::default() };
    command.play_screen(goal, engines, limits, &args.screen, args.confirm == Switch::On)
}

/// A tune's run has become two engines by now, with its minimal values if they were asked for.
fn check_stored_tune(invocation: &Invocation, flags: &ScreenFlags, is_minimal: bool) -> Result<()> {
    let is_tune = invocation.earlier_tune.is_some();
    ensure!(is_tune || !is_minimal, "--minimal is for the run of a tune, as in `highlander sprt RUN --minimal`");
    ensure!(!is_tune || flags.patch.is_empty(), "a tune's run takes no --patch; give `--engine cmd=ENGINE values=RUN`");
    Ok(())
}

fn parse_stage_option(text: &str) -> Result<(usize, (String, String))> {
    let parts = text.split_once(':').and_then(|(stage, option)| Some((stage.trim().parse().ok()?, option)));
    let (stage, option) = parts.filter(|&(stage, _)| stage > 0).context("write N:NAME=VALUE, such as 2:Hash=64")?;
    Ok((stage, parse_option(option)?))
}

/// Returns the engines with their options for each stage. Where they differ in an option of their own, that outranks
/// the stage's, which would otherwise erase what is being tested.
fn with_stage_options(
    engines: &[EngineEntry],
    given: &[(usize, (String, String))],
    stages: usize,
) -> Result<Vec<EngineEntry>> {
    let mut engines = engines.to_vec();
    for (stage, option @ (name, _)) in given {
        ensure!(*stage <= stages, "--stage-option names stage {stage}, but the test has {stages}; give it --stages");
        let own_value = |engine: &EngineEntry| {
            engine.options.iter().rfind(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.clone())
        };
        let own_values: Vec<_> = engines.iter().map(own_value).collect();
        for (engine, own) in engines.iter_mut().zip(&own_values) {
            engine.stage_options.resize(stages, Vec::new());
            if own.is_none() || own_values.iter().all(|other| other == own) {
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

/// What a match and a test have in common.
struct Command<'a> {
    chess: &'a ChessFlags,
    run: &'a RunFlags,
    invocation: &'a Invocation,
}

impl Command<'_> {
    fn play(&self, mut goal: TournamentPlan, engines: &[EngineEntry], limits: Vec<Limit>) -> Result<Exit> {
        let Self { chess, run, invocation } = *self;
        let run = NewRun::begin(run, &invocation.words)?;
        let ValidatedSetup { setup, book, mut warnings, .. } =
            chess.prepare(invocation, engines, limits, Purpose::Games, &run)?;
        if let Some(repository) = invocation.repository.as_ref().filter(|_| !goal.tests.is_empty()) {
            warnings.extend(git_engines::outdated_patch(repository, setup.engine(0), setup.engine(1)));
        }
        warnings.extend(make_even(&mut goal.games, &goal.tests));
        run.play(Goal::Tournament(goal), Subject::Chess(setup), Some(book), warnings)
    }

    /// The last of the engines is the base.
    fn play_screen(
        &self,
        mut goal: ScreenPlan,
        mut engines: Vec<EngineEntry>,
        limits: Vec<Limit>,
        flags: &ScreenFlags,
        confirms: bool,
    ) -> Result<Exit> {
        let Self { chess, run, invocation } = *self;
        let run = NewRun::begin(run, &invocation.words)?;
        screen::mark_patches(&mut engines);
        let ValidatedSetup { mut setup, book, mut warnings, failures, .. } =
            chess.prepare(invocation, &engines, limits, Purpose::Games, &run)?;
        warnings.extend(screen::add_patches(&mut setup, &engines, failures, flags)?);
        let (conflicts, about_commits) = screen::known_conflicts(&setup, invocation.repository.as_ref())?;
        (goal.together, goal.conflicts) = (screen::together(&setup.patches, flags), conflicts);
        // A later stage takes the place of the confirmation, which otherwise repeats the test and its limit.
        if confirms && goal.together > 1 && !goal.is_staged {
            goal.tests.extend_from_within(..);
            setup.limits.extend_from_within(..);
        }
        warnings.extend(about_commits.into_iter().chain(make_even(&mut goal.games, &goal.tests)));
        run.play(Goal::Screen(goal), Subject::Chess(setup), Some(book), warnings)
    }
}

/// Returns a warning if the number of games was odd.
fn make_even(games: &mut Option<u64>, tests: &[Sprt]) -> Option<String> {
    let games = games.as_mut().filter(|games| **games % 2 == 1)?;
    // A cap must not be exceeded, whereas a match should not be shorter than was asked.
    *games = if tests.is_empty() || *games == 1 { *games + 1 } else { *games - 1 };
    Some(format!("games are played in pairs, so their number is taken as {games}"))
}
