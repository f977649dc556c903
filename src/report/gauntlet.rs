//! A gauntlet's part of the summary: the results of each engine that meets all the others.

use serde::Serialize;

use crate::journal::state::Standings;
use crate::stats::{Counts, Estimate, Wdl};

#[derive(Clone, Serialize)]
pub struct GauntletSummary {
    pub name: String,
    /// The results against all opponents together.
    pub field: Opposition,
    pub opponents: Vec<Opposition>,
}

/// The results against one opponent or the field, from the side of the gauntlet's engine.
#[derive(Clone, Serialize)]
pub struct Opposition {
    pub name: String,
    pub games: u64,
    #[serde(flatten)]
    pub results: Wdl,
    #[serde(flatten)]
    pub estimate: Estimate,
}

impl GauntletSummary {
    pub fn of(player: usize, names: &[&str], standings: &Standings) -> Self {
        let (played, evidence) = (&standings.crosstable, standings.all_evidence());
        let opponents = || (0..names.len()).filter(|&it| it != player);
        let against =
            |it| Opposition::new(names[it], played.tally(player, it).games, evidence.tally(player, it).counts());
        // Counting only the pairs would leave out an opponent whose games are all single.
        let has_singles = opponents().any(|it| matches!(evidence.tally(player, it).counts(), Counts::Games(_)));
        let total = evidence.total(player);
        let counts = if has_singles { Counts::Games(total.games) } else { total.counts() };
        Self {
            name: names[player].to_owned(),
            field: Opposition::new("the field", played.total(player).games, counts),
            opponents: opponents().map(against).collect(),
        }
    }

    /// Returns the first opponents, and then the field.
    pub fn rows(&self, opponents: usize) -> impl Iterator<Item = &Opposition> {
        self.opponents.iter().take(opponents).chain([&self.field])
    }
}

impl Opposition {
    fn new(name: &str, results: Wdl, evidence: Counts) -> Self {
        Self { name: name.to_owned(), games: results.total(), results, estimate: Estimate::of(evidence) }
    }
}
