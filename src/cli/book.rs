//! The `book` command, which generates openings and keeps those that an engine scores within a range.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::value_parser;

use super::config::Invocation;
use super::flags::{EngineFlags, LimitFlags, random_seed};
use super::launch::start_reaper;
use super::{Exit, git_engines, output_file, terminal};
use crate::chess::Limit;
use crate::inspect::preflight::EngineEntry;
use crate::inspect::probe::BookGenerator;
use crate::run::folder::draft::create_file;

const DEFAULT_NODES: u64 = 5000;

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander book --positions 5000 --out book.epd
  highlander book stockfish --depth 12 --plies 10 --min-score 80 --max-score 160 --out unbalanced.epd")]
#[command(mut_arg("tc", |arg| arg.hide(true)), mut_arg("nodes", |arg| arg.help("Nodes for each position [default: 5000]")))]
pub struct Args {
    /// How many different positions to make
    #[arg(long, value_name = "N", alias = "count", default_value_t = 5000, value_parser = value_parser!(u32).range(1..=10_000_000))]
    positions: u32,
    /// Random plies from the start position
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(1..=200))]
    plies: u32,
    /// Keep positions that the engine scores at least this far from level
    #[arg(long, value_name = "CP", default_value_t = 0)]
    min_score: u32,
    /// Keep positions that the engine scores at most this far from level
    #[arg(long, value_name = "CP", default_value_t = 100)]
    max_score: u32,
    /// Fixes the positions [default: drawn and printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A new EPD file [default: stdout]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let engines = invocation.engines.len();
    ensure!(engines <= 1, "one engine scores the positions, but {engines} were named");
    ensure!(args.min_score <= args.max_score, "--min-score is above --max-score, so no position would be kept");
    args.out.as_deref().map(output_file::check).transpose()?;
    let _reaper = start_reaper()?;
    let engine = invocation.engines.first().cloned().unwrap_or_else(EngineEntry::builtin);
    let limit = engine.limit.or(args.limits.limit()?).unwrap_or(Limit::by_nodes(DEFAULT_NODES));
    let seed = args.seed.unwrap_or_else(random_seed);
    let generator =
        BookGenerator { plies: args.plies, scores: args.min_score.into()..=args.max_score.into(), limit, seed };
    let spec = git_engines::build_one(&engine, &args.engine.build, invocation)?.resolve()?;
    terminal::note(&format!("Making {} positions, scored by {} at {limit}; seed {seed}", args.positions, spec.name));
    let lines = generator.make(&spec, args.positions as usize)?.join("\n") + "\n";
    match &args.out {
        Some(path) => create_file(path, lines.as_bytes())?,
        None => terminal::print(&lines),
    }
    Ok(Exit::Done)
}
