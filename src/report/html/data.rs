//! The page of a run of `data`.

use super::page::{Figure, Page};
use super::standings::wdl_text;
use super::tournament::{endings_and_searches, time_figure};
use crate::report::text::{self, at_limit};
use crate::report::{DataSummary, Summary};

pub fn page(title: &str, summary: &Summary, data: &DataSummary) -> Page {
    let speed = format!("{} a second", data.positions_per_second.unwrap_or_default());
    let results = format!("{} for White", wdl_text(data.results));
    Page {
        figures: vec![
            Figure::new("Positions", data.positions, speed),
            Figure::new("Games", data.results.total(), results),
            Figure::new("Lopsided openings", data.lopsided, "dropped after one search"),
            time_figure(summary),
        ],
        sections: endings_and_searches(&summary.stage, &[0]).into(),
        ..Page::new(format!("Data from the {title}{}", at_limit(&summary.stage)), text::data::conclusion(summary, data))
    }
}
