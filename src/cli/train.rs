//! The `train` command, which trains the bundled engine's net on labelled positions.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::learning::{FitReporter, LearningFlags, parse_fraction};
use super::{Exit, terminal};
use crate::engines::chess::net::{BLOCK_UNITS, MAX_HIDDEN, Net};
use crate::learn::train::{Mirroring, Settings, Start, TrainedNet, TrainingData};

const RATE: f32 = 0.003;
/// A rate that suits a new net would undo much of what a trained one has learned.
const RATE_FROM_NET: f32 = 0.0005;

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander train lichess_db_standard_rated_2024-01.pgn.zst --positions 20000000 --out lichess.net
  highlander train positions.txt.zst games.vf --hidden 256 --out selfplay.net
  highlander train results/selfplay --from builtin --out further.net")]
pub struct Args {
    /// A new net file
    #[arg(long, value_name = "FILE", default_value = "trained.net")]
    out: PathBuf,
    /// From 0, which learns the games' results, to 1, which learns an engine's scores
    #[arg(long, value_name = "FRACTION", default_value_t = 1.0, value_parser = parse_fraction)]
    score_weight: f32,
    /// Go on from this net file, or from `builtin`
    #[arg(long, value_name = "NET", alias = "start", conflicts_with_all = ["hidden", "mirror"], value_hint = clap::ValueHint::FilePath)]
    from: Option<String>,
    /// The hidden units, a multiple of 64 [default: 64 for every 4 million positions, up to 256]
    #[arg(long, value_name = "N", value_parser = parse_hidden_units)]
    hidden: Option<usize>,
    /// How the board is mirrored left to right
    #[arg(long, value_name = "HOW", default_value = "king", ignore_case = true)]
    mirror: Mirroring,
    /// The first learning rate, which falls to zero [default: 0.003, or 0.0005 with --from]
    #[arg(long, value_name = "RATE", value_parser = parse_rate)]
    rate: Option<f32>,
    #[command(flatten)]
    learning: LearningFlags,
}

fn parse_hidden_units(text: &str) -> Result<usize> {
    let units = text.parse().ok().filter(|it: &usize| (1..=MAX_HIDDEN).contains(it) && it.is_multiple_of(BLOCK_UNITS));
    units.with_context(|| format!("write a multiple of {BLOCK_UNITS}, up to {MAX_HIDDEN}"))
}

fn parse_rate(text: &str) -> Result<f32> {
    text.parse().ok().filter(|&rate| rate > 0.0 && rate <= 0.1).context("write a number above 0 and up to 0.1")
}

pub fn run(args: Args) -> Result<Exit> {
    let mut reporter = FitReporter::start(&args.learning, &args.out)?;
    let (start, rate) = match &args.from {
        Some(net) => (Start::From(Net::load(net).with_context(|| format!("cannot go on from {net}"))?), RATE_FROM_NET),
        None => (Start::New { hidden_units: args.hidden, mirroring: args.mirror }, RATE),
    };
    let mut data = TrainingData::read(&reporter.source(args.score_weight), &start)?;
    reporter.report_data(&data.counts);
    let LearningFlags { epochs, seed, .. } = args.learning;
    let settings = Settings { start, epochs, peak_rate: args.rate.unwrap_or(rate), seed };
    let TrainedNet { net, error, material_error } = data.fit(settings, |epoch| reporter.report_epoch(epoch))?;
    if error >= material_error {
        terminal::warning("the net predicts no better than counting material does: give more games");
    }
    let (out, units) = (args.out.display(), net.hidden_units());
    let lines = format!(
        "Held-out error: {error:.5}, against {material_error:.5} for counting material\n\
         Wrote {out}, of {units} hidden units. The engine plays with it given the option EvalFile={out}\n"
    );
    let figures = json!({ "held_out_error": error, "material_error": material_error, "hidden": units });
    reporter.finish(&net.to_bytes(), figures, &lines)
}
