//! `tune --objective`, which tunes the arguments of any command by the number that it prints.

use std::path;

use anyhow::{Context, Result, bail, ensure};
use clap::parser::ValueSource;
use clap::{Args as _, Command, ValueHint, value_parser};

use super::method::check_steps;
use super::parameters::AskedParameters;
use super::{Args, output_format};
use crate::chess::Seconds;
use crate::cli::Exit;
use crate::cli::config::Invocation;
use crate::cli::flags::{ChessFlags, MAX_GAMES, find_named_program, parse_duration};
use crate::cli::play::NewRun;
use crate::inspect::preflight::{evaluate_start, objective_parameters};
use crate::plan::{Direction, Goal, ObjectiveSetup, Subject, TunePlan, are_same_value};
use crate::platform::split_words;
use crate::tuner::{ElitistSettings, Kind, Method, Parameter};

const DEFAULT_EVALUATIONS: u64 = 2000;
const DEFAULT_TIMEOUT: &str = "1h";
/// A tune needs two evaluations of the start, and one pair for the tuner.
const MIN_EVALUATIONS: u64 = 4;

#[derive(clap::Args)]
#[command(next_help_heading = "An objective in place of an engine")]
pub struct ObjectiveFlags {
    /// A command that gets NAME=VALUE arguments and prints a number as its last line; no shell runs it
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    pub objective: Option<String>,
    /// Seek the lowest value, not the highest
    #[arg(long, alias = "minimise")]
    minimize: bool,
    /// The whole budget, never exceeded [default: 2000, unless --time is given]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(MIN_EVALUATIONS..=MAX_GAMES))]
    evaluations: Option<u64>,
    /// The time limit of each evaluation [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Seconds>,
    /// Whether the same values can give different results [default: auto, by evaluating the start twice]
    #[arg(long, value_name = "auto|on|off", hide_possible_values = true)]
    noise: Option<Noise>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Noise {
    Auto,
    On,
    Off,
}

pub fn refuse_objective_flags(invocation: &Invocation) -> Result<()> {
    match first_given(invocation, &ObjectiveFlags::augment_args(Command::new("")), &[]) {
        Some(flag) => bail!("{flag} needs --objective COMMAND; an engine's budget is --games"),
        None => Ok(()),
    }
}

fn refuse_chess_flags(args: &Args, invocation: &Invocation) -> Result<()> {
    ensure!(
        invocation.engines.is_empty(),
        "give an engine or --objective, not both; quote the objective's arguments with it"
    );
    ensure!(args.games.is_none(), "an objective's budget is --evaluations, not --games");
    match first_given(
        invocation,
        &ChessFlags::augment_args(Command::new("")),
        &["verify_tc", "verify_option", "log", "freeze", "minimal"],
    ) {
        Some(flag) => bail!("{flag} is for chess engines and means nothing with --objective; remove it"),
        None => Ok(()),
    }
}

/// Returns the first of a group's flags, or of some others, that the command line or the configuration file sets.
fn first_given(invocation: &Invocation, group: &Command, others: &[&str]) -> Option<String> {
    let (_, matches) = invocation.matches.subcommand()?;
    let mut ids = group.get_arguments().map(|arg| arg.get_id().as_str()).chain(others.iter().copied());
    ids.find(|id| matches.value_source(id) == Some(ValueSource::CommandLine))
        .map(|id| format!("--{}", id.replace('_', "-")))
}

pub fn run(command: &str, args: &Args, invocation: &Invocation) -> Result<Exit> {
    refuse_chess_flags(args, invocation)?;
    let AskedParameters { selection, format, fixed, notes } = AskedParameters::of(args, invocation)?;
    let (parameters, warnings) = objective_parameters(&selection)?;
    let method = args.method.method(format)?;
    let mut warnings = [notes, warnings, Vec::from_iter(check_steps(&method, &parameters, &selection)?)].concat();
    if let Some(unbounded) = parameters.iter().find(|it| !it.is_bounded()) {
        ensure!(
            matches!(method, Method::Highlander { .. }),
            "this --method takes its steps from the ranges; give one, as in --param {}=START:MIN:MAX",
            unbounded.name
        );
    }
    let flags = &args.objective;
    let budget = flags.evaluations.or(args.time.is_none().then_some(DEFAULT_EVALUATIONS));
    let for_tuning = budget.unwrap_or(u64::MAX).saturating_sub(args.verify.unwrap_or(0));
    ensure!(for_tuning >= MIN_EVALUATIONS, "--verify leaves no evaluations for tuning; raise --evaluations");
    let mut setup = flags.setup(command, invocation)?;
    setup.args.extend(fixed.iter().map(|(name, value)| format!("{name}={value}")));

    let run = NewRun::begin(&args.run, &invocation.words)?;
    run.queue.take_turn_to_prepare()?;
    setup.probes = evaluate_start(&setup, &parameters, for_tuning)?;
    setup.is_noisy = match flags.noise.unwrap_or(Noise::Auto) {
        Noise::Auto => setup.probes.iter().any(|&value| !are_same_value(setup.probes[0], value)),
        Noise::On => true,
        Noise::Off => false,
    };
    warnings.extend(whole_number_warning(&parameters));
    let goal = TunePlan {
        method: suited_method(method, &setup, parameters.len()),
        games: budget,
        time: args.time,
        verify: args.verify.or_else(|| default_verification(budget, setup.is_noisy)),
        openings: 1,
        format: output_format(&parameters, format),
        parameters,
        ..TunePlan::default()
    };
    run.play(Goal::Tune(goal), Subject::Objective(setup), None, warnings)
}

impl ObjectiveFlags {
    /// The caller has yet to fill in `probes` and `is_noisy`, by evaluating the start.
    fn setup(&self, command: &str, invocation: &Invocation) -> Result<ObjectiveSetup> {
        let words = split_words(command).context("a quote in --objective is not closed")?;
        let (program, args) = words.split_first().context("--objective is empty; give a command")?;
        let dir = path::absolute(invocation.folder_of("objective").join("."))?;
        Ok(ObjectiveSetup {
            command: command.to_owned(),
            program: find_named_program(program, &dir).context("in --objective")?,
            args: args.to_vec(),
            dir,
            direction: if self.minimize { Direction::Minimize } else { Direction::Maximize },
            timeout: self.timeout.map_or_else(|| parse_duration(DEFAULT_TIMEOUT), Ok)?,
            is_noisy: false,
            probes: Vec::new(),
            outputs: Vec::new(),
        })
    }
}

/// For a deterministic objective with few enough parameters, the default method becomes the elitist one.
fn suited_method(asked: Method, setup: &ObjectiveSetup, parameters: usize) -> Method {
    match asked {
        Method::Highlander { restarts } if !setup.is_noisy && parameters <= ElitistSettings::MAX_PARAMETERS => {
            Method::Elitist(ElitistSettings { restarts, start_fitness: setup.direction.fitness(setup.probes[0]) })
        }
        other => other,
    }
}

/// One pair shows that a deterministic result repeats, and an error bar needs two. `None` means a tenth of the budget.
fn default_verification(budget: Option<u64>, is_noisy: bool) -> Option<u64> {
    match (budget.unwrap_or(u64::MAX), is_noisy) {
        (..8, _) => Some(0),
        (_, false) => Some(2),
        (..40, true) => Some(4),
        (_, true) => None,
    }
}

/// `--param x=1` is easily typed for a real, and the result would then be silently coarse.
fn whole_number_warning(parameters: &[Parameter]) -> Option<String> {
    let Parameter { name, start, .. } = parameters.iter().find(|it| it.kind == Kind::Integer && !it.is_bounded())?;
    Some(format!("`{name}` takes only whole numbers, as its start has no point; for a real, write {name}={start}.0"))
}
