//! What `texel` and `train` share: their input, their output file and their progress lines.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::value_parser;
use serde_json::{Value, json};

use super::{Exit, output_file, terminal};
use crate::learn::Epoch;
use crate::learn::examples::{DataCounts, DataSource};
use crate::platform::expand_wildcards;
use crate::run::folder::draft::create_file;

#[derive(clap::Args)]
pub struct LearningFlags {
    /// EPD, PGN or viriformat files, plain or packed (.gz, .zst, .zip), or the folders of runs
    #[arg(value_name = "DATA", required = true)]
    data: Vec<PathBuf>,
    /// Read at most this many positions; `texel` needs it for over 20 million
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    positions: Option<u64>,
    /// Passes over the positions
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = value_parser!(u32).range(1..=100_000))]
    pub epochs: u32,
    /// Fixes the order of the positions, and a net's first weights
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn parse_fraction(text: &str) -> Result<f32> {
    text.parse().ok().filter(|fraction| (0.0..=1.0).contains(fraction)).context("write a number from 0 to 1")
}

/// Times a fit, reports its progress and writes its result.
pub struct FitReporter<'a> {
    flags: &'a LearningFlags,
    out: &'a Path,
    started: Instant,
    reading: Duration,
    positions: u64,
    held_out: u64,
}

impl<'a> FitReporter<'a> {
    pub fn start(flags: &'a LearningFlags, out: &'a Path) -> Result<Self> {
        output_file::check(out)?;
        Ok(Self { flags, out, started: Instant::now(), reading: Duration::ZERO, positions: 0, held_out: 0 })
    }

    pub fn source(&self, score_weight: f32) -> DataSource {
        DataSource { paths: expand_wildcards(&self.flags.data), score_weight, limit: self.flags.positions }
    }

    pub fn report_data(&mut self, counts: &DataCounts) {
        let DataCounts { training, held_out, games, .. } = *counts;
        (self.reading, self.positions, self.held_out) = (self.started.elapsed(), training + held_out, held_out);
        if counts.faults.count > 0 {
            terminal::warning(&format!("skipped {} faulty lines or games: {}", counts.faults.count, counts.faults));
        }
        if counts.conventions.count > 0 {
            terminal::note(&format!("Judging by the positions, {}", counts.conventions));
        }
        for (reason, places) in &counts.omitted {
            terminal::note(&format!("Skipped {} {reason}; the first is in {}", places.count, places.named[0]));
        }
        terminal::note(&format!("Read {} positions of {games} games; {held_out} are held out", self.positions));
    }

    pub fn report_epoch(&self, Epoch { number, training_loss, held_out_loss }: Epoch) {
        let epochs = self.flags.epochs;
        terminal::note(&format!("Epoch {number}/{epochs}: training {training_loss:.5}, held out {held_out_loss:.5}"));
    }

    /// Writes the file and prints the summary, which ends with the fields of `figures` in JSON, or else with `lines`.
    pub fn finish(self, content: &[u8], figures: Value, lines: &str) -> Result<Exit> {
        create_file(self.out, content)?;
        let (seconds, reading) = (self.started.elapsed().as_secs_f64(), self.reading.as_secs_f64());
        let fitted = (self.positions - self.held_out) as f64 * f64::from(self.flags.epochs);
        let read_rate = (self.positions as f64 / reading).round();
        let fit_rate = (fitted / (seconds - reading)).round();
        let common = json!({
            "out": self.out.to_string_lossy(),
            "positions": self.positions,
            "held_out_positions": self.held_out,
            "epochs": self.flags.epochs,
            "seconds": seconds,
            "read_per_second": read_rate,
            "positions_per_second": fit_rate,
        });
        let summary: Value = [common, figures].iter().filter_map(Value::as_object).flat_map(Clone::clone).collect();
        terminal::print(&match self.flags.json {
            true => format!("{summary:#}\n"),
            false => {
                format!("Took {seconds:.1} s: {read_rate} positions/s read, {fit_rate} positions/s fitted\n{lines}")
            }
        });
        Ok(Exit::Done)
    }
}
