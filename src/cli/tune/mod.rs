//! The `tune` command, which tunes an engine's options by play, or hands over to [`objective`].

mod method;
mod objective;
mod parameters;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::value_parser;

pub use self::method::METHOD_FLAGS;
use self::method::{MethodFlags, check_steps};
use self::objective::ObjectiveFlags;
use self::parameters::AskedParameters;
use super::config::Invocation;
use super::flags::{
    ChessFlags, MAX_GAMES, RunFlags, Switch, ValidatedSetup, check_verification_limits, parse_duration, parse_limit,
    parse_option,
};
use super::play::NewRun;
use super::{Exit, terminal};
use crate::chess::{Limit, Seconds};
use crate::inspect::preflight::{EngineEntry, Purpose};
use crate::plan::parameters::{ParameterFormat, ParameterRequest};
use crate::plan::{Goal, Subject, TunePlan};
use crate::tuner::{Kind, Parameter};

const DEFAULT_GAMES: u64 = 10_000;
const BUILTIN_WEIGHTS: &str = "Eval*";
/// The one match of that pattern that is no weight.
const BUILTIN_NET: &str = "EvalFile";

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander tune                                   watch the bundled engine learn what its pieces are worth
  highlander tune ./myengine                        list what can be tuned
  highlander tune ./myengine --param FutilityMargin --param \"King Safety\" --tc 5+0.05 --games 20000
  highlander tune ./myengine --param 'Lmr*' --nodes 20000 --time 8h
  highlander tune git:my-patch --from results/tune-20261225-101500 --param 'See*'
  highlander tune ./myengine --params spsa.csv --method spsa
  highlander tune --objective 'python3 fit.py' --minimize --param a=1.0 --param k=0.5:0:10")]
pub struct Args {
    /// What to tune; what is left out comes from --params or the engine's declaration. NAME may hold `*`
    #[arg(long, value_name = "NAME[=START[:MIN:MAX]]")]
    param: Vec<ParameterRequest>,
    /// Parameters from our TOML, or a file of OpenBench, fishtest, weather-factory, chess-tuning-tools or Lakas; - is stdin
    #[arg(long, value_name = "FILE")]
    params: Option<PathBuf>,
    /// Go on from an earlier tune: learn from its games, and take its engine, parameters and conditions as defaults
    #[arg(long, value_name = "RUN")]
    from: Option<PathBuf>,
    /// Of those parameters, tune only the ones that match. NAME may hold `*`
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Leave out the parameters that match. NAME may hold `*`
    #[arg(long, value_name = "NAME")]
    exclude: Vec<String>,
    /// Keep the start of parameters that cannot act at a limit of nodes or depth, such as those of the clock
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true)]
    freeze: Switch,
    /// Make the result the fewest changes that hold nine tenths of the estimated gain, and verify those
    #[arg(long)]
    minimal: bool,
    /// The whole budget, never exceeded [default: 10000, unless --time is given]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(2..=MAX_GAMES))]
    games: Option<u64>,
    /// A budget of time, such as 20m or 8h
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time: Option<Seconds>,
    /// Games of the budget that are kept for a match of the result against the start, at each limit
    /// [default: a tenth in all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=MAX_GAMES))]
    verify: Option<u64>,
    /// Play that match at another time control, or at a limit such as nodes=25000; repeat it for several
    #[arg(long, value_name = "TC", value_parser = parse_limit)]
    verify_tc: Vec<Limit>,
    /// A UCI option for that match alone, such as Hash=64
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_option)]
    verify_option: Vec<(String, String)>,
    #[command(flatten)]
    chess: ChessFlags,
    #[command(flatten)]
    objective: ObjectiveFlags,
    #[command(flatten)]
    method: MethodFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    if let Some(command) = &args.objective.objective {
        return objective::run(command, &args, invocation);
    }
    objective::refuse_objective_flags(invocation)?;
    let engines = if invocation.engines.is_empty() { &[EngineEntry::builtin()][..] } else { &invocation.engines };
    let count = engines.len();
    ensure!(count == 1, "a tune takes one engine, but got {count}; each parameter needs its own --param");
    let AskedParameters { mut selection, format, fixed, notes } = AskedParameters::of(&args, invocation)?;
    let limit = engines[0].limit.map_or_else(|| args.chess.limits.limit_or_default(), Ok)?;
    let earlier = invocation.earlier_tune.as_ref().map(|tune| (tune, tune.limit() == Some(limit)));
    if let Some((tune, is_same_limit)) = earlier {
        selection.inherited = Some(tune.inherited(is_same_limit));
        // What --params holds still is no longer tuned.
        let was_tuned = |name: &&String| tune.parameters().iter().any(|it| it.name.eq_ignore_ascii_case(name));
        selection.exclude.extend(fixed.iter().map(|(name, _)| name).filter(was_tuned).cloned());
    }
    if selection.is_empty() && engines[0].is_builtin() {
        selection.from_flags.push(BUILTIN_WEIGHTS.parse()?);
        selection.exclude.push(BUILTIN_NET.to_owned());
    }
    let mut goal = args.goal(format)?;
    let options = [&engines[0].options[..], &fixed].concat();
    let stage_options = if args.verify_option.is_empty() { vec![] } else { vec![vec![], args.verify_option.clone()] };
    let engine = EngineEntry { limit: None, options, stage_options, ..engines[0].clone() };

    let run = NewRun::begin(&args.run, &invocation.words)?;
    let limits = if args.verify_tc.is_empty() { vec![limit; 2] } else { [&[limit], &args.verify_tc[..]].concat() };
    let ValidatedSetup { setup, book, parameters, frozen, warnings, .. } =
        args.chess.prepare(invocation, &[engine], limits, Purpose::Tune(&selection), &run)?;
    if invocation.is_demo && !args.run.session.quiet {
        terminal::note(
            "A demonstration: the bundled engine starts from deliberately naive piece values and learns better ones.\n\
             To tune your own engine: highlander tune ./myengine",
        );
    }
    let warnings = [notes, warnings, Vec::from_iter(check_steps(&goal.method, &parameters, &selection)?)].concat();
    if let Some((tune, is_same_limit)) = earlier {
        if goal.method.has_model() {
            goal.earlier = tune.games_for(&parameters, is_same_limit);
        }
        if !args.run.session.quiet {
            terminal::note(what_is_inherited(&goal, is_same_limit));
        }
    }
    goal.format = output_format(&parameters, format);
    (goal.parameters, goal.frozen, goal.openings) = (parameters, frozen, book.opening_count());
    run.play(Goal::Tune(goal), Subject::Chess(setup), Some(book), warnings)
}

