//! The patches of a screen, and the players that are made of them.

use serde::{Deserialize, Serialize};

use super::contest::Pair;
use super::{ChessSetup, EngineSpec, Stage, THREAD_OPTIONS};
use crate::chess::uci::Setting;

/// A player whose name would be longer is named by its patches' numbers, since a PGN tag holds only 255 characters.
const MAX_NAME_BYTES: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Patch {
    pub name: String,
    pub kind: PatchKind,
    /// The options that a patch of that kind sets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<Setting>,
    /// Why it cannot play, if that was found before the first game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PatchKind {
    #[default]
    Options,
    /// A commit that is merged with the base and with other branches.
    Branch,
    /// An engine that cannot be merged, and so is tested alone.
    Program,
}

/// Two patches that no player may have together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub patches: [usize; 2],
    pub cause: ConflictCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConflictCause {
    SameOption,
    SharedCommits,
    Merge,
    Build,
    Faults,
}

impl Conflict {
    pub fn describe(self, patches: &[Patch]) -> String {
        let [one, other] = self.patches.map(|patch| &patches[patch].name);
        let cause = match self.cause {
            ConflictCause::SameOption => "they set the same option",
            ConflictCause::SharedCommits => "they share commits that the base lacks",
            ConflictCause::Merge => "git cannot merge them",
            ConflictCause::Build => "their merge does not build or run",
            ConflictCause::Faults => "faults follow the players that have both",
        };
        format!("`{one}` and `{other}` exclude each other: {cause}")
    }
}

/// A screen's first engine is its base. Each set of patches is a list of indices in ascending order.
impl ChessSetup {
    pub fn base(&self) -> &EngineSpec {
        self.engine(0)
    }

    /// The index of the engine whose program has these patches. A merge is among the engines only while it is needed.
    pub fn engine_with(&self, patches: &[usize]) -> Option<usize> {
        let in_program = || patches.iter().filter(|&&patch| self.patch_kind(patch) != Some(PatchKind::Options));
        self.engines.iter().position(|engine| engine.patches.iter().eq(in_program()))
    }

    fn patch_kind(&self, patch: usize) -> Option<PatchKind> {
        self.patches.get(patch).map(|patch| patch.kind)
    }

    /// The number to give [`Self::engine`] and [`Self::limit`] for the player in a seat of any run. The base stands in
    /// for a merge that is no longer needed, since the two differ only in their programs.
    pub fn engine_index(&self, pair: &Pair, seat: usize) -> usize {
        pair.patches_of(seat).map_or(pair.players[seat], |patches| self.engine_with(patches).unwrap_or(0))
    }

    /// All the options of an engine in a stage, with those of these patches in the place of its own.
    pub fn settings_with(&self, engine: usize, stage: Stage, patches: &[usize]) -> Vec<Setting> {
        let mut settings = self.engine(engine).settings_in(stage).to_vec();
        for setting in patches.iter().filter_map(|&patch| self.patches.get(patch)).flat_map(|patch| &patch.settings) {
            settings.retain(|own| own.name != setting.name);
            // A change of threads makes many engines allocate their hash anew, so it goes first.
            let place = if THREAD_OPTIONS.contains(&setting.name.as_str()) { 0 } else { settings.len() };
            settings.insert(place, setting.clone());
        }
        settings
    }

    /// Describes the player that has these patches in a stage, as if it were an engine of its own.
    pub fn player_with(&self, stage: Stage, patches: &[usize]) -> EngineSpec {
        let engine = self.engine_with(patches).unwrap_or(0);
        let settings = self.settings_with(engine, stage, patches);
        EngineSpec { settings, later_settings: Vec::new(), ..self.engine(engine).clone() }
    }

    /// The most threads that a player with one of the patches runs in the first stage.
    pub fn threads_of_patches(&self) -> usize {
        (0..self.patches.len()).map(|patch| self.player_with(Stage::SCREEN, &[patch]).most_threads()).max().unwrap_or(1)
    }

    /// Returns `main+lmr+see` or, where that would be too long, `main+1+3`.
    pub fn name_with(&self, patches: &[usize]) -> String {
        let joined = |part: &dyn Fn(usize) -> String| {
            patches.iter().fold(self.base().name.clone(), |name, &patch| name + "+" + &part(patch))
        };
        match patches {
            &[only] if self.patch_kind(only) == Some(PatchKind::Program) => self.patches[only].name.clone(),
            _ => Some(joined(&|patch| self.patches[patch].name.clone()))
                .filter(|name| name.len() <= MAX_NAME_BYTES)
                .unwrap_or_else(|| joined(&|patch| (patch + 1).to_string())),
        }
    }

    /// Puts these merges of several branches in the place of the earlier ones.
    pub fn replace_merges(&mut self, merges: &[EngineSpec]) {
        self.engines.retain(|engine| engine.patches.len() < 2);
        self.engines.extend_from_slice(merges);
    }
}
