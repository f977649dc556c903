//! The results of `data`.

use super::conclusion::{Conclusion, faults_by_engine};
use super::{at_limit, count, duration};
use crate::report::{DataSummary, Summary};
use crate::stats::Wdl;

pub fn results(summary: &Summary, data: &DataSummary) -> String {
    let (games, Wdl { wins, draws, losses }) = (count(summary.stage.games, "game"), data.results);
    format!(
        "{}\n\n{games}{} in {}, {} positions/s\nWhite won {wins}, drew {draws} and lost {losses}; dropped {}\n",
        conclusion(summary, data),
        at_limit(&summary.stage),
        duration(summary.seconds),
        data.positions_per_second.unwrap_or_default(),
        count(data.lopsided, "lopsided opening"),
    )
}

pub fn conclusion(summary: &Summary, data: &DataSummary) -> Conclusion {
    let (positions, file) = (count(data.positions, "position"), data.out.file_name().unwrap_or_default().display());
    let left = (data.positions_left > 0).then(|| format!("{} are still to come", data.positions_left));
    Conclusion { faults: faults_by_engine(&summary.stage), ..Conclusion::new(format!("{positions} in {file}"), left) }
}
