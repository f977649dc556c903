//! The command line of fastchess and cutechess-cli: their flags become a plan for the one runner, and an observer
//! prints what they would. `docs/switching.md` is the manual.

mod entrants;
mod grammar;
mod output;
mod prepare;
mod saved;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use grammar::{Flag, Request, Tool};
use output::{Commentator, Console};
use prepare::Prepared;
use saved::Saved;
use tokio::runtime;
use tokio::sync::mpsc;

use crate::cli::terminal;
use crate::journal::state::RunState;
use crate::journal::{FORMAT, Header, Record};
use crate::platform::keeper;
use crate::run::Run;
use crate::run::folder::{Folder, Locked};
use crate::trial;

const VERSION_FLAGS: [&str; 5] = ["-version", "--version", "-v", "--v", "-V"];
const HELP_FLAGS: [&str; 3] = ["-help", "--help", "-h"];

/// Whether this command line, the program's name included, is one of the other tools'.
pub fn claims(words: &[OsString]) -> bool {
    let is_theirs = |first: &str| match first {
        "-h" | "-V" | "-" => false,
        "--v" => true,
        _ => first.starts_with('-') && !first.starts_with("--"),
    };
    tool_named(words).is_some() || words.get(1).is_some_and(|first| is_theirs(&first.to_string_lossy()))
}

fn tool_named(words: &[OsString]) -> Option<Tool> {
    match Path::new(words.first()?).file_stem()?.to_str()? {
        "fastchess" | "fastchess-ob" | "fast-chess" => Some(Tool::Fastchess),
        "cutechess-cli" | "cutechess-ob" => Some(Tool::Cutechess),
        _ => None,
    }
}

/// Both tools know only the exit statuses 0 and 1.
pub fn main(words: &[OsString]) -> ExitCode {
    let mut console = Console::new(tool_named(words).unwrap_or_default());
    let succeeded = run(words, &mut console).unwrap_or_else(|error| {
        console.error(&format!("{error:#}"));
        false
    });
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(words: &[OsString], console: &mut Console) -> Result<bool> {
    let text = |word: &OsString| word.to_str().map(str::to_owned).with_context(|| format!("{word:?} is not UTF-8"));
    let command = words.iter().map(text).collect::<Result<Vec<_>>>()?;
    let flags = Flag::split(command.get(1..).unwrap_or_default())?;
    let has_any = |names: &[&str]| flags.iter().any(|flag| names.contains(&flag.name.as_str()));
    if has_any(&VERSION_FLAGS) {
        terminal::print(concat!("highlander ", env!("CARGO_PKG_VERSION"), "\n"));
        return Ok(true);
    }
    if flags.is_empty() || has_any(&HELP_FLAGS) {
        terminal::print(&grammar::help());
        return Ok(true);
    }
    let (mut saved, flags) = load(flags)?;
    let tool = tool_named(words).unwrap_or_else(|| grammar::recognise(&flags));
    *console = Console::new(tool);
    let request = grammar::parse(tool, &flags)?;
    console.configure(&request)?;

    let _keeper = keeper::start().context("cannot start the process that cleans up after a kill")?;
    let (prepared, book) = prepare::prepare(&request, command, request.seed.unwrap_or(saved.seed), console)?;
    console.check_strictness()?;
    saved.adopt(&flags, &prepared)?;
    let (sender, events) = mpsc::unbounded_channel();
    let openings = request.book.as_ref().map(|_| book.len() as u64);
    let executor = trial::chess::open(&prepared.plan, &prepared.setup, book, console.tap(&request)?, &sender)?;
    let (folder, state) = open_ledger(&request, &prepared, &saved)?;
    let mut commentator = Commentator::new(&request, &prepared, console, saved, &state)?;
    let run = Run { state, folder, observer: &mut commentator, openings };
    let state =
        runtime::Builder::new_current_thread().enable_all().build()?.block_on(run.play(Box::new(executor), events));
    Ok(commentator.conclude(&state))
}

/// The match that `-config file=` names and all its flags, or else a new one.
fn load(flags: Vec<Flag>) -> Result<(Saved, Vec<Flag>)> {
    let saving = grammar::saving(&flags)?;
    let Some(path) = saving.source.filter(|_| !saving.discards_source) else { return Ok((Saved::new(), flags)) };
    let mut saved = Saved::read(&path).context("-config")?;
    if saving.discards_results {
        saved.forget_results();
    }
    let flags = saved.flags_before(flags)?;
    Ok((saved, flags))
}

/// Where a match has a folder, its journal says what has been played.
fn open_ledger(request: &Request, prepared: &Prepared, saved: &Saved) -> Result<(Option<Folder>, RunState)> {
    let plan = &prepared.plan;
    let header = Header { format: FORMAT, window: plan.window(plan.tables()), plan: Arc::new(plan.clone()) };
    let mut state = RunState::new(&header);
    let Some(path) = &request.saving.folder else {
        saved.restore(&mut state)?;
        return Ok((None, state));
    };
    let is_resumed = request.saving.source.is_some() && !request.saving.discards_source;
    if !is_resumed || request.saving.discards_results {
        return Ok((Some(Folder::create(path, &header).context("-out")?), state));
    }
    let locked = Locked::open(path).context("-out")?;
    let stored = locked.state();
    ensure!(stored.plan.players(0) == plan.players(0), "-out: {} holds a run of other engines", path.display());
    let budget = prepared.goal.games.filter(|&games| Some(games) > stored.contest.budget());
    let (mut folder, mut state) = locked.reopen()?;
    if let Some(record) = budget.map(Record::Budget) {
        folder.append(&record)?;
        state.apply(record)?;
    }
    Ok((Some(folder), state))
}
