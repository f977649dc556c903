//! What a run is to do: its plan, the [`parameters`] of a tune, and the [`contest`] that hands out its pairs.
//!
//! A plan is checked once, and is stored as the first record of the journal. Every later release must
//! read it, so a new field needs a default, and a renamed one keeps its stored name.

mod chess;
mod commit;
pub mod contest;
mod engine;
mod goal;
mod inputs;
mod objective;
pub mod parameters;
mod patch;
mod schedule;
mod stage;

use std::borrow::Cow;

use anyhow::{Result, ensure};
pub use chess::ChessSetup;
pub use commit::{Bench, Commit, Recipe, SourceFile, WORKING_TREE};
pub use engine::{CutechessKeys, EngineSpec, HASH_OPTION, OwnBook, Program, Restart, THREAD_OPTIONS};
pub use goal::{Anchor, DataPlan, Goal, Reference, ScreenPlan, TournamentPlan, TunePlan};
pub use inputs::{Input, InputRole, named_path};
pub use objective::{Direction, ObjectiveSetup, are_same_value};
pub use patch::{Conflict, ConflictCause, Patch, PatchKind};
pub use schedule::{Colours, Schedule};
use serde::{Deserialize, Serialize};
pub use stage::{Stage, StageKind};

use self::contest::Pair;
use crate::chess::Limit;
use crate::chess::uci::Setting;
use crate::platform::fast_cores;
use crate::stats::Sprt;
use crate::tuner::{Method, Parameter};

