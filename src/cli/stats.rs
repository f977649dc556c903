//! The `stats` command, which computes Elo and the LLR from counts of games or pairs.

use anyhow::{Context, Result};
use serde::Serialize;

use super::flags::{MAX_GAMES, TestFlags};
use super::{Exit, terminal};
use crate::report::{HeadToHead, text};
use crate::stats::{Counts, Verdict, Wdl};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("counts").required(true), before_help = "\
Examples:
  highlander stats --pairs 44,241,590,413,71 --bounds 0,3
  highlander stats --wdl 1477,2942,1351 --bounds 0,10 --model logistic")]
pub struct Args {
    /// Pairs of games by their points, from none to both
    #[arg(long, value_name = "LL,LD,DD,WD,WW", group = "counts", value_parser = parse_counts::<5>)]
    pairs: Option<[u64; 5]>,
    /// Single games
    #[arg(long, value_name = "W,D,L", group = "counts", value_parser = parse_counts::<3>)]
    wdl: Option<[u64; 3]>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    test: TestFlags,
}

#[derive(Serialize)]
struct StatsSummary {
    games: u64,
    #[serde(flatten)]
    head_to_head: HeadToHead,
}

fn parse_counts<const N: usize>(text: &str) -> Result<[u64; N]> {
    let count = |part: &str| part.trim().parse().ok().filter(|&count| count <= MAX_GAMES);
    let counts: Option<Vec<u64>> = text.trim_matches(['[', ']', ' ']).split(',').map(count).collect();
    counts
        .and_then(|it| it.try_into().ok())
        .with_context(|| format!("write {N} whole numbers with commas between them"))
}

pub fn run(args: Args) -> Result<Exit> {
    let [wins, draws, losses] = args.wdl.unwrap_or_default();
    let counts = args.pairs.map_or(Counts::Games(Wdl { wins, draws, losses }), Counts::Pairs);
    let test = args.test.test()?;
    let summary = StatsSummary { games: counts.games(), head_to_head: HeadToHead::of(counts, Some(test)) };
    if args.json {
        terminal::print(&(serde_json::to_string_pretty(&summary)? + "\n"));
        return Ok(Exit::Done);
    }
    let verdict = test.status(counts).verdict;
    let mut lines = format!("Games: {}\n{}", summary.games, text::head_to_head(&summary.head_to_head));
    lines += &(test.verdict_text(verdict, "the first engine", "the second") + "\n");
    if let Some(games) = test.games_left(counts).filter(|_| verdict == Verdict::Undecided) {
        lines += &format!("At this score, expect about {games} more games.\n");
    }
    terminal::print(&lines);
    Ok(Exit::Done)
}
