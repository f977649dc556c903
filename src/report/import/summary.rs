//! The report of games that come from PGN files, and so have no plan.

use anyhow::Result;
use serde::Serialize;

use super::limits::Limits;
use super::pool::{Pool, RatedPool};
use crate::journal::Status;
use crate::plan::Anchor;
use crate::report::text::Conclusion;
use crate::report::{
    CROSSTABLE_FILE, NamedFile, PAGE_FILE, STANDINGS_FILE, SUMMARY_FILE, StageSummary, csv, html, text,
};

pub struct ImportSummary {
    whole: RatedPool,
    /// This is empty unless each limit has its own result, which people then see in place of the whole.
    by_limit: Vec<RatedPool>,
    files: Vec<String>,
    pub warnings: Vec<String>,
}

/// This has the keys of a match's summary, apart from its conditions.
#[derive(Serialize)]
struct Json<'a> {
    status: Status,
    seed: Option<u64>,
    kind: &'static str,
    #[serde(flatten)]
    whole: &'a StageSummary,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    limits: Vec<&'a StageSummary>,
    files: &'a [String],
    warnings: &'a [String],
}

impl ImportSummary {
    pub(super) fn new(pool: Pool, limits: Limits, files: Vec<String>, mut warnings: Vec<String>) -> Self {
        let whole = pool.rate(limits.text());
        warnings.extend(limits.warnings());
        let by_limit: Vec<_> = limits.into_pools().into_iter().map(|(limit, pool)| pool.rate(Some(limit))).collect();
        if by_limit.is_empty() {
            warnings.extend_from_slice(&whole.notes);
        }
        for RatedPool { summary, notes, .. } in &by_limit {
            warnings.extend(notes.iter().map(|note| format!("in the games{}, {note}", text::at_limit(summary))));
        }
        Self { whole, by_limit, files, warnings }
    }

    pub fn anchor_at(&mut self, anchor: &Anchor) -> Result<()> {
        anchor.check_name(&Vec::from_iter(self.whole.summary.engines.iter().map(|engine| engine.name.as_str())))?;
        [&mut self.whole].into_iter().chain(&mut self.by_limit).for_each(|pool| pool.summary.anchor_at(anchor));
        Ok(())
    }

    pub fn to_json(&self) -> Result<String> {
        let Self { whole, by_limit, files, warnings } = self;
        let limits = by_limit.iter().map(|pool| &pool.summary).collect();
        let (status, whole) = (Status::Finished, &whole.summary);
        let json = Json { status, seed: None, kind: "report", whole, limits, files, warnings };
        Ok(serde_json::to_string_pretty(&json)? + "\n")
    }

    pub fn to_text(&self) -> String {
        let results = |pool: &RatedPool| text::stage(&pool.summary, &pool.standings.crosstable);
        if self.by_limit.is_empty() {
            return results(&self.whole);
        }
        let parts = self.by_limit.iter().map(|it| format!("\nGames{}: {}", text::at_limit(&it.summary), results(it)));
        format!("{}\n{}", self.conclusion_of_limits(), parts.collect::<String>())
    }

    pub fn files(&self) -> Result<Vec<NamedFile>> {
        let Self { whole: RatedPool { summary, standings, .. }, by_limit, files, warnings } = self;
        let page = if by_limit.is_empty() {
            html::of_games(summary, standings, files, warnings)
        } else {
            let parts = by_limit.iter().map(|pool| (&pool.summary, &pool.standings));
            html::of_limits(self.conclusion_of_limits(), parts, files, warnings)
        };
        Ok(vec![
            NamedFile::new(STANDINGS_FILE, csv::standings(&summary.engines)?),
            NamedFile::new(CROSSTABLE_FILE, csv::crosstable(&summary.engines, &standings.crosstable)?),
            NamedFile::new(PAGE_FILE, page),
            NamedFile::new(SUMMARY_FILE, self.to_json()?),
        ])
    }

    fn conclusion_of_limits(&self) -> Conclusion {
        let headline = format!("These games were played at {} limits", self.by_limit.len());
        Conclusion::new(headline, "each has its own result".to_owned())
    }
}