/// The most games that are played at once on one machine.
pub const MAX_TABLES: usize = 4096;
pub const FAULTS_IN_A_ROW: u32 = 20;
/// A window of this many pairs does no harm to a tune of any budget that can find something.
pub const SMALL_WINDOW: u64 = 16;
/// A wider window gains a match or a test nothing, unless it has over a thousand tables.
const WIDE_WINDOW: u64 = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// The command line as it was typed, for people to read.
    pub command: Vec<String>,
    /// What the user wrote about the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub seed: u64,
    pub goal: Goal,
    pub subject: Subject,
    /// How many games are played at once. By default it is as many as the machine has room for.
    pub concurrency: Option<usize>,
    /// How many pairs may be handed out and not yet counted. By default it is a multiple of the tables.
    pub window: Option<u64>,
    pub affinity: bool,
    /// The run stops when a player faults in this many games in a row.
    pub fault_limit: Option<u32>,
    /// The run fails when more trials than this have ended in a fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_faults: Option<u64>,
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
    /// Refuses a stored plan that no command could have made, and on which the rest of the program would panic.
    pub fn check(&self) -> Result<()> {
        let engines = self.chess().map(|setup| setup.engines.len());
        match &self.goal {
            Goal::Tournament(_) => ensure!(engines >= Some(2), "the plan has too few engines"),
            Goal::Data(_) => ensure!(engines == Some(1), "the plan does not have one engine"),
            Goal::Screen(screen) => {
                ensure!(engines >= Some(1) && screen.together > 0, "the plan has no base, or lets no patch play");
                self.check_patches(screen.conflicts.iter().flat_map(|conflict| conflict.patches))?;
            }
            Goal::Tune(tune) => {
                ensure!(engines != Some(0), "the plan has no engine");
                let is_sound = |it: &Parameter| it.min < it.max && (it.min..=it.max).contains(&it.start);
                ensure!(
                    !tune.parameters.is_empty() && tune.parameters.iter().all(is_sound),
                    "the plan's parameters are not valid"
                );
                let are_valid = tune.earlier.iter().all(|games| games.is_valid_for(&tune.parameters));
                ensure!(are_valid, "the plan's earlier games are not valid");
            }
        }
        Ok(())
    }

    pub fn check_patches(&self, patches: impl IntoIterator<Item = usize>) -> Result<()> {
        ensure!(patches.into_iter().all(|patch| patch < self.patches().len()), "it names an unknown patch");
        Ok(())
    }

    pub fn chess(&self) -> Option<&ChessSetup> {
        match &self.subject {
            Subject::Chess(setup) => Some(setup),
            _ => None,
        }
    }

    /// Only a run of chess has any.
    pub fn engines(&self) -> &[EngineSpec] {
        self.chess().map_or(&[], |setup| &setup.engines)
    }

    /// Only a screen has any.
    pub fn patches(&self) -> &[Patch] {
        self.chess().map_or(&[], |setup| &setup.patches)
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

    /// The word for one trial, in which all budgets but that of `data` are counted.
    pub fn unit(&self) -> &'static str {
        if self.objective().is_some() { "evaluation" } else { "game" }
    }

    pub fn tournament(&self) -> Option<&TournamentPlan> {
        if let Goal::Tournament(tournament) = &self.goal { Some(tournament) } else { None }
    }

    pub fn screen(&self) -> Option<&ScreenPlan> {
        if let Goal::Screen(screen) = &self.goal { Some(screen) } else { None }
    }

    pub fn tune(&self) -> Option<&TunePlan> {
        if let Goal::Tune(tune) = &self.goal { Some(tune) } else { None }
    }

    pub fn data(&self) -> Option<&DataPlan> {
        if let Goal::Data(data) = &self.goal { Some(data) } else { None }
    }

    /// Only `sprt` has any.
    pub fn tests(&self) -> &[Sprt] {
        match &self.goal {
            Goal::Tournament(TournamentPlan { tests, .. }) | Goal::Screen(ScreenPlan { tests, .. }) => tests,
            Goal::Tune(_) | Goal::Data(_) => &[],
        }
    }

    /// The test that is played in a stage.
    pub fn test_in(&self, stage: Stage) -> Option<&Sprt> {
        self.tests().get(stage.limit_index())
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.tune().map_or(&[], |tune| &tune.parameters)
    }

    /// The command that makes a run of this kind.
    pub fn kind(&self) -> &'static str {
        match &self.goal {
            Goal::Tune(_) if matches!(self.subject, Subject::ConnectFour { .. }) => "connect-four",
            Goal::Tune(_) => "tune",
            Goal::Data(_) => "data",
            _ if self.tests().is_empty() => "match",
            _ => "sprt",
        }
    }

    /// What a message calls a run of this kind.
    pub fn description(&self) -> &'static str {
        match self.goal {
            Goal::Tournament(_) => "a tournament",
            Goal::Screen(_) => "a run of many patches",
            Goal::Tune(_) => "a tune",
            Goal::Data(_) => "a run of self-play",
        }
    }

    /// The names of the players of a stage.
    pub fn players(&self, stage: Stage) -> Vec<&str> {
        match &self.goal {
            Goal::Tune(tune) if stage.is_verification() => {
                ["best", "start"].into_iter().chain(tune.reference.as_ref().map(|it| it.name.as_str())).collect()
            }
            Goal::Tune(_) => vec!["candidate-a", "candidate-b"],
            Goal::Tournament(_) => self.engines().iter().map(|it| it.name.as_str()).collect(),
            Goal::Screen(_) => vec!["player-a", "player-b"],
            Goal::Data(_) => self.engines().iter().flat_map(|it| [it.name.as_str(); 2]).collect(),
        }
    }

    /// The name under which a seat plays its games. In a screen it lists the seat's patches.
    pub fn seat_name(&self, pair: &Pair, seat: usize) -> Cow<'_, str> {
        match self.chess().zip(pair.patches_of(seat)) {
            Some((setup, patches)) => setup.name_with(patches).into(),
            None => self.players(pair.stage)[pair.players[seat]].into(),
        }
    }

    /// The threads that one game keeps busy.
    pub fn threads_per_game(&self) -> usize {
        self.chess().map_or(1, ChessSetup::threads_per_game)
    }

    /// The games that this machine plays at once.
    pub fn tables(&self) -> usize {
        self.concurrency.unwrap_or_else(|| fast_cores() / self.threads_per_game()).clamp(1, MAX_TABLES)
    }

    /// The window is wide enough that no table waits behind one long game. A wider window makes a tuner learn later,
    /// so it is fitted to the budget of `games`, whereas it costs a match or a test only a little memory.
    pub fn window(&self, tables: usize, games: Option<u64>) -> u64 {
        let tables = tables.max(2) as u64;
        if self.tune().is_none() {
            let usual = 8 * tables + 64;
            return self.window.map_or(usual, |asked| asked.min(usual.max(WIDE_WINDOW)));
        }
        // A pair is two tasks, so even with a pair for each table, each still has one waiting.
        let fitted = games.map_or(u64::MAX, |games| games / 100).max(SMALL_WINDOW).clamp(tables, 4 * tables);
        // The elitist method uses each result at once, so delays cost it most.
        self.window.unwrap_or(if self.is_elitist() { tables } else { fitted })
    }

    /// Returns the plan of a screen that has these merges of several branches from now on.
    pub fn with_merges(&self, merges: &[EngineSpec]) -> Self {
        let mut plan = self.clone();
        if let Subject::Chess(setup) = &mut plan.subject {
            setup.replace_merges(merges);
        }
        plan
    }

    /// Returns the plan of a tune whose verifications are played at other limits from now on, and with other options
    /// if they are given.
    pub fn verified_at(&self, limits: &[Limit], settings: Option<&[Setting]>) -> Self {
        let mut plan = self.clone();
        if let Subject::Chess(setup) = &mut plan.subject {
            setup.limits.truncate(1);
            setup.limits.extend(limits);
            if let Some((engine, settings)) = setup.engines.first_mut().zip(settings) {
                engine.later_settings = vec![settings.to_vec()];
                engine.threads = engine.most_threads();
            }
        }
        plan
    }
}
