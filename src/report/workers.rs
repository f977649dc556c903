//! The workers' part of the summary.

use std::cmp::Reverse;

use serde::Serialize;

use crate::journal::state::RunState;

#[derive(Serialize)]
pub struct WorkerSummary {
    pub name: String,
    pub games: u64,
    pub faults: u64,
    /// The score of each pair's first player, from 0 to 1.
    pub score: Option<f64>,
    pub tables: Option<usize>,
    /// The factor by which the worker's time limits were multiplied.
    pub clock_factor: Option<f64>,
    /// Whether the worker's score is further from the others' than chance explains.
    pub score_deviates: bool,
    /// Whether the worker has more of the faults than chance explains.
    pub faults_deviate: bool,
}

impl WorkerSummary {
    pub const HEADINGS: [&str; 7] = ["Worker", "Tables", "Clocks", "Games", "Faults", "Score", ""];

    pub fn all_of(state: &RunState) -> Vec<Self> {
        let workers = &state.workers;
        let summaries = workers.by_name.iter().map(|(name, stats)| Self {
            name: name.clone(),
            games: stats.games,
            faults: stats.faults,
            score: (stats.games > 0).then(|| stats.points / stats.games as f64),
            tables: stats.joined.as_ref().map(|joined| joined.tables),
            clock_factor: stats.joined.as_ref().map(|joined| joined.clock_factor),
            score_deviates: workers.has_odd_score(stats),
            faults_deviate: workers.has_many_faults(stats),
        });
        summaries.collect()
    }

    /// Returns at most `count` workers: first those that deviate, and then the busiest.
    pub fn most_notable(workers: &[Self], count: usize) -> impl Iterator<Item = &Self> {
        let mut order: Vec<_> = workers.iter().collect();
        order.sort_by_key(|worker| Reverse((worker.deviates(), worker.games)));
        order.into_iter().take(count)
    }

    pub fn deviates(&self) -> bool {
        self.score_deviates || self.faults_deviate
    }

    /// Returns the cells under [`Self::HEADINGS`].
    pub fn cells(&self) -> [String; 7] {
        let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
        let remark = match (self.score_deviates, self.faults_deviate) {
            (true, true) => "its score and its faults deviate",
            (true, false) => "its score deviates",
            (false, true) => "its faults deviate",
            (false, false) => "",
        };
        [
            self.name.clone(),
            or_dash(self.tables.map(|tables| tables.to_string())),
            or_dash(self.clock_factor.map(|factor| format!("x{factor:.2}"))),
            self.games.to_string(),
            self.faults.to_string(),
            or_dash(self.score.map(|score| format!("{:.1}%", 100.0 * score))),
            remark.to_owned(),
        ]
    }
}
