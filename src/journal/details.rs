//! The bulky part of a trial's outcome: a line of JSON in a file of its own, found through the extent in its record.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::state::FinishedTrial;
use super::{DETAILS_FILE, Extent, TrialOutcome};
use crate::chess::ScoreSheet;
use crate::chess::uci::Evidence;

pub enum Details {
    None,
    /// The moves of a game of chess.
    Moves(ScoreSheet),
    /// The output of an evaluation that failed.
    Failure(Evidence),
}

#[derive(Serialize, Deserialize)]
struct FailureLine<E> {
    evidence: Option<E>,
}

impl Details {
    pub fn encode(&self, out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::None => return Ok(()),
            Self::Moves(sheet) => serde_json::to_writer(&mut *out, sheet)?,
            Self::Failure(evidence) => serde_json::to_writer(&mut *out, &FailureLine { evidence: Some(evidence) })?,
        }
        out.push(b'\n');
        Ok(())
    }
}

pub struct DetailsReader {
    path: PathBuf,
    file: File,
}

impl DetailsReader {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(DETAILS_FILE);
        let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path, file })
    }

    pub fn read(&mut self, trial: &FinishedTrial) -> Result<Details> {
        let details = match trial.outcome {
            _ if trial.details.is_empty() => Ok(Details::None),
            TrialOutcome::Chess(_) => self.read_line(trial.details).map(Details::Moves),
            TrialOutcome::Evaluation(_) => self
                .read_line(trial.details)
                .map(|FailureLine { evidence }| evidence.map_or(Details::None, Details::Failure)),
            _ => Ok(Details::None),
        };
        details.with_context(|| {
            format!("{} is damaged at byte {}; restore it from a copy", self.path.display(), trial.details.start)
        })
    }

    fn read_line<T: DeserializeOwned>(&mut self, extent: Extent) -> Result<T> {
        let mut json = Vec::new();
        self.file.seek(SeekFrom::Start(extent.start))?;
        self.file.by_ref().take(extent.end.saturating_sub(extent.start)).read_to_end(&mut json)?;
        Ok(serde_json::from_slice(&json)?)
    }
}
