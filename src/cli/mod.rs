//! The command line: each command parses and checks its input, makes a plan, and runs it.

mod apply;
mod book;
mod check;
mod config;
mod connect_four;
mod data;
mod drop_in;
mod executor;
mod flags;
mod git_engines;
mod launch;
mod learning;
mod list;
mod manual;
mod on_finish;
mod output_file;
mod play;
mod queue;
mod report;
mod resume;
mod screen;
mod serve;
mod stats;
mod stored_tune;
mod terminal;
mod texel;
mod tournament;
mod train;
mod tune;
mod worker;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
pub use config::parse;
pub use drop_in::parse_line as parse_drop_in_line;

use crate::engines;
use crate::platform::{reaper, run_main, watch_for_pauses};
use crate::run::folder::draft::WriteError;

/// When this command was started.
static STARTED: LazyLock<SystemTime> = LazyLock::new(SystemTime::now);

const EXAMPLES: &str = "\
Examples:
  highlander tune                                   tune the bundled engine; needs nothing else
  highlander tune ./myengine --param FutilityMargin --tc 5+0.05 --games 20000
  highlander apply RUN src/search.cpp --minimal     show a tune's result as a short diff
  highlander sprt git:my-patch git:main --stages    build a branch, and test it in short and long games
  highlander sprt git:a git:b git:c git:main        test three branches in the games of one
  highlander sprt ./patch ./base --preset gainer    exit 0 when the patch passes
  highlander match ./a ./b ./c --games 200          a round-robin
  highlander list                                   every run under results/; `serve` shows them in a browser";

/// Makes game engines stronger by playing games
#[derive(Parser)]
#[command(name = "highlander", version, before_help = EXAMPLES, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Tune an engine's numeric options by play, or any command's arguments by its output
    Tune(Box<tune::Args>),
    /// Play two engines against each other, or more in a round-robin or a gauntlet
    Match(Box<tournament::MatchArgs>),
    /// Test whether one engine is stronger than another, with as few games as that takes
    Sprt(Box<tournament::SprtArgs>),
    /// Put a tune's result into the engine's source files
    Apply(apply::Args),
    /// Continue a stopped or killed run, or extend a finished one
    Resume(resume::Args),
    /// Make standings, CSV files and a web page from a run or any manager's PGN files, or an index of many runs
    Report(report::Args),
    /// List the runs under a folder, the newest first
    List(list::Args),
    /// Show those runs and their reports in a browser, live
    Serve(serve::Args),
    /// Compute Elo and the LLR from counts
    Stats(stats::Args),
    /// Examine an engine: its protocol, its limits, and which of its options have an effect
    Check(check::Args),
    /// Generate an opening book
    Book(book::Args),
    /// Make training data from any engine's games against itself
    Data(Box<data::Args>),
    /// Fit the bundled engine's evaluation weights to labelled positions
    Texel(texel::Args),
    /// Train the bundled engine's net on scored positions
    Train(train::Args),
    /// Print a shell's completions for these commands
    Completions(manual::CompletionsArgs),
    /// Print the manual page
    Man(manual::ManArgs),
    /// Tune a Connect Four player, and play against it
    #[command(subcommand, before_help = "Examples:\n  highlander connect-four tune\n  highlander connect-four play")]
    ConnectFour(connect_four::Command),
    /// Play games for the runs of a cluster
    Worker(Box<worker::Args>),
    /// Be the bundled UCI engine on stdin and stdout
    #[command(before_help = "Examples:\n  highlander engine\n  highlander engine bench")]
    Engine {
        /// A command to run in place of the UCI loop, such as `bench`
        #[arg(trailing_var_arg = true)]
        words: Vec<String>,
    },
}

/// The exit statuses that scripts rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The command succeeded. For a test, this means that H1 was accepted.
    Done = 0,
    Failed = 1,
    /// Nothing was played. Every error that a command returns is of this kind, unless its output could not be written.
    BadInput = 2,
    H0 = 3,
    Undecided = 4,
    Interrupted = 130,
}

pub fn main() -> ExitCode {
    let words: Vec<OsString> = env::args_os().collect();
    // These two are started many times in a run, so they skip the cost of building the parser.
    match words.as_slice() {
        [_, command] if command == "engine" => engines::chess::run(&[]),
        _ if reaper::serve_if_asked(&words) => ExitCode::SUCCESS,
        _ => run_main(|| run_any_command(words)),
    }
}

fn run_any_command(words: Vec<OsString>) -> ExitCode {
    LazyLock::force(&STARTED);
    if let Err(error) = watch_for_pauses() {
        terminal::warning(&format!("cannot start a thread that notices pauses: {error}"));
    }
    let code = if drop_in::is_requested(&words) { drop_in::main(&words) } else { run(words).unwrap_or_else(explain) };
    if terminal::has_lost_output() { ExitCode::from(Exit::Failed as u8) } else { code }
}

fn explain(error: anyhow::Error) -> ExitCode {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        let printed = usage.print();
        if !usage.use_stderr() {
            terminal::check_output(printed.and_then(|()| io::stdout().flush()));
        }
        return ExitCode::from(usage.exit_code() as u8);
    }
    terminal::error(&format!("{error:#}"));
    ExitCode::from(if error.is::<WriteError>() { Exit::Failed } else { Exit::BadInput } as u8)
}

fn run(words: Vec<OsString>) -> Result<ExitCode> {
    let invocation = parse(words)?;
    let exit = match Cli::from_arg_matches(&invocation.matches)?.command {
        Command::Tune(args) => tune::run(*args, &invocation),
        Command::Match(args) => tournament::run_match(*args, &invocation),
        Command::Sprt(args) => tournament::run_sprt(*args, &invocation),
        Command::Apply(args) => apply::run(args),
        Command::Resume(args) => resume::run(args),
        Command::Report(args) => report::run(args),
        Command::List(args) => list::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Completions(args) => Ok(manual::completions(&args, Cli::command())),
        Command::Man(_) => manual::man(Cli::command()),
        Command::Stats(args) => stats::run(args),
        Command::Check(args) => check::run(args, &invocation),
        Command::Book(args) => book::run(args, &invocation),
        Command::Data(args) => data::run(*args, &invocation),
        Command::Texel(args) => texel::run(args),
        Command::Train(args) => train::run(args),
        Command::ConnectFour(connect_four::Command::Tune(args)) => connect_four::tune(&args, &invocation),
        Command::ConnectFour(connect_four::Command::Play(args)) => connect_four::play(&args),
        Command::Worker(args) => worker::run(*args),
        Command::Engine { words } => return Ok(engines::chess::run(&words)),
    };
    Ok(ExitCode::from(exit? as u8))
}
