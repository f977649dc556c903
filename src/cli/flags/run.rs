//! The flags of every run, whatever it plays.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::value_parser;

use super::cluster::{ClusterFlags, without_logins};
use crate::plan::{FAULTS_IN_A_ROW, Goal, MOST_TABLES, Plan, Subject};

#[derive(clap::Args)]
#[command(next_help_heading = "The run")]
pub struct RunFlags {
    /// A TOML file in which every flag is a key; flags override it, and --no-KEY leaves a key out
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The run's folder [default: a new one under results/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Fixes openings and mutations [default: drawn, printed and stored]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Games at once [default: the usable cores divided by the engines' threads]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_TABLES as u64))]
    pub concurrency: Option<usize>,
    /// Pin each table to a core of its own
    #[arg(long)]
    pub affinity: bool,
    /// Pairs that may be in flight; a tune repeats exactly with the same window [default: a few times the concurrency]
    #[arg(long, value_name = "PAIRS", value_parser = value_parser!(u64).range(1..=1_000_000))]
    pub window: Option<u64>,
    #[command(flatten)]
    pub cluster: ClusterFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Print the summary as JSON, and nothing else, on stdout
    #[arg(long)]
    pub json: bool,
    /// Show no progress; warnings and errors remain
    #[arg(long, short)]
    pub quiet: bool,
    /// Append all UCI traffic, with times, to this file
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
}

/// Short enough to type, and exact in any JSON reader.
pub fn draw_seed() -> u64 {
    rand::random::<u32>().into()
}

impl RunFlags {
    pub fn plan(&self, command: &[String], seed: u64, goal: Goal, subject: Subject) -> Plan {
        Plan {
            command: without_logins(command),
            seed,
            goal,
            subject,
            concurrency: self.concurrency,
            window: self.window,
            affinity: self.affinity,
            fault_limit: Some(FAULTS_IN_A_ROW),
        }
    }
}
