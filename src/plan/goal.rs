//! What a run is to find out.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::{Conflict, Schedule};
use crate::chess::Seconds;
use crate::chess::data::DataFormat;
use crate::plan::parameters::ParameterFormat;
use crate::stats::Sprt;
use crate::text::{did_you_mean, list_first};
use crate::tuner::{EarlierTune, Findings, Method, Parameter, Values};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    Tournament(TournamentPlan),
    Screen(ScreenPlan),
    Tune(TunePlan),
    Data(DataPlan),
}

/// Training data from one engine's games against itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataPlan {
    /// How many quiet positions are wanted.
    pub positions: u64,
    pub format: DataFormat,
    pub file: PathBuf,
}

/// A match or, if it has `tests`, a sequential test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TournamentPlan {
    /// The games of each pairing in each stage. A test may have no such cap.
    pub games: Option<u64>,
    /// A test is undecided once it has played this long, in all stages together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Seconds>,
    /// In a gauntlet, only the first so many players meet everyone.
    pub gauntlet_seeds: Option<usize>,
    /// Each stage has one test, and is played only if the stage before it passed.
    pub tests: Vec<Sprt>,
    pub schedule: Schedule,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
}

/// An engine whose rating is fixed, and from which the others get theirs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Anchor {
    pub name: String,
    pub rating: f64,
}

impl Anchor {
    pub fn check_name(&self, players: &[&str]) -> Result<()> {
        let (name, listed) = (self.name.as_str(), players.iter().map(|player| format!("`{player}`")));
        match did_you_mean(name, players.iter().copied()) {
            _ if players.contains(&name) => Ok(()),
            Some(near) => bail!("--anchor names `{name}`, which does not play; did you mean `{near}`?"),
            None => bail!("--anchor names `{name}`, which does not play; name one of {}", list_first(listed, 8, ", ")),
        }
    }
}

impl TournamentPlan {
    /// Who meets whom in a round, in playing order.
    pub fn pairings(&self, players: usize) -> Vec<[usize; 2]> {
        let seeds = self.gauntlet_seeds.unwrap_or(players).min(players);
        (0..seeds).flat_map(|first| (first + 1..players).map(move |second| [first, second])).collect()
    }
}

/// Many patches that share their games: a match or, if it has `tests`, a sequential test of each.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScreenPlan {
    /// All the games of a match, or the cap of each patch and of each confirmation in a test.
    pub games: Option<u64>,
    pub time: Option<Seconds>,
    /// The patches play the first. Their union plays the others in turn, while it passes.
    pub tests: Vec<Sprt>,
    /// Whether those others are the user's stages, which a patch that passed alone plays too.
    pub is_staged: bool,
    /// The most patches that are open at once.
    pub together: usize,
    /// The conflicts that were known before any merge or game.
    pub conflicts: Vec<Conflict>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TunePlan {
    pub parameters: Vec<Parameter>,
    pub method: Method,
    /// The whole budget. At least one of this and `time` is set.
    pub games: Option<u64>,
    pub time: Option<Seconds>,
    /// The games that are kept for the verification at each limit. By default they share a tenth of the budget.
    pub verify: Option<u64>,
    /// How many different openings there are, so that the verification can have its own.
    pub openings: u64,
    /// The form in which the parameters were given, and are written back.
    pub format: ParameterFormat,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<Reference>,
    /// The indices, in ascending order, of the parameters that cannot act and so keep their start.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frozen: Vec<usize>,
    /// Whether the result is cut down to its minimal values before it is verified.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_minimal: bool,
    /// The games of the tunes from which this one goes on, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<EarlierTune>,
}

impl TunePlan {
    pub fn is_frozen(&self, index: usize) -> bool {
        self.frozen.binary_search(&index).is_ok()
    }

    pub fn minimal_values(&self, findings: &Findings) -> Option<Values> {
        let minimal = || if self.is_minimal { findings.best.clone() } else { findings.minimal(&self.parameters) };
        self.method.has_model().then(minimal)
    }
}

/// Well-known values, which the result meets in every second pair of the verification.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reference {
    pub name: String,
    pub values: Values,
}
