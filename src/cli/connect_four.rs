//! The `connect-four` commands, which tune the bundled Connect Four player and let a person play against it.

use std::fs;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::value_parser;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::config::Invocation;
use super::flags::{MAX_GAMES, RunFlags, random_seed};
use super::play::NewRun;
use super::{Exit, terminal};
use crate::engines::connect_four::{Board, COLUMNS, Colour, Player, Weights};
use crate::plan::parameters::{self, ParameterFormat};
use crate::plan::{Goal, Reference, Subject, TunePlan};
use crate::run::folder::RESULTS_FOLDER;
use crate::trial::connect_four::OPENINGS;
use crate::tuner::{Kind, Parameter, Values};

const MAX_WEIGHT: f64 = 100.0;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Tune the player's three weights, from zero
    Tune(Box<TuneArgs>),
    /// Play red, and first, against the tuned player
    Play(PlayArgs),
}

#[derive(clap::Args)]
struct SearchFlags {
    /// The plies that the player looks ahead
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(1..=10))]
    depth: u32,
}

#[derive(clap::Args)]
pub struct TuneArgs {
    /// The whole budget; a tenth of it measures the result against the start and the textbook weights
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = value_parser!(u64).range(2..=MAX_GAMES))]
    games: u64,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    run: RunFlags,
}

#[derive(clap::Args)]
pub struct PlayArgs {
    /// A tune's folder or its best.toml [default: the latest under results/, or else the textbook weights]
    run: Option<PathBuf>,
    #[command(flatten)]
    search: SearchFlags,
    /// Fixes the player's choice between equal moves
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub fn tune(args: &TuneArgs, invocation: &Invocation) -> Result<Exit> {
    let (min, max) = (-MAX_WEIGHT, MAX_WEIGHT);
    let weight =
        |name: &str| Parameter { name: name.to_owned(), kind: Kind::Integer, start: 0.0, min, max, gains: None };
    let goal = Goal::Tune(TunePlan {
        parameters: Weights::NAMES.map(weight).into(),
        games: Some(args.games),
        openings: OPENINGS,
        reference: Some(Reference { name: "textbook".to_owned(), values: Values(Weights::TEXTBOOK.into()) }),
        ..TunePlan::default()
    });
    let subject = Subject::ConnectFour { depth: args.search.depth };
    NewRun::begin(&args.run, &invocation.words)?.play(goal, subject, None, Vec::new())
}

pub fn play(args: &PlayArgs) -> Result<Exit> {
    let (values, source) = match args.run.clone().or_else(latest_run) {
        Some(run) => (read_weights(&run)?, run.display().to_string()),
        None => (Weights::TEXTBOOK.into(), "the textbook; `highlander connect-four tune` finds its own".to_owned()),
    };
    let player = Player { weights: Weights::of(&values).context("a weight is missing")?, depth: args.search.depth };
    let mut rng = ChaCha8Rng::seed_from_u64(args.seed.unwrap_or_else(random_seed));
    terminal::print(&format!("You are red (R) and move first. Yellow (Y) has the weights {values:?} from {source}.\n"));
    let mut board = Board::default();
    while !board.is_over() {
        let Some(after) = ask_for_move(board)? else {
            terminal::print("\nYou left the game.\n");
            return Ok(Exit::Done);
        };
        board = after;
        if let Some((column, after)) = player.choose(board, &mut rng) {
            terminal::print(&format!("Yellow plays {}.\n", column + 1));
            board = after;
        }
    }
    let result = match board.winner() {
        Some(Colour::Red) => "Red wins: well played.",
        Some(Colour::Yellow) => "Yellow wins.",
        None => "A draw: the board is full.",
    };
    terminal::print(&format!("\n{board}\n{result}\n"));
    Ok(Exit::Done)
}

/// Returns the board after the person's move, or `None` if they quit.
fn ask_for_move(board: Board) -> Result<Option<Board>> {
    terminal::print(&format!("\n{board}\n"));
    loop {
        terminal::print(&format!("Your column (1 to {COLUMNS}, or q to quit): "));
        let Some(line) = io::stdin().lock().split(b'\n').next().transpose()? else { return Ok(None) };
        let line = String::from_utf8_lossy(&line).trim().to_lowercase();
        match line.parse::<usize>() {
            Ok(column @ 1..=COLUMNS) => match board.after(column - 1) {
                None => terminal::print(&format!("Column {column} is full.\n")),
                after => return Ok(after),
            },
            _ if ["q", "quit"].contains(&line.as_str()) => return Ok(None),
            _ => terminal::print("That is not a column.\n"),
        }
    }
}

/// The folders' names hold the time, so the latest sorts last.
fn latest_run() -> Option<PathBuf> {
    let entries = fs::read_dir(RESULTS_FOLDER).ok()?.flatten();
    let runs = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("connect-four-"));
    runs.map(|entry| entry.path()).filter(|run| run.join(ParameterFormat::Toml.file_name()).exists()).max()
}

fn read_weights(run: &Path) -> Result<Vec<f64>> {
    let path = if run.is_dir() { run.join(ParameterFormat::Toml.file_name()) } else { run.to_owned() };
    let requests = parameters::read(&path)?.requests;
    let start = |name| requests.iter().find(|request| request.name == name)?.start;
    let values: Option<Vec<f64>> = Weights::NAMES.into_iter().map(start).collect();
    values.with_context(|| {
        format!("{} does not hold {}; name a run of `connect-four tune`", path.display(), Weights::NAMES.join(", "))
    })
}
