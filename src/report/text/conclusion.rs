//! The verdict in words, which is the first line on the terminal and the head of the page.

use std::collections::BTreeMap;
use std::fmt;

use super::{count, listed};
use crate::chess::Termination;
use crate::report::StageSummary;

pub struct Conclusion {
    pub headline: String,
    pub explanation: Option<String>,
    /// A sentence on the faults, if there were any.
    pub faults: Option<String>,
    /// This is `None` for a result that is neither good nor bad.
    pub is_good: Option<bool>,
}

impl Conclusion {
    pub fn new(headline: impl Into<String>, explanation: impl Into<Option<String>>) -> Self {
        Self { headline: headline.into(), explanation: explanation.into(), faults: None, is_good: None }
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let explanation = self.explanation.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        let faults = self.faults.as_ref().map(|it| format!(" {it}.")).unwrap_or_default();
        write!(formatter, "{}{explanation}.{faults}", self.headline)
    }
}

/// Returns `Faults ended 3 of 60 games`, if any did.
pub fn fault_count(stage: &StageSummary) -> Option<String> {
    fault_count_of_all([stage])
}

pub fn fault_count_of_all<'a>(stages: impl IntoIterator<Item = &'a StageSummary>) -> Option<String> {
    let (faults, games) =
        stages.into_iter().fold((0, 0), |(faults, games), it| (faults + it.faults(), games + it.games));
    (faults > 0).then(|| format!("Faults ended {faults} of {}", count(games, "game")))
}

/// Adds to [`fault_count`] whose faults they were, beginning with the engine that had most.
pub fn faults_by_engine(stage: &StageSummary) -> Option<String> {
    let mut engines: Vec<_> = stage.engines.iter().filter(|engine| engine.faults > 0).collect();
    engines.sort_by_key(|engine| std::cmp::Reverse(engine.faults));
    let engines = engines.iter().map(|engine| format!("{} ({})", engine.name, fault_kinds(&engine.faults_by_kind)));
    Some(format!("{}: {}", fault_count(stage)?, listed(engines, ", ")))
}

/// Returns `0` or `2 time-forfeit, 1 crash`.
pub fn fault_kinds(faults: &BTreeMap<Termination, u64>) -> String {
    let kinds: Vec<_> = faults.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    if kinds.is_empty() { "0".to_owned() } else { kinds.join(", ") }
}
