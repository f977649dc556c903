//! The summary's account of a run of `data`.

use std::path::PathBuf;

use serde::Serialize;

use crate::chess::data::DataFormat;
use crate::journal::state::RunState;
use crate::stats::Wdl;

#[derive(Serialize)]
pub struct DataSummary {
    pub out: PathBuf,
    pub format: DataFormat,
    /// The quiet positions in the file.
    pub positions: u64,
    pub positions_left: u64,
    pub positions_per_second: Option<f64>,
    /// The openings that were dropped after one search.
    pub lopsided: u64,
    /// White's results in the games that were played to their end.
    #[serde(skip)]
    pub results: Wdl,
}

impl DataSummary {
    pub fn of(state: &RunState) -> Option<Self> {
        let (plan, contest, standings) = (state.plan.data()?, state.contest.self_play()?, &state.stages[0]);
        Some(Self {
            out: plan.file.clone(),
            format: plan.format,
            positions: contest.positions,
            positions_left: contest.positions_left(),
            positions_per_second: (state.elapsed > 0.0).then(|| (contest.positions as f64 / state.elapsed).round()),
            lopsided: standings.lopsided_openings(),
            results: standings.crosstable.total(0).games,
        })
    }
}
