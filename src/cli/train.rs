//! The `train` command, which trains the bundled engine's net on labelled positions.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::learning::{FitReporter, LearningFlags, parse_fraction};
use super::{Exit, terminal};
use crate::learn::train::{TrainedNet, TrainingData};

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander train lichess_db_standard_rated_2024-01.pgn.zst --positions 20000000 --out lichess.net
  highlander train results/selfplay --epochs 30 --out selfplay.net")]
pub struct Args {
    /// A new net file
    #[arg(long, value_name = "FILE", default_value = "trained.net")]
    out: PathBuf,
    /// From 0, which learns the games' results, to 1, which learns an engine's scores
    #[arg(long, value_name = "FRACTION", default_value_t = 1.0, value_parser = parse_fraction)]
    score_weight: f32,
    #[command(flatten)]
    learning: LearningFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut reporter = FitReporter::start(&args.learning, &args.out)?;
    let mut data = TrainingData::read(&reporter.source(args.score_weight))?;
    reporter.report_data(&data.counts);
    let TrainedNet { net, error, material_error } =
        data.fit(args.learning.epochs, args.learning.seed, |epoch| reporter.report_epoch(epoch))?;
    if error >= material_error {
        terminal::warning("the net predicts no better than counting material does: give more games");
    }
    let out = args.out.display();
    let lines = format!(
        "Held-out error: {error:.5}, against {material_error:.5} for counting material\n\
         Wrote {out}. The engine plays with it given the option EvalFile={out}\n"
    );
    reporter.finish(&net.to_bytes(), json!({ "held_out_error": error, "material_error": material_error }), &lines)
}
