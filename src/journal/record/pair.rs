//! A pair as it is stored, and as a cluster sends it to its workers.

use serde::{Deserialize, Serialize};

use crate::plan::contest::{Pair, PatchSets, Place, Settings};
use crate::plan::{Stage, StageKind};
use crate::tuner::Values;

#[derive(Clone, Serialize, Deserialize)]
pub struct PairRecord {
    place: PlaceRecord,
    stage: usize,
    /// Only the pairs of a tune have this, and not in format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    is_verification: Option<bool>,
    /// Which of the verification's limits the pair is played at, unless it is the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    limit: Option<usize>,
    players: [usize; 2],
    opening: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_single: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    settings: Option<SettingsRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    patches: Option<PatchesRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
struct PatchesRecord {
    round: u64,
    seats: [Vec<usize>; 2],
    /// Which test of the plan a confirmation plays.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    test: Option<usize>,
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
    fn from(Pair { place, stage, players, opening, is_single, settings, patches }: Pair) -> Self {
        let (is_verification, test) = match stage.kind {
            StageKind::Tournament | StageKind::Screen => (None, None),
            StageKind::Confirmation(test) => (None, Some(test)),
            StageKind::Tuning | StageKind::Verification(_) => (Some(stage.is_verification()), None),
        };
        let limit = if let StageKind::Verification(limit @ 1..) = stage.kind { Some(limit) } else { None };
        let patches = patches.map(|PatchSets { round, seats }| PatchesRecord { round, seats, test });
        let settings = settings.map(|settings| match settings {
            Settings::Proposed([first, second]) => SettingsRecord::Proposed { first, second },
            Settings::Fixed(values) => SettingsRecord::Fixed(values),
        });
        let place = PlaceRecord { pair: place.pair, first_game: place.first_game };
        Self { place, stage: stage.index, is_verification, limit, players, opening, is_single, settings, patches }
    }
}

impl From<PairRecord> for Pair {
    fn from(record: PairRecord) -> Self {
        let PairRecord { place, stage, is_verification, limit, players, opening, is_single, settings, patches } =
            record;
        // In format 1, every second stage of a tune is a verification.
        let kind = match is_verification.or(settings.is_some().then_some(stage % 2 == 1)) {
            None => match &patches {
                None => StageKind::Tournament,
                Some(patches) => patches.test.map_or(StageKind::Screen, StageKind::Confirmation),
            },
            Some(false) => StageKind::Tuning,
            Some(true) => StageKind::Verification(limit.unwrap_or(0)),
        };
        let settings = settings.map(|settings| match settings {
            SettingsRecord::Proposed { first, second } => Settings::Proposed([first, second]),
            SettingsRecord::Fixed(values) => Settings::Fixed(values),
        });
        let place = Place { pair: place.pair, first_game: place.first_game };
        let patches = patches.map(|PatchesRecord { round, seats, .. }| PatchSets { round, seats });
        Self { place, stage: Stage { index: stage, kind }, players, opening, is_single, settings, patches }
    }
}
