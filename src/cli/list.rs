//! The `list` command, which prints a row for each run under a folder.

use anyhow::Result;

use super::flags::HistoryFlags;
use super::{Exit, terminal};
use crate::report::history::{to_csv, to_json, to_text};

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander list                            the runs under results/, the newest first
  highlander list ~/tests --csv > runs.csv")]
pub struct Args {
    #[command(flatten)]
    history: HistoryFlags,
    /// Print an array of the runs' summaries, each with its folder
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print the rows as CSV
    #[arg(long)]
    csv: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let history = args.history.open()?;
    let runs = history.runs()?;
    if args.json {
        terminal::print(&to_json(&runs)?);
    } else if args.csv {
        terminal::print(&to_csv(&runs)?);
    } else if runs.is_empty() {
        terminal::note(&format!("There are no runs under {}.", history.root.display()));
    } else {
        terminal::print(&to_text(&runs));
    }
    history.save_cache();
    Ok(Exit::Done)
}
