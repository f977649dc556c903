//! The facts that a journal holds. These types are the file format, so no name may change and a new field needs a
//! default. They are kept apart from the types that the program works with, which are free to change.

mod data;
mod pair;
mod trial;
mod tuner;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

pub use data::{DataGameRecord, DataRecord};
pub use pair::PairRecord;
use serde::{Deserialize, Serialize};
pub use trial::EvaluationRecord;
use trial::GameRecord;
pub use tuner::{FindingsRecord, MilestoneRecord, ParameterRecord};

use super::{NEWEST_FORMAT, TrialOutcome};
use crate::chess::uci::Setting;
use crate::chess::{GameResult, Limit, Seconds};
use crate::plan::contest::GameHash;
use crate::plan::{Conflict, EngineSpec, Plan};
use crate::platform::{cpu_model, host_name, system_name, usable_cores};

/// The first line of a journal.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    pub plan: Arc<Plan>,
    /// How many pairs may be in flight at first.
    pub window: u64,
    /// Where the run's folder was made. If it has moved, the plan's files may have moved with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
}

impl Header {
    pub fn new(plan: Plan, tables: usize) -> Self {
        let window = plan.window(tables, plan.tune().and_then(|tune| tune.games));
        Self { format: NEWEST_FORMAT, plan: Arc::new(plan), window, folder: None }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record {
    /// The run was started or resumed.
    Session(Session),
    /// The run's input files have these hashes from here on.
    Hashes(Vec<FileHash>),
    /// A pair was handed out.
    Pair(PairRecord),
    /// A game came back. Games come back in any order.
    Game {
        pair: u64,
        leg: usize,
        game: GameRecord,
        sheet: Extent,
    },
    /// An evaluation of an objective came back.
    Evaluation {
        pair: u64,
        leg: usize,
        evaluation: EvaluationRecord,
        output: Extent,
    },
    /// A game's result is known from elsewhere. Only a run without a journal has this, so it is never stored.
    #[serde(skip)]
    SavedResult {
        pair: u64,
        leg: usize,
        result: GameResult,
        hash: Option<GameHash>,
    },
    /// The oldest pair in flight was counted.
    Counted {
        pair: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        milestone: Option<MilestoneRecord>,
    },
    /// Games of `data` were counted, and appended to its file. This is stored in the place of their own records.
    Data(DataRecord),
    /// The game that was counted last gave this many positions. It is stored only as a part of [`Record::Data`].
    #[serde(skip)]
    Positions(u64),
    /// Tuning ended with these findings, and their verification begins.
    Tuned(FindingsRecord),
    /// A screen has these merges of several branches from here on, in the place of any earlier ones.
    Merges {
        engines: Vec<EngineSpec>,
        /// The hashes of all the run's input files, now that these are among them.
        hashes: Vec<FileHash>,
    },
    /// Two branches of a screen could not be merged or built together.
    Conflict(Conflict),
    /// The user raised the budget to this many games, or positions of `data`.
    Budget(u64),
    /// The user changed a tune's budget, or its verification's size, limits or options.
    Extension {
        games: Option<u64>,
        verify: Option<u64>,
        limit: Option<Limit>,
        /// The limits at which the verification is played after that one.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        further_limits: Vec<Limit>,
        /// All the options of the verification. They come only with a limit.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        settings: Option<Vec<Setting>>,
    },
    /// A test has used up its time.
    OutOfTime,
    /// The user allowed a test this much time in all.
    Time(Seconds),
    /// The user allowed this many faults.
    MaxFaults(u64),
    /// A tune by time has room for this many games in all.
    Pace(u64),
    /// This many pairs may be in flight from here on.
    Window(u64),
    /// A worker joined the cluster.
    Joined(Joined),
    /// The run has been playing for this many seconds, over all its sessions.
    Elapsed(f64),
    /// It is this many seconds since 1970.
    Clock(i64),
    /// The run began to wait for its turn, a worker or its merges, or ceased to.
    Waiting(bool),
    Warning(String),
    /// The session ended in good order. It has a reason if the run failed.
    End {
        status: Status,
        reason: Option<String>,
    },
}

impl Record {
    /// Whether this is among the records that [`Record::Data`] stands for.
    pub fn is_part_of_data(&self) -> bool {
        matches!(self, Self::Pair(_) | Self::Game { .. } | Self::Counted { .. } | Self::Positions(_))
    }

    pub fn of_trial(pair: u64, leg: usize, outcome: TrialOutcome, details: Extent) -> Self {
        match outcome {
            TrialOutcome::Chess(game) => Self::Game { pair, leg, game: game.into(), sheet: details },
            TrialOutcome::ConnectFour(game) => Self::Game { pair, leg, game: game.into(), sheet: details },
            TrialOutcome::Evaluation(it) => Self::Evaluation { pair, leg, evaluation: it.into(), output: details },
            TrialOutcome::SavedResult(result, hash) => Self::SavedResult { pair, leg, result, hash },
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    /// When the session began, in seconds since 1970.
    pub started: i64,
    /// The version of Highlander that played it.
    pub version: String,
    /// A session on a cluster has none.
    pub tables: usize,
    /// The first release did not record this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<Machine>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub name: String,
    pub cpu: Option<String>,
    /// The cores that Highlander was allowed to use.
    pub cores: usize,
    pub system: String,
}

impl Machine {
    pub fn this_one() -> Self {
        Self { name: host_name(), cpu: cpu_model(), cores: usable_cores(), system: system_name() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Joined {
    pub worker: String,
    pub tables: usize,
    /// The worker multiplies all time limits by this.
    pub clock_factor: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileHash {
    /// The name of the engine, the book or the script.
    pub name: String,
    /// A bundled engine or book has no path.
    pub path: Option<PathBuf>,
    pub sha256: String,
}

/// Where a trial's details lie in their file, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Extent {
    pub start: u64,
    pub end: u64,
}

impl Extent {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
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
