//! What `texel` and `train` share: their input, their output file and their progress lines.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::cli::terminal;
use crate::learn::Epoch;
use crate::learn::examples::{DataCounts, DataSource};

#[derive(clap::Args)]
pub struct LearningFlags {
    /// EPD or PGN files, plain or packed (.gz, .zst, .zip), or the folders of runs
    #[arg(value_name = "DATA", required = true)]
    data: Vec<PathBuf>,
    /// Read at most this many positions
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

/// A fit from its start to its summary.
pub struct Job<'a> {
    flags: &'a LearningFlags,
    out: &'a Path,
    started: Instant,
    reading: Duration,
    positions: u64,
    held_out: u64,
}

#[derive(Serialize)]
struct Summary<'a, T> {
    out: &'a str,
    positions: u64,
    held_out_positions: u64,
    epochs: u32,
    seconds: f64,
    /// Positions read, and positions learned from in all epochs together, in a second.
    read_per_second: f64,
    positions_per_second: f64,
    #[serde(flatten)]
    figures: T,
}

impl<'a> Job<'a> {
    /// Refuses an output that cannot be written before any time is spent.
    pub fn start(flags: &'a LearningFlags, out: &'a Path) -> Result<Self> {
        ensure!(!out.exists(), "{} exists already; remove it or choose another --out", out.display());
        draft_beside(out)?;
        Ok(Self { flags, out, started: Instant::now(), reading: Duration::ZERO, positions: 0, held_out: 0 })
    }

    pub fn source(&self, score_weight: f32) -> DataSource {
        DataSource { paths: self.flags.data.clone(), score_weight, limit: self.flags.positions }
    }

    pub fn note_read(&mut self, inventory: &DataCounts) {
        let DataCounts { training, held_out, games, faulty, .. } = *inventory;
        (self.reading, self.positions, self.held_out) = (self.started.elapsed(), training + held_out, held_out);
        if let Some(fault) = &inventory.first_fault {
            terminal::warning(&format!("skipped {faulty} faulty lines or games; the first is {fault}"));
        }
        terminal::note(&format!("Read {} positions of {games} games; {held_out} are held out", self.positions));
    }

    pub fn note_epoch(&self, Epoch { number, training_loss, held_out_loss }: Epoch) {
        let epochs = self.flags.epochs;
        terminal::note(&format!("Epoch {number}/{epochs}: training {training_loss:.5}, held out {held_out_loss:.5}"));
    }

    /// Writes the file, whole or not at all, and prints `figures` as JSON or else `lines`.
    pub fn finish(self, content: &[u8], figures: impl Serialize, lines: &str) -> Result<()> {
        let mut draft = draft_beside(self.out)?;
        let written = draft.write_all(content).and_then(|()| Ok(draft.persist_noclobber(self.out)?));
        written.with_context(|| format!("cannot write {}", self.out.display()))?;

        let (elapsed, epochs) = (self.started.elapsed(), self.flags.epochs);
        let learned = (self.positions - self.held_out) as f64 * f64::from(epochs);
        let summary = Summary {
            out: &self.out.to_string_lossy(),
            positions: self.positions,
            held_out_positions: self.held_out,
            epochs,
            seconds: elapsed.as_secs_f64(),
            read_per_second: (self.positions as f64 / self.reading.as_secs_f64()).round(),
            positions_per_second: (learned / (elapsed - self.reading).as_secs_f64()).round(),
            figures,
        };
        let Summary { seconds, read_per_second, positions_per_second, .. } = summary;
        terminal::print(&match self.flags.json {
            true => serde_json::to_string_pretty(&summary)? + "\n",
            false => format!(
                "Took {seconds:.1} s: {read_per_second} positions/s read, {positions_per_second} positions/s fitted\n{lines}"
            ),
        });
        Ok(())
    }
}

fn draft_beside(out: &Path) -> Result<NamedTempFile> {
    let folder = out.parent().unwrap_or(Path::new(""));
    // Unlike a temporary file's, these permissions are the user's usual ones.
    let draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path));
    draft.with_context(|| format!("cannot write {}; choose another --out", out.display()))
}
