//! Measures the time and memory that the manager itself takes. `docs/benchmarks.md` has the method and the figures.
//!
//! `cargo bench --bench overhead -- [CASE...] [--baseline PATH] [--fastchess PATH] [--c-chess-cli PATH]`

mod bare_loop;
mod engine;
mod git_start;
mod history;
mod learning;
mod managers;
mod reading;
mod scale;
mod speed;
mod switching;
mod workspace;

use std::path::{self, PathBuf};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use managers::Manager;
use workspace::Workspace;

#[derive(Parser)]
struct Arguments {
    /// [default: all]
    cases: Vec<Case>,
    /// Another build to measure beside this one
    #[arg(long)]
    baseline: Option<PathBuf>,
    #[arg(long)]
    fastchess: Option<PathBuf>,
    #[arg(long)]
    c_chess_cli: Option<PathBuf>,
    /// Another build to measure in place of this one
    #[arg(long, default_value = env!("CARGO_BIN_EXE_highlander"))]
    highlander: PathBuf,
    /// Interleaved runs of each contender
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    /// An engine that answers at once, with its eleven lines in one write
    Instant,
    /// The same with a write for each line
    InstantByLine,
    /// Stockfish at 200 nodes
    Stockfish,
    /// A tune of 108 parameters at 500 nodes
    ManyParameters,
    /// Who gets the CPU time in a tune of the bundled engine
    Tune,
    /// 256 tables of an engine that sleeps 10 ms a move
    Tables,
    /// The start with a large book
    Books,
    /// The start with two `git:` engines from the cache
    GitStart,
    /// A screen of eight branches, and one of 17 options, against a test of two engines
    Switching,
    /// `list`, the index and `serve` with 2,000 runs, and a run that is watched
    History,
    /// `report` and `texel` on a large PGN file
    Reading,
    /// Who gets the CPU time in `data`, and its memory at ten times the positions
    Data,
    /// The positions that `train` fits in a second
    Train,
    /// 30,000 games against 300,000
    Scale,
}

fn main() -> Result<()> {
    if let Some(behaviour) = engine::Behaviour::from_environment() {
        return engine::run(behaviour);
    }
    let arguments = Arguments::parse();
    let workspace = Workspace::new(&arguments.highlander)?;
    let mut others = Vec::new();
    others.extend(arguments.baseline.map(path::absolute).transpose()?.map(Manager::Baseline));
    others.extend(arguments.fastchess.map(path::absolute).transpose()?.map(Manager::Fastchess));
    others.extend(arguments.c_chess_cli.map(path::absolute).transpose()?.map(Manager::CChessCli));
    for case in if arguments.cases.is_empty() { Case::value_variants() } else { &arguments.cases } {
        match case {
            Case::Instant => speed::instant(&workspace, &others, engine::Behaviour::OneWrite, arguments.rounds),
            Case::InstantByLine => speed::instant(&workspace, &others, engine::Behaviour::ByLine, arguments.rounds),
            Case::Stockfish => speed::stockfish(&workspace, &others, arguments.rounds),
            Case::ManyParameters => speed::many_parameters(&workspace, &others, arguments.rounds),
            Case::Tune => scale::tune(&workspace),
            Case::Tables => scale::tables(&workspace),
            Case::Books => scale::books(&workspace),
            Case::GitStart => git_start::cached_builds(&workspace, arguments.rounds),
            Case::Switching => switching::players(&workspace, arguments.rounds),
            Case::History => history::many_runs(&workspace, arguments.rounds),
            Case::Reading => reading::pgn(&workspace, &others, arguments.rounds),
            Case::Data => learning::data(&workspace),
            Case::Train => learning::train(&workspace, &others, arguments.rounds),
            Case::Scale => scale::games(&workspace),
        }?;
    }
    Ok(())
}
