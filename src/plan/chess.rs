//! The engines of a run and the conditions under which they play.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::CastlingMode;

use crate::chess::book::Source;
use crate::chess::uci::Setting;
use crate::chess::{Adjudication, History, Limit, Seconds};
use crate::platform::own_program;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct ChessSetup {
    /// A tune has one, which plays both sides.
    pub engines: Vec<EngineSpec>,
    /// The limit of each stage, for the engines without their own. The stages of a tune go round.
    pub limits: Vec<Limit>,
    /// Without one, every game begins in the start position.
    pub book: Option<Source>,
    pub chess960: bool,
    pub adjudication: Adjudication,
    /// The wait for `uciok`, and for each `readyok`.
    pub startup_timeout: Seconds,
    /// The wait for a search that has no time limit; by default it follows the nodes or the depth.
    pub watchdog: Option<Seconds>,
    /// A fallen flag loses even against a bare king, as it does in fastchess.
    pub flag_always_loses: bool,
    /// Every search's lines go on the score sheet, for a front end that checks and quotes them itself.
    pub keeps_output: bool,
    /// A table's rest between two games.
    pub pause: Seconds,
}

impl Default for ChessSetup {
    fn default() -> Self {
        Self {
            engines: Vec::new(),
            limits: Vec::new(),
            book: None,
            chess960: false,
            adjudication: Adjudication::default(),
            startup_timeout: Seconds(Duration::from_secs(60)),
            watchdog: None,
            flag_always_loses: false,
            keeps_output: false,
            pause: Seconds::default(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EngineSpec {
    pub name: String,
    pub program: Program,
    pub args: Vec<String>,
    /// Its working directory.
    pub dir: PathBuf,
    /// Sent once, as they are, after the handshake.
    pub init_lines: Vec<String>,
    pub settings: Vec<Setting>,
    pub limit: Option<Limit>,
    /// A factor on its times.
    pub odds: Option<f64>,
    /// How far it may overrun its time.
    pub margin: Option<Seconds>,
    pub restart: Restart,
    pub history: History,
    pub threads: usize,
    /// What it called itself in the handshake.
    pub id_name: Option<String>,
    pub id_author: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Program {
    #[default]
    Builtin,
    /// Absolute.
    Path(PathBuf),
}

/// When a sound engine gets a new process. One that faulted always does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Restart {
    #[default]
    Never,
    ForNewValues,
    EveryGame,
}

impl ChessSetup {
    pub fn engine(&self, player: usize) -> &EngineSpec {
        &self.engines[player % self.engines.len()]
    }

    pub fn stage_limit(&self, stage: usize) -> Limit {
        stage.checked_rem(self.limits.len()).map_or_else(Limit::default, |stage| self.limits[stage])
    }

    pub fn limit(&self, player: usize, stage: usize) -> Limit {
        let engine = self.engine(player);
        engine.limit.unwrap_or_else(|| self.stage_limit(stage)).scaled(engine.odds.unwrap_or(1.0))
    }

    pub fn castling_mode(&self) -> CastlingMode {
        CastlingMode::from_chess960(self.chess960)
    }
}

impl Program {
    pub fn path(&self) -> io::Result<PathBuf> {
        match self {
            Self::Builtin => own_program(),
            Self::Path(path) => Ok(path.clone()),
        }
    }
}

impl EngineSpec {
    pub fn command(&self) -> io::Result<Command> {
        let mut command = Command::new(self.program.path()?);
        if self.program == Program::Builtin {
            command.arg("engine");
        }
        command.args(&self.args);
        // By default it is the folder that the run was started in, which need not outlive the run.
        if Path::is_dir(&self.dir) {
            command.current_dir(&self.dir);
        }
        Ok(command)
    }
}
