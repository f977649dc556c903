//! The report of games that come from PGN files, and so have no plan.

use anyhow::Result;
use serde::Serialize;

use crate::journal::Status;
use crate::journal::state::Standings;
use crate::report::{
    CROSSTABLE_FILE, NamedFile, PAGE_FILE, STANDINGS_FILE, SUMMARY_FILE, StageSummary, csv, html, text,
};

/// Its JSON has the same keys as a match's summary.
#[derive(Serialize)]
pub struct ImportSummary {
    status: Status,
    seed: Option<u64>,
    #[serde(flatten)]
    stage: StageSummary,
    files: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    standings: Standings,
}

impl ImportSummary {
    pub(super) fn new(names: &[&str], standings: Standings, files: Vec<String>, warnings: Vec<String>) -> Self {
        let stage = StageSummary::of(names, &standings);
        Self { status: Status::Finished, seed: None, stage, files, warnings, standings }
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    pub fn to_text(&self) -> String {
        text::stage(&self.stage, &self.standings.crosstable)
    }

    pub fn files(&self) -> Result<Vec<NamedFile>> {
        let Self { stage, standings, files, warnings, .. } = self;
        Ok(vec![
            NamedFile::new(STANDINGS_FILE, csv::standings(&stage.engines)?),
            NamedFile::new(CROSSTABLE_FILE, csv::crosstable(&stage.engines, &standings.crosstable)?),
            NamedFile::new(PAGE_FILE, html::of_games(stage, standings, files, warnings)),
            NamedFile::new(SUMMARY_FILE, self.to_json()?),
        ])
    }
}
