//! The files that grow by a game at a time, and how far they are known to be complete.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::writer::Batch;
use crate::plan::Plan;
use crate::report::{self, PlayedTrial};

pub const EXPORTED_FILE: &str = "exported.json";

/// The first `games` games fill so many bytes of each file. Resuming cuts the files there and appends.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Exported {
    pub games: u64,
    pub pgn_bytes: u64,
    pub csv_bytes: u64,
}

impl Exported {
    /// Returns `None` unless the files hold at least what it says.
    pub fn read(folder: &Path, plan: &Plan) -> Option<Self> {
        let exported: Self = serde_json::from_slice(&fs::read(folder.join(EXPORTED_FILE)).ok()?).ok()?;
        let holds = |name, bytes| fs::metadata(folder.join(name)).is_ok_and(|file| file.len() >= bytes);
        let holds_pgn = report::pgn_file(plan).is_none_or(|name| holds(name, exported.pgn_bytes));
        (holds_pgn && holds(report::csv_file(plan), exported.csv_bytes)).then_some(exported)
    }

    /// Begins the CSV file, unless it has been begun.
    pub fn add_header(&mut self, plan: &Plan, batch: &mut Batch) -> Result<()> {
        if self.csv_bytes == 0 {
            report::write_csv_header(plan, &mut batch.csv)?;
            self.csv_bytes = batch.csv.len() as u64;
        }
        Ok(())
    }

    pub fn add(&mut self, played: PlayedTrial, batch: &mut Batch) -> Result<()> {
        let (pgn_before, csv_before) = (batch.pgn.len(), batch.csv.len());
        played.write_pgn(&mut batch.pgn)?;
        played.write_csv_row(&mut batch.csv)?;
        batch.files.extend(played.fault_files());
        self.games += 1;
        self.pgn_bytes += (batch.pgn.len() - pgn_before) as u64;
        self.csv_bytes += (batch.csv.len() - csv_before) as u64;
        Ok(())
    }
}
