//! The facts that a journal holds.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::chess::Game;
use crate::plan::Plan;
use crate::plan::contest::{Milestone, Pair};

/// The first line.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    pub plan: Arc<Plan>,
    /// The pairs that may be in flight at first.
    pub window: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record {
    /// The run was started or resumed.
    Session(Session),
    /// The engines and the book, as they are from here on.
    Hashes(Vec<FileHash>),
    /// A pair was handed out.
    Pair(Arc<Pair>),
    /// A game came back. Games come in any order.
    Game(GameRecord),
    /// The oldest pair in flight was counted.
    Counted {
        pair: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        milestone: Option<Milestone>,
    },
    /// The user raised the budget to this many games.
    Budget(u64),
    /// A tune by time has room for this many games in all.
    Pace(u64),
    Window(u64),
    /// A worker joined the cluster.
    Joined(Joined),
    /// The seconds that the run has been playing, over all its sessions.
    Elapsed(f64),
    Warning(String),
    /// The session ended in good order, with the reason if the run failed.
    End {
        status: Status,
        reason: Option<String>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    /// Seconds since 1970.
    pub started: i64,
    /// Of Highlander.
    pub version: String,
    pub tables: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Joined {
    pub worker: String,
    pub tables: usize,
    /// What it multiplies the time limits by.
    pub clock_factor: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileHash {
    /// The engine's name, or the book's.
    pub name: String,
    /// `None` for what is part of Highlander itself.
    pub path: Option<PathBuf>,
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameRecord {
    pub pair: u64,
    pub leg: usize,
    pub game: Game,
    pub sheet: Extent,
}

/// Where a score sheet lies in its file, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    pub start: u64,
    pub end: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Running,
    Finished,
    Interrupted,
    Failed,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}
