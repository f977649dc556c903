//! Turning a request into a plan: this opens the book, works out the schedule and starts each engine once.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::engines;
use super::grammar::{MatchRequest, Tool};
use super::output::Console;
use crate::chess::book::{Book, BookSource};
use crate::chess::uci::Identity;
use crate::chess::{Adjudication, Seconds};
use crate::plan::{ChessSetup, Colours, Goal, MAX_TABLES, Plan, Schedule, Subject, TournamentPlan};
use crate::platform::{check_affinity, usable_cores};
use crate::stats::Model;
use crate::trial::chess::open_book;

/// A match whose engines and book have been checked.
pub struct PreparedMatch {
    pub request: MatchRequest,
    pub command: Vec<String>,
    pub seed: u64,
    pub goal: TournamentPlan,
    pub setup: ChessSetup,
    /// What each of the setup's engines declared in its handshake.
    pub identities: Vec<Identity>,
    tables: usize,
}

impl PreparedMatch {
    pub fn new(mut request: MatchRequest, command: Vec<String>, seed: u64, console: &Console) -> Result<(Self, Book)> {
        let mut setup = setup_without_engines(&request);
        let book = open_book(&setup, seed)?;
        let goal = goal(&request, &book)?;
        let tables = tables(&request, console)?;
        request.notices.iter().for_each(|notice| console.notice(notice));
        if request.book.is_none() && request.engines.iter().all(|engine| engine.book.is_none()) {
            console.notice("No opening book specified, so all games begin in the starting position.");
        }
        book.warnings().iter().for_each(|warning| console.warn(warning));
        setup.chess960 = book.needs_chess960();
        if setup.chess960 && !request.chess960 {
            console.warn("Playing Chess960, as the book needs it; say so with -variant fischerandom");
        }
        let identities = engines::add_to_setup(&request, seed, &mut setup, console)?;
        if let Some(Err(lack)) = request.execution.affinity.then(check_affinity) {
            console.notice(&format!("-use-affinity has no effect: {lack}."));
            request.execution.affinity = false;
        } else if request.execution.affinity && setup.threads_per_game() > 1 {
            console.notice("As in fastchess, -use-affinity has no effect on engines with several threads.");
            request.execution.affinity = false;
        } else if let Some(cpus) = &request.execution.cpus {
            cpus.confine_tables().context("-use-affinity: none of these CPUs can be used")?;
        }
        Ok((Self { request, command, seed, goal, setup, identities, tables }, book))
    }

    pub fn plan(&self) -> Plan {
        Plan {
            command: self.command.clone(),
            note: None,
            seed: self.seed,
            goal: Goal::Tournament(self.goal.clone()),
            subject: Subject::Chess(self.setup.clone()),
            concurrency: Some(self.tables),
            window: None,
            affinity: self.request.execution.affinity,
            // With -recover, the caller decides how many faults are too many.
            fault_limit: None,
            max_faults: None,
        }
    }
}

fn setup_without_engines(request: &MatchRequest) -> ChessSetup {
    let (execution, defaults) = (&request.execution, ChessSetup::default());
    let wait_scale = request.engines.iter().filter_map(|engine| engine.wait_scale).fold(1.0, f64::max);
    let new_game_timeout = execution.new_game_timeout.unwrap_or(defaults.startup_timeout.scaled(wait_scale));
    let watchdogs = request.engines.iter().filter_map(|engine| Some(Seconds(engine.entry.limit?.default_watchdog())));
    let default_watchdog = watchdogs.fold(Seconds(Duration::from_secs(60)), Seconds::max);
    let tablebase = (!request.tablebase.folders.is_empty()).then(|| request.tablebase.clone());
    ChessSetup {
        book: request.book.clone().map(|book| BookSource { chess960: request.chess960, ..book }),
        adjudication: Adjudication { tablebase, ..request.adjudication.clone() },
        startup_timeout: new_game_timeout.max(execution.startup_timeout.unwrap_or_default()),
        watchdog: Some(execution.ping_timeout.unwrap_or(default_watchdog)),
        flag_always_loses: request.reporting.format == Tool::Fastchess,
        follows_cutechess: request.tool == Tool::Cutechess,
        keeps_output: true,
        pause: execution.pause,
        ..defaults
    }
}

fn goal(request: &MatchRequest, book: &Book) -> Result<TournamentPlan> {
    let asked = &request.schedule;
    let mut goal = TournamentPlan {
        gauntlet_seeds: asked.is_gauntlet.then(|| asked.seeds.unwrap_or(1).max(1) as usize),
        tests: request.sprt.into_iter().collect(),
        ..TournamentPlan::default()
    };
    let default = if request.tool == Tool::Fastchess { 2 } else { 1 };
    let [mut rounds, mut games] = [asked.rounds, asked.games].map(|count| u64::from(count.unwrap_or(default)));
    let mut schedule = Schedule { reversed: asked.reversed, ..Schedule::default() };
    if request.tool == Tool::Fastchess {
        if games > 2 {
            (rounds, games) = (games, rounds);
        }
        ensure!(games <= 2, "-games and -rounds are both above 2; ask for more -rounds of -games 2");
        // fastchess reads no more openings than it has rounds, which shows when a round has several encounters.
        let starts_again = goal.pairings(request.engines.len()).len() > 1 && rounds < book.opening_count();
        schedule.consecutive_openings = Some(if starts_again { rounds } else { u64::MAX });
        (schedule.games_per_opening, schedule.colours) = (games, Colours::ByGameNumber);
    } else {
        schedule.games_per_opening = if asked.one_opening_a_round { games } else { asked.repeat.unwrap_or(1).into() };
    }
    if asked.no_swap {
        schedule.colours = Colours::Fixed;
    }
    let is_trinomial = request.reporting.is_trinomial
        || request.reporting.format == Tool::Cutechess
        || request.sprt.is_some_and(|sprt| sprt.model == Model::Bayesian);
    schedule.games_per_encounter = games;
    schedule.single_games = is_trinomial || asked.no_swap || games % 2 == 1 || schedule.games_per_opening % 2 == 1;
    (goal.games, goal.schedule) = (Some(rounds * games), schedule);
    Ok(goal)
}

fn tables(request: &MatchRequest, console: &Console) -> Result<usize> {
    let (asked, cores) = (request.execution.concurrency.unwrap_or(1), usable_cores());
    let size = asked.unsigned_abs() as usize;
    let tables = if asked > 0 { size } else { cores.saturating_sub(size).max(1) };
    ensure!(tables <= MAX_TABLES, "-concurrency: at most {MAX_TABLES} games can be played at once");
    if tables > cores && request.tool == Tool::Fastchess && !request.execution.is_forced {
        console.notice(&format!("Concurrency {tables} exceeds the {cores} usable CPUs, which distorts timed games."));
    }
    Ok(tables)
}
