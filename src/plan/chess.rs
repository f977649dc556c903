//! The engines of a run and the conditions under which they play.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::CastlingMode;

use super::{EngineSpec, Patch, Stage};
use crate::chess::book::BookSource;
use crate::chess::{Adjudication, Limit, Seconds};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct ChessSetup {
    /// A tune has one engine, which plays both sides.
    pub engines: Vec<EngineSpec>,
    /// Only a screen has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub patches: Vec<Patch>,
    /// The limits of the engines that have none of their own: one for each stage of a test, or one for tuning
    /// and those of the verification. Read them through [`Self::limit`].
    pub limits: Vec<Limit>,
    /// Without a book, every game begins in the start position.
    pub book: Option<BookSource>,
    /// Each opening goes on with this many random plies, or one more.
    #[serde(skip_serializing_if = "is_zero")]
    pub random_plies: u32,
    pub chess960: bool,
    pub adjudication: Adjudication,
    /// The wait for `uciok`, and for each `readyok`.
    pub startup_timeout: Seconds,
    /// The wait for a search that has no time limit. By default it follows the nodes or the depth.
    pub watchdog: Option<Seconds>,
    /// Running out of time loses even against a bare king, as it does in fastchess.
    pub flag_always_loses: bool,
    /// Castling, the length of a game and draws are judged as cutechess-cli does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub follows_cutechess: bool,
    /// Every search's lines go on the score sheet, for a front end that checks and quotes them itself.
    pub keeps_output: bool,
    /// How long a table waits between two games.
    pub pause: Seconds,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl Default for ChessSetup {
    fn default() -> Self {
        Self {
            engines: Vec::new(),
            patches: Vec::new(),
            limits: Vec::new(),
            book: None,
            random_plies: 0,
            chess960: false,
            adjudication: Adjudication::default(),
            startup_timeout: Seconds(Duration::from_secs(60)),
            watchdog: None,
            flag_always_loses: false,
            follows_cutechess: false,
            keeps_output: false,
            pause: Seconds::default(),
        }
    }
}

impl ChessSetup {
    pub fn engine(&self, player: usize) -> &EngineSpec {
        &self.engines[player % self.engines.len()]
    }

    pub fn threads_per_game(&self) -> usize {
        self.engines.iter().map(|engine| engine.threads).fold(1, usize::max)
    }

    /// The limit by which a player searches in a stage.
    pub fn limit(&self, player: usize, stage: Stage) -> Limit {
        self.limit_at(self.engine(player), stage.limit_index())
    }

    /// The limit by which an engine searches in its first game.
    pub fn first_limit(&self, engine: &EngineSpec) -> Limit {
        self.limit_at(engine, 0)
    }

    /// The limits at which a tune's result is verified, one after the other.
    pub fn verification_limits(&self) -> &[Limit] {
        self.limits.get(1..).unwrap_or_default()
    }

    /// The limits of every engine in every stage.
    pub fn all_limits(&self) -> impl Iterator<Item = Limit> {
        let indices = 0..self.limits.len().max(1);
        indices.flat_map(move |index| self.engines.iter().map(move |engine| self.limit_at(engine, index)))
    }

    fn limit_at(&self, engine: &EngineSpec, index: usize) -> Limit {
        let shared = self.limits.get(index).copied().unwrap_or_default();
        engine.limit.unwrap_or(shared).scaled(engine.odds.unwrap_or(1.0))
    }

    pub fn castling_mode(&self) -> CastlingMode {
        CastlingMode::from_chess960(self.chess960)
    }
}
