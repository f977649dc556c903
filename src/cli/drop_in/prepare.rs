//! From a request to a plan: the book is opened, the engines are met, and the schedule is worked out.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::entrants::{self, Entrant};
use super::grammar::{Request, Tool};
use super::output::Console;
use crate::chess::book::{Book, BookSource};
use crate::chess::{Adjudication, Seconds};
use crate::plan::{ChessSetup, Colours, Goal, MOST_TABLES, Plan, Schedule, Subject, TournamentPlan};
use crate::platform::usable_cores;
use crate::stats::Model;
use crate::trial::chess::open_book;

pub struct Prepared {
    pub plan: Plan,
    pub goal: TournamentPlan,
    pub setup: ChessSetup,
    pub entrants: Vec<Entrant>,
}

pub fn prepare(request: &Request, command: Vec<String>, seed: u64, console: &Console) -> Result<(Prepared, Book)> {
    let mut setup = conditions(request);
    let book = open_book(&setup, seed)?;
    let goal = goal(request, &book)?;
    let concurrency = concurrency(request, console)?;
    if request.book.is_none() {
        console.advise("No opening book specified, so all games begin in the starting position.");
    }
    book.warnings().iter().for_each(|warning| console.warn(warning));
    setup.chess960 = book.needs_chess960();
    if setup.chess960 && !request.chess960 {
        console.warn("Playing Chess960, as the book needs it; say so with -variant fischerandom");
    }
    if let Some(cpus) = &request.machine.cpus {
        cpus.pin().context("-use-affinity: none of these CPUs can be used")?;
    }
    let entrants = entrants::meet(request, &setup, console)?;
    setup.engines = entrants.iter().map(|entrant| entrant.spec.clone()).collect();
    let plan = Plan {
        command,
        seed,
        goal: Goal::Tournament(goal.clone()),
        subject: Subject::Chess(setup.clone()),
        concurrency: Some(concurrency),
        window: None,
        affinity: request.machine.affinity,
        // With -recover, the caller decides how many faults are too many.
        fault_limit: None,
    };
    Ok((Prepared { plan, goal, setup, entrants }, book))
}

/// The setup without its engines.
fn conditions(request: &Request) -> ChessSetup {
    let (machine, defaults) = (&request.machine, ChessSetup::default());
    let usual_wait = defaults.startup_timeout;
    let watchdogs = request.engines.iter().filter_map(|engine| Some(Seconds(engine.entry.limit?.default_watchdog())));
    let usual_watchdog = watchdogs.fold(Seconds(Duration::from_secs(60)), Seconds::max);
    let tablebase = (!request.tablebase.folders.is_empty()).then(|| request.tablebase.clone());
    ChessSetup {
        book: request.book.clone().map(|book| BookSource { chess960: request.chess960, ..book }),
        adjudication: Adjudication { tablebase, ..request.adjudication.clone() },
        startup_timeout: machine.new_game_wait.unwrap_or(usual_wait).max(machine.startup_wait.unwrap_or_default()),
        watchdog: Some(machine.ping_wait.unwrap_or(usual_watchdog)),
        flag_always_loses: request.reporting.format == Tool::Fastchess,
        keeps_output: true,
        pause: machine.pause,
        ..defaults
    }
}

fn goal(request: &Request, book: &Book) -> Result<TournamentPlan> {
    let asked = &request.rounds;
    let mut goal = TournamentPlan {
        gauntlet_seeds: asked.is_gauntlet.then(|| asked.seeds.unwrap_or(1).max(1) as usize),
        tests: request.sprt.into_iter().collect(),
        ..TournamentPlan::default()
    };
    let usual = if request.tool == Tool::Fastchess { 2 } else { 1 };
    let [mut rounds, mut games] = [asked.rounds, asked.games].map(|count| u64::from(count.unwrap_or(usual)));
    let mut schedule = Schedule { reversed: asked.reversed, ..Schedule::default() };
    if request.tool == Tool::Fastchess {
        if games > 2 {
            (rounds, games) = (games, rounds);
        }
        ensure!(games <= 2, "-games and -rounds are both above 2; ask for more -rounds of -games 2");
        // fastchess reads no more openings than it has rounds, which shows when a round has several encounters.
        let starts_again = goal.pairings(request.engines.len()).len() > 1 && rounds < book.len() as u64;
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

fn concurrency(request: &Request, console: &Console) -> Result<usize> {
    let (asked, cores) = (request.machine.concurrency.unwrap_or(1), usable_cores());
    let size = asked.unsigned_abs() as usize;
    let tables = if asked > 0 { size } else { cores.saturating_sub(size).max(1) };
    ensure!(tables <= MOST_TABLES, "-concurrency: at most {MOST_TABLES} games can be played at once");
    if tables > cores && request.tool == Tool::Fastchess && !request.machine.may_crowd {
        console.advise(&format!("Concurrency {tables} exceeds the {cores} usable CPUs, which distorts timed games."));
    }
    Ok(tables)
}
