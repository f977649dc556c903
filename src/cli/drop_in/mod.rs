//! The command line of fastchess and cutechess-cli: their flags become a plan for the one runner, and an observer
//! prints what they would. `docs/switching.md` is the manual.

mod entrants;
mod grammar;
mod output;
mod prepare;
mod resume;
mod saved;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use grammar::{Flag, Request, Tool};
use output::{Commentator, Console};
use prepare::Prepared;
use saved::Saved;

use super::launch::{Launch, Resources, Storage, start_reaper};
use super::terminal;
use crate::chess::book::Book;
use crate::run::folder::RunFolder;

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

    let _reaper = start_reaper()?;
    let (prepared, book) = prepare::prepare(&request, command, request.seed.unwrap_or(saved.seed), console)?;
    console.check_strictness()?;
    saved.adopt(&flags, &prepared)?;
    let mut launch = launch(&request, &prepared, &saved, book, console)?;
    // A match without a book has been warned of that already.
    launch.run.openings.take_if(|_| request.book.is_none());
    launch.warnings.iter().for_each(|warning| console.advise(warning));
    let mut commentator = Commentator::new(&request, &prepared, console, saved, &launch.run.state)?;
    let state = launch.play(&mut commentator);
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

/// Where a match has a folder, its journal says what has been played. Otherwise the saved results do.
fn launch(request: &Request, prepared: &Prepared, saved: &Saved, book: Book, console: &Console) -> Result<Launch> {
    let resources = Resources { book: Some(book), hook: console.hook(request)?, cluster: None };
    let (saving, plan) = (&request.saving, &prepared.plan);
    match &saving.folder {
        Some(folder) if saving.source.is_some() && !saving.discards_source && !saving.discards_results => {
            resume::resume(folder, plan, prepared.goal.games, resources, console)
        }
        Some(folder) => {
            RunFolder::check_vacant(folder).context("-out")?;
            Launch::start(plan.clone(), Storage::Folder(folder), resources)
        }
        None => {
            let mut launch = Launch::start(plan.clone(), Storage::Nowhere, resources)?;
            saved.restore(&mut launch.run.state)?;
            Ok(launch)
        }
    }
}
