//! The flags of every run, whatever it plays.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::value_parser;

use super::ClusterFlags;
use crate::plan::MAX_TABLES;

#[derive(clap::Args)]
#[command(next_help_heading = "The run")]
pub struct RunFlags {
    /// A TOML file in which every flag is a key; flags override it, and --no-KEY leaves a key out
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The run's folder [default: a new one under results/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// A text that is stored with the run, and shown in its report
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
    /// Fixes openings and mutations [default: drawn, printed and stored]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Games at once [default: the usable cores divided by the engines' threads]
    #[arg(long, value_name = "N", value_parser = concurrency_parser())]
    pub concurrency: Option<usize>,
    /// Pin each table to a core of its own
    #[arg(long)]
    pub affinity: bool,
    /// Pairs that may be in flight; a tune repeats exactly with the same window [default: a few times the concurrency]
    #[arg(long, value_name = "PAIRS", value_parser = value_parser!(u64).range(1..=1_000_000))]
    pub window: Option<u64>,
    /// Fail when more than N games have ended in a fault, such as a crash or a loss on time [default: no limit]
    #[arg(long, value_name = "N")]
    pub max_faults: Option<u64>,
    #[command(flatten)]
    pub session: SessionFlags,
}

// These flags are not part of the plan, so `resume` takes them too.
#[derive(clap::Args)]
pub struct SessionFlags {
    #[command(flatten)]
    pub cluster: ClusterFlags,
    /// Print the summary as JSON, and nothing else, on stdout
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Show no progress; warnings and errors remain
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,
    /// Append all UCI traffic, with times, to this file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub log: Option<PathBuf>,
}

/// The seed has 32 bits, so that it is short enough to type and exact in any JSON reader.
pub fn random_seed() -> u64 {
    rand::random::<u32>().into()
}

pub fn concurrency_parser() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_TABLES as u64)
}
