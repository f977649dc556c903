//! The error rates of a screen, and the games that it saves. `docs/benchmarks.md` has the method and the figures.
//!
//! `cargo bench --bench patches -- [CASE...]`

mod error_rates;
mod savings;
#[path = "../simulation/patches/mod.rs"]
mod simulation;

use clap::{Parser, ValueEnum, value_parser};

#[derive(Parser)]
struct Arguments {
    /// [default: all]
    cases: Vec<Case>,
    /// Whole runs for each row; those of the savings are longer, and a third as many
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u64).range(6..))]
    runs: u64,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    /// False passes and false failures
    ErrorRates,
    /// Two patches that each gain alone and lose together
    BadUnions,
    /// The games against those of tests one by one
    Savings,
}

fn main() {
    let Arguments { cases, runs, .. } = Arguments::parse();
    for case in if cases.is_empty() { Case::value_variants() } else { &cases } {
        match case {
            Case::ErrorRates => error_rates::all_rows(runs),
            Case::BadUnions => error_rates::bad_unions(runs),
            Case::Savings => savings::all_rows(runs / 3),
        }
    }
}
