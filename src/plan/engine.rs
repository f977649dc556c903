//! One engine of a run: its program, and the options and conditions that are its own.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::{Commit, Stage};
use crate::chess::uci::Setting;
use crate::chess::{History, Limit, Seconds};
use crate::platform::own_program;

pub const THREAD_OPTIONS: [&str; 2] = ["Threads", "Number of Threads"];
pub const HASH_OPTION: &str = "Hash";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EngineSpec {
    pub name: String,
    pub program: Program,
    /// What the program was built from, if it is a `git:` engine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
    /// The patches of a screen that its program has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub patches: Vec<usize>,
    pub args: Vec<String>,
    /// The engine's working directory.
    pub dir: PathBuf,
    /// These lines are sent once, as they are, after the handshake.
    pub init_lines: Vec<String>,
    /// The options of the first stage. Read those of any stage through [`Self::settings_in`].
    pub settings: Vec<Setting>,
    /// All the options of each later stage, or of a tune's verification. It is empty if they are the first stage's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub later_settings: Vec<Vec<Setting>>,
    /// The threads and the hash that the engine has unless they are set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub defaults: Vec<Setting>,
    pub limit: Option<Limit>,
    /// The engine's times are multiplied by this.
    pub odds: Option<f64>,
    /// How far the engine may overrun its time.
    pub margin: Option<Seconds>,
    pub restart: Restart,
    /// Read it through [`Self::history_at`].
    pub history: History,
    /// Whether the user chose the history. If the pre-flight did, its choice holds only for short searches.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forces_history: bool,
    /// The files among its options and arguments that the engine was seen to write.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<String>,
    #[serde(flatten)]
    pub cutechess: CutechessKeys,
    /// The most threads that it runs in any stage.
    pub threads: usize,
    /// The nodes a second of its bench or of a trial search. It serves only to forecast a test's cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<u64>,
    /// What the engine called itself in the handshake.
    pub id_name: Option<String>,
    pub id_author: Option<String>,
}

/// What only cutechess-cli's command line can ask for an engine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CutechessKeys {
    /// The engine's stderr is appended to this file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_book: Option<OwnBook>,
    /// A mate score wins the game at once, if the setup follows cutechess-cli.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_trusted: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_scores_for_white: bool,
}

/// A Polyglot book from which an engine's moves are played for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnBook {
    pub path: PathBuf,
    /// The book serves so many full moves from the start of the game.
    pub moves: u32,
    pub seed: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Program {
    #[default]
    Builtin,
    /// The path is absolute.
    Path(PathBuf),
}

/// When an engine gets a new process, apart from after a fault, when it always does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Restart {
    #[default]
    Never,
    ForNewValues,
    EveryGame,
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
    pub fn settings_in(&self, stage: Stage) -> &[Setting] {
        let later = if stage.is_verification() { Some(0) } else { stage.limit_index().checked_sub(1) };
        later.and_then(|later| self.later_settings.get(later)).unwrap_or(&self.settings)
    }

    /// The options of each stage, or just one list if all stages share it.
    pub fn settings_by_stage(&self) -> impl Iterator<Item = &[Setting]> {
        [&self.settings].into_iter().chain(&self.later_settings).map(Vec::as_slice)
    }

    /// A plan of the first release has no defaults, but the same threads in every stage.
    pub fn threads_in(&self, stage: Stage) -> usize {
        self.threads_with(self.settings_in(stage)).unwrap_or(self.threads.max(1))
    }

    pub fn most_threads(&self) -> usize {
        self.settings_by_stage().filter_map(|settings| self.threads_with(settings)).max().unwrap_or(1)
    }

    fn threads_with(&self, settings: &[Setting]) -> Option<usize> {
        THREAD_OPTIONS.iter().find_map(|name| self.value_or_default(settings, name)?.parse().ok())
    }

    /// The size of the hash table in megabytes, if the engine has that option.
    pub fn hash_in(&self, stage: Stage) -> Option<&str> {
        self.value_or_default(self.settings_in(stage), HASH_OPTION)
    }

    fn value_or_default<'a>(&'a self, settings: &'a [Setting], option: &str) -> Option<&'a str> {
        settings.iter().chain(&self.defaults).find(|it| it.name.eq_ignore_ascii_case(option))?.value.as_deref()
    }

    pub fn history_at(&self, limit: Limit) -> History {
        if self.forces_history || limit.is_short() { self.history } else { History::Full }
    }

    pub fn command(&self) -> io::Result<Command> {
        Ok(self.command_for(&self.program.path()?))
    }

    pub fn command_for(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        if self.program == Program::Builtin {
            command.arg("engine");
        }
        command.args(&self.args);
        // By default `dir` is the folder in which the run was started, which may be gone when it is resumed.
        if Path::is_dir(&self.dir) {
            command.current_dir(&self.dir);
        }
        command
    }
}