impl Args {
    /// The pre-flight has yet to fill in the parameters and the openings of the plan that this returns.
    fn goal(&self, format: ParameterFormat) -> Result<TunePlan> {
        let games = self.games.or(self.time.is_none().then_some(DEFAULT_GAMES));
        check_verification_limits(&self.verify_tc)?;
        if let (Some(games), Some(verify)) = (games, self.verify) {
            let limits = self.verify_tc.len().max(1) as u64;
            let each = if limits > 1 { format!(" at each of {limits} limits") } else { String::new() };
            let leaves_a_pair = limits * (verify / 2) < games / 2;
            ensure!(
                leaves_a_pair,
                "--verify {verify}{each} leaves none of the {games} games for tuning; raise --games"
            );
        }
        let (method, time, verify) = (self.method.method(format)?, self.time, self.verify);
        ensure!(!self.minimal || method.has_model(), "--minimal needs the default --method; remove one of them");
        Ok(TunePlan { method, games, time, verify, format, is_minimal: self.minimal, ..TunePlan::default() })
    }
}

fn what_is_inherited(goal: &TunePlan, is_same_limit: bool) -> &'static str {
    match (goal.method.has_model(), is_same_limit) {
        (true, true) => "Going on from the earlier tune's values and games.",
        (true, false) => {
            "The earlier tune had another limit, so this one starts from the engine's own values. \
             The earlier games say how much each parameter matters."
        }
        (false, true) => "Going on from the earlier tune's values. Only the default method learns from its games.",
        (false, false) => "The earlier tune had another limit, so this method takes only its parameters and ranges.",
    }
}

/// A fishtest file has only integers; the nearest format that has reals is OpenBench's.
fn output_format(parameters: &[Parameter], given: ParameterFormat) -> ParameterFormat {
    let has_reals = parameters.iter().any(|parameter| parameter.kind == Kind::Real);
    if has_reals && given == ParameterFormat::Fishtest { ParameterFormat::OpenBench } else { given }
}
