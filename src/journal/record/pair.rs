//! A pair as it is stored, and as a cluster sends it to its workers.

use serde::{Deserialize, Serialize};

use crate::plan::contest::{Pair, Place, Settings};
use crate::plan::{Stage, StageKind};
use crate::tuner::Values;

#[derive(Clone, Serialize, Deserialize)]
pub struct PairRecord {
    place: PlaceRecord,
    stage: usize,
    /// Only the pairs of a tune have this, and not in format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    is_verification: Option<bool>,
    players: [usize; 2],
    opening: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_single: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    settings: Option<SettingsRecord>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct PlaceRecord {
    pair: u64,
    first_game: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SettingsRecord {
    Proposed { first: Values, second: Values },
    Fixed([Values; 2]),
}

impl PairRecord {
    pub fn number(&self) -> u64 {
        self.place.pair
    }
}

impl From<Pair> for PairRecord {
    fn from(Pair { place, stage, players, opening, is_single, settings }: Pair) -> Self {
        let is_verification = (stage.kind != StageKind::Tournament).then_some(stage.is_verification());
        let settings = settings.map(|settings| match settings {
            Settings::Proposed([first, second]) => SettingsRecord::Proposed { first, second },
            Settings::Fixed(values) => SettingsRecord::Fixed(values),
        });
        let place = PlaceRecord { pair: place.pair, first_game: place.first_game };
        Self { place, stage: stage.index, is_verification, players, opening, is_single, settings }
    }
}

impl From<PairRecord> for Pair {
    fn from(PairRecord { place, stage, is_verification, players, opening, is_single, settings }: PairRecord) -> Self {
        // In format 1, every second stage of a tune is a verification.
        let kind = match is_verification.or(settings.is_some().then_some(stage % 2 == 1)) {
            None => StageKind::Tournament,
            Some(false) => StageKind::Tuning,
            Some(true) => StageKind::Verification,
        };
        let settings = settings.map(|settings| match settings {
            SettingsRecord::Proposed { first, second } => Settings::Proposed([first, second]),
            SettingsRecord::Fixed(values) => Settings::Fixed(values),
        });
        let place = Place { pair: place.pair, first_game: place.first_game };
        Self { place, stage: Stage { index: stage, kind }, players, opening, is_single, settings }
    }
}
