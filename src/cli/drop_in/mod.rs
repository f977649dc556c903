//! The command line of fastchess and cutechess-cli: their flags become a plan for the one runner, and an observer
//! prints what they would. `docs/switching.md` is the manual.

mod engines;
mod grammar;
mod output;
mod prepare;
mod resume;
mod saved_match;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use grammar::{Flag, Tool};
use output::{Console, MatchObserver, check_files};
use prepare::PreparedMatch;
use saved_match::SavedMatch;

use super::executor::ExecutorSettings;
use super::launch::{Launch, Resources, Storage, start_reaper};
use super::terminal;
use crate::chess::book::Book;
use crate::platform::join_words;
use crate::run::folder::RunFolder;

const VERSION_FLAGS: [&str; 5] = ["-version", "--version", "-v", "--v", "-V"];
const COMPLIANCE_FLAG: &str = "--compliance";
const HELP_FLAGS: [&str; 3] = ["-help", "--help", "-h"];

/// Whether the program's name or the form of its first flag is that of fastchess or cutechess-cli.
pub fn is_requested(words: &[OsString]) -> bool {
    let is_their_flag = |first: &str| match first {
        "-h" | "-V" | "-" => false,
        "--v" | "--engines" | COMPLIANCE_FLAG => true,
        _ => first.starts_with('-') && !first.starts_with("--"),
    };
    tool_named(words).is_some() || words.get(1).is_some_and(|first| is_their_flag(&first.to_string_lossy()))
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
    if let [_, flag, engine @ ..] = &command[..]
        && flag == COMPLIANCE_FLAG
    {
        return check_compliance(engine);
    }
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
    if has_any(&["-engines", "--engines"]) {
        terminal::print(&grammar::engine_names()?.into_iter().map(|name| name + "\n").collect::<String>());
        return Ok(true);
    }
    let (mut saved, flags) = SavedMatch::load(flags)?;
    let tool = tool_named(words).unwrap_or_else(|| grammar::detect_tool(&flags));
    *console = Console::new(tool);
    let request = grammar::parse(tool, &flags)?;
    check_files(&request)?;
    console.configure(&request)?;

    let _reaper = start_reaper()?;
    let seed = request.seed.unwrap_or(saved.seed);
    let (prepared, book) = PreparedMatch::new(request, command, seed, console)?;
    console.check_strictness()?;
    saved.set_match(&flags, &prepared)?;
    let mut launch = launch(&prepared, &saved, book, console)?;
    // The warning that there is no book makes the one that the book wraps round needless.
    launch.run.openings.take_if(|_| prepared.request.book.is_none());
    launch.warnings.iter().for_each(|warning| console.notice(warning));
    let mut observer = MatchObserver::new(&prepared, console, saved, &launch.run.state)?;
    let state = launch.play(&mut observer)?;
    Ok(observer.conclude(&state))
}

/// Parses the words after the program's name as each tool would, and plays nothing. The fuzzer uses this.
pub fn parse_line(words: &[String]) -> Result<()> {
    let flags = Flag::split(words)?;
    grammar::parse_config(&flags)?;
    grammar::parse(grammar::detect_tool(&flags), &flags).or_else(|_| grammar::parse(Tool::Cutechess, &flags)).map(drop)
}

/// Runs `highlander check` on an engine with its arguments, and spends little time on its options.
fn check_compliance(engine: &[String]) -> Result<bool> {
    let (program, arguments) = engine.split_first().context("--compliance needs an engine")?;
    let keys = [format!("cmd={program}"), format!("args={}", join_words(arguments.iter().map(String::as_str)))];
    let words = ["highlander", "check", "--time", "1s", "--engine"].into_iter().chain(keys.iter().map(String::as_str));
    let has_passed = super::run(words.map(OsString::from).collect())? == ExitCode::SUCCESS;
    if has_passed {
        terminal::print("Engine passed all compliance checks.\n");
    }
    Ok(has_passed)
}

/// Where a match has a folder, its journal says what has been played. Otherwise the saved results do.
fn launch(prepared: &PreparedMatch, saved: &SavedMatch, book: Book, console: &Console) -> Result<Launch> {
    let settings = ExecutorSettings { hook: console.traffic_hook(&prepared.request), ..ExecutorSettings::default() };
    let resources = Resources { book: Some(book), settings, queue: None };
    let saving = &prepared.request.saving;
    match &saving.folder {
        Some(folder) if saving.source().is_some() && !saving.discards_results => {
            resume::resume(folder, prepared, resources, console)
        }
        Some(folder) => {
            RunFolder::check_vacant(folder).context("-out")?;
            Launch::start(prepared.plan(), Storage::Folder(folder), resources)
        }
        None => {
            let mut launch = Launch::start(prepared.plan(), Storage::Nowhere, resources)?;
            saved.restore(&mut launch.run.state)?;
            Ok(launch)
        }
    }
}
