//! The plan: all that a run is to do, checked once and stored as the first record of its journal.
//!
//! Every later release must read these types, so a new field needs a default and no name may change.

mod chess;
pub mod contest;
mod goal;
mod objective;
pub mod parameters;
mod schedule;

pub use chess::{ChessSetup, EngineSpec, Program, Restart};
pub use goal::{Goal, Reference, TournamentPlan, TunePlan};
pub use objective::{Direction, ObjectiveSetup, are_same_value};
pub use schedule::{Colours, Schedule, Slot};
use serde::{Deserialize, Serialize};

use crate::platform::usable_cores;
use crate::tuner::{Method, Parameter};

/// The most games that are played at once on one machine.
pub const MOST_TABLES: usize = 4096;
pub const FAULTS_IN_A_ROW: u32 = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// The command line as it was typed, for people to read.
    pub command: Vec<String>,
    pub seed: u64,
    pub goal: Goal,
    pub subject: Subject,
    /// Games at once; by default as many as the machine has room for.
    pub concurrency: Option<usize>,
    /// The pairs that may be in flight; by default a multiple of the tables.
    pub window: Option<u64>,
    pub affinity: bool,
    /// The run stops when a player faults in this many games in a row.
    pub fault_limit: Option<u32>,
}

/// What is played.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    Chess(ChessSetup),
    /// The legs of a pair are two evaluations, one of each seat's values.
    Objective(ObjectiveSetup),
    ConnectFour {
        depth: u32,
    },
}

impl Plan {
    pub fn chess(&self) -> Option<&ChessSetup> {
        match &self.subject {
            Subject::Chess(setup) => Some(setup),
            _ => None,
        }
    }

    pub fn objective(&self) -> Option<&ObjectiveSetup> {
        match &self.subject {
            Subject::Objective(setup) => Some(setup),
            _ => None,
        }
    }

    /// Only the elitist method answers with the best values that it has evaluated.
    pub fn is_elitist(&self) -> bool {
        self.tune().is_some_and(|tune| matches!(tune.method, Method::Elitist(_)))
    }

    /// What a budget is counted in.
    pub fn unit(&self) -> &'static str {
        if self.objective().is_some() { "evaluation" } else { "game" }
    }

    pub fn tune(&self) -> Option<&TunePlan> {
        match &self.goal {
            Goal::Tune(tune) => Some(tune),
            Goal::Tournament(_) => None,
        }
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.tune().map_or(&[], |tune| &tune.parameters)
    }

    /// The command that makes a run of this kind.
    pub fn kind(&self) -> &'static str {
        match &self.goal {
            Goal::Tune(_) if matches!(self.subject, Subject::ConnectFour { .. }) => "connect-four",
            Goal::Tune(_) => "tune",
            Goal::Tournament(tournament) if tournament.tests.is_empty() => "match",
            Goal::Tournament(_) => "sprt",
        }
    }

    /// The names of the players of a stage.
    pub fn players(&self, stage: usize) -> Vec<&str> {
        match &self.goal {
            Goal::Tune(tune) if TunePlan::is_verification(stage) => {
                ["best", "start"].into_iter().chain(tune.reference.as_ref().map(|it| it.name.as_str())).collect()
            }
            Goal::Tune(_) => vec!["candidate-a", "candidate-b"],
            Goal::Tournament(_) => self.chess().iter().flat_map(|it| &it.engines).map(|it| it.name.as_str()).collect(),
        }
    }

    /// The threads that one game keeps busy.
    pub fn threads_per_game(&self) -> usize {
        self.chess().and_then(|setup| setup.engines.iter().map(|engine| engine.threads).max()).unwrap_or(1).max(1)
    }

    /// The games that this machine plays at once.
    pub fn tables(&self) -> usize {
        self.concurrency.unwrap_or_else(|| usable_cores() / self.threads_per_game()).clamp(1, MOST_TABLES)
    }

    /// Wide enough that no table waits behind one long game. A tuner learns later with a wider window, whereas a
    /// match or a test pays for one only with a little memory.
    pub fn window(&self, tables: usize) -> u64 {
        let tables = tables.max(2) as u64;
        self.window.unwrap_or(match self.tune() {
            // It gains by every result at once. A pair is two tasks, so each table still has one waiting.
            Some(_) if self.is_elitist() => tables,
            Some(_) => 4 * tables,
            None => 8 * tables + 64,
        })
    }
}
