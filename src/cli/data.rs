//! The `data` command, which makes training data from an engine's games against itself.

use std::path::{self, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::config::Invocation;
use super::flags::{ChessFlags, MAX_POSITIONS, RunFlags, ValidatedSetup};
use super::play::NewRun;
use super::{Exit, output_file};
use crate::chess::Limit;
use crate::chess::book::{Book, UnusedOpenings};
use crate::chess::data::DataFormat;
use crate::inspect::preflight::Purpose;
use crate::plan::{DataPlan, Goal, Subject};
use crate::text;

const DEFAULT_NODES: u64 = 5000;
/// Games that are played to their end give fewer quiet positions than this on average.
const POSITIONS_A_GAME: u64 = 200;
/// Counting more openings than this would delay the start.
const OPENINGS_COUNTED: u64 = 20_000;

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander data ./myengine --nodes 5000 --positions 10000000 --out positions.txt.zst
  highlander data git:main --positions 100000000 --format viri --out games.vf --resign 3:2000 --chess960
  highlander resume results/data-20261225-101500 --positions 200000000")]
#[command(
    mut_arg("out", |arg| arg.value_name("FILE").help("The new file, which must be named; one that ends in .zst or .gz is packed")),
    mut_arg("nodes", |arg| arg.help("Nodes for each move [default: 5000, unless another limit is given]")),
    mut_arg("tc", |arg| arg.help("Time control in seconds, [MOVES/][MINUTES:]SECONDS[+INCREMENT]")),
    mut_arg("book", |arg| arg.help("The random plies follow this book's openings [default: the start position]")),
    mut_arg("seed", |arg| arg.help("Fixes the openings [default: drawn, printed and stored]"))
)]
pub struct Args {
    /// How many quiet positions to make
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = value_parser!(u64).range(1..=MAX_POSITIONS))]
    positions: u64,
    /// The form of the file [default: viri if its name ends in .vf or .viri, and otherwise text]
    #[arg(long, ignore_case = true)]
    format: Option<DataFormat>,
    /// Each game begins with N or N+1 random plies, or with none if N is 0
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(..=200))]
    #[arg(help_heading = "Openings")]
    plies: u32,
    /// Drop an opening that the engine scores further than this from level
    #[arg(long, value_name = "CP", default_value_t = 400, help_heading = "Openings")]
    max_score: u32,
    /// The run's folder [default: a new one under results/]
    #[arg(long, value_name = "DIR", help_heading = "The run")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    chess: ChessFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(mut args: Args, invocation: &Invocation) -> Result<Exit> {
    let (engines, example) = (&invocation.engines, "highlander data ./myengine --out positions.txt");
    ensure!(engines.len() == 1, "one engine plays itself, as in `{example}`, but got {}", engines.len());
    // For all other runs, `--out` names the folder.
    let file =
        std::mem::replace(&mut args.run.out, args.folder.take()).context("name a new file for the data with --out")?;
    let goal = args.goal(file)?;
    let limit = args.chess.limits.limit()?.unwrap_or(Limit::by_nodes(DEFAULT_NODES));
    let run = NewRun::begin(&args.run, &invocation.words)?;
    let ValidatedSetup { mut setup, book, warnings, .. } =
        args.chess.prepare(invocation, engines, vec![limit], Purpose::Data, &run)?;
    (setup.random_plies, setup.adjudication.max_opening_score) = (args.plies, Some(args.max_score));
    let book = book.with_random_plies(args.plies, run.seed);
    check_openings(&book, args.positions)?;
    run.play(Goal::Data(goal), Subject::Chess(setup), Some(book), warnings)
}

impl Args {
    fn goal(&self, file: PathBuf) -> Result<DataPlan> {
        output_file::check(&file)?;
        text::check_packed_name(&file)?;
        output_file::check_apart_from_run(&file, &[], self.run.out.as_deref())?;
        let file = path::absolute(file)?;
        let is_taken = |other: &PathBuf| path::absolute(other).is_ok_and(|other| other.starts_with(&file));
        let others = [("--folder", &self.run.out), ("--log", &self.run.session.log)];
        for (flag, other) in others {
            ensure!(!other.as_ref().is_some_and(is_taken), "--out and {flag} have the same name; change one");
        }
        ensure!(file.to_str().is_some(), "the path {} is not valid text; choose another --out", file.display());
        let is_named_viri = matches!(text::extension(&file).as_deref(), Some("vf" | "viri"));
        let format = self.format.unwrap_or(if is_named_viri { DataFormat::Viri } else { DataFormat::Text });
        Ok(DataPlan { positions: self.positions, format, file })
    }
}

/// Refuses a run that is sure to use up its openings early.
fn check_openings(book: &Book, positions: u64) -> Result<()> {
    let (mut unused, mut next) = (UnusedOpenings::new(book.clone()), 0);
    for found in 0..positions.div_ceil(POSITIONS_A_GAME).min(OPENINGS_COUNTED) {
        next = 1 + unused.take(next).with_context(|| format!("{found} games are too few for {positions} positions"))?;
    }
    Ok(())
}
