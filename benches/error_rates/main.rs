//! How often a default test passes between two equal deterministic players: `cargo bench --bench error_rates`.
//!
//! The runner, the contest and the book are the real ones. Only the games are simulated.

mod table;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Parser, value_parser};
use highlander::internal::{
    BUNDLED, Book, BookSource, ChessSetup, EngineSpec, Goal, Header, Observer, Plan, Preset, Run, RunState, Subject,
    TournamentPlan, Verdict,
};
use rayon::prelude::*;
use tokio::sync::mpsc;

use self::table::SimulatedTable;

#[derive(Parser)]
struct Arguments {
    /// Whole tests for each row.
    #[arg(long, default_value_t = 1000, value_parser = value_parser!(u64).range(1..))]
    tests: u64,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Silent;

impl Observer for Silent {
    fn warn(&mut self, _: &str) {}
}

fn main() -> Result<()> {
    let tests = Arguments::parse().tests;
    let folder = tempfile::tempdir()?;
    let short_book = folder.path().join("short.epd");
    fs::write(&short_book, BUNDLED.lines().take(50).flat_map(|line| [line, "\n"]).collect::<String>())?;
    println!("| Book | Passed | Failed | Undecided | Mean games |\n|---|---:|---:|---:|---:|");
    for (name, path, hides_repeats) in [
        ("The default", None, false),
        ("50 openings", Some(&short_book), false),
        ("50 openings, if repeats counted", Some(&short_book), true),
    ] {
        let results = (1..=tests).into_par_iter().map(|seed| play(path.cloned(), seed, hides_repeats));
        let results = results.collect::<Result<Vec<_>>>()?;
        let [passed, failed, undecided] = [Verdict::H1, Verdict::H0, Verdict::Undecided]
            .map(|verdict| 100.0 * results.iter().filter(|it| it.0 == verdict).count() as f64 / tests as f64);
        let error = 1.96 * (passed * (100.0 - passed) / tests as f64).sqrt();
        let games = results.iter().map(|it| it.1).sum::<u64>() / tests;
        println!("| {name} | {passed:.1}% ± {error:.1} | {failed:.1}% | {undecided:.1}% | {games} |");
    }
    Ok(())
}

/// Returns one test's verdict and its games.
fn play(path: Option<PathBuf>, seed: u64, hides_repeats: bool) -> Result<(Verdict, u64)> {
    let source = BookSource { has_second_part: path.is_none(), path, ..BookSource::default() };
    let book = Book::open(&source, seed)?;
    let setup = ChessSetup { engines: vec![EngineSpec::default(); 2], book: Some(source), ..ChessSetup::default() };
    let plan = Plan {
        command: Vec::new(),
        note: None,
        seed,
        goal: Goal::Tournament(TournamentPlan { tests: vec![Preset::default().sprt()], ..TournamentPlan::default() }),
        subject: Subject::Chess(setup),
        concurrency: None,
        window: None,
        affinity: false,
        fault_limit: None,
        max_faults: None,
    };
    let (state, openings) = (RunState::new(&Header::new(plan, 1)), Some(book.opening_count()));
    let run = Run { state, folder: None, openings, unused_openings: None };
    let (sender, events) = mpsc::unbounded_channel();
    let table = Box::new(SimulatedTable { book, seed, hides_repeats, events: sender });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let state = runtime.block_on(run.play(&mut Silent, table, events, std::future::pending()));
    let verdict = state.contest.outcome().filter(|_| state.failure.is_none());
    Ok((verdict.with_context(|| format!("the test failed: {:?}", state.failure))?, state.trials))
}
