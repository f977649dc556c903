//! The elitist method on NIST's nonlinear regression problems: `cargo bench --bench nist -- FOLDER`.

#[path = "../simulation/objective.rs"]
mod objective;
mod problem;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, value_parser};
use highlander::internal::{ElitistSettings, Kind, Method, Parameter, Tuner, UNBOUNDED};

use self::objective::minimize;
use self::problem::Problem;

/// The most evaluations that `tune --objective` spends on its probes and on evaluating its result again.
const OVERHEAD: u64 = 6;

#[derive(Parser)]
struct Arguments {
    /// The folder with NIST's 27 `.dat` files.
    folder: PathBuf,
    #[arg(long, default_value_t = 8000, value_parser = value_parser!(u64).range(OVERHEAD..))]
    evaluations: u64,
    /// Runs of each problem. The method's constants were chosen on seeds from 1,000 up.
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u64).range(1..))]
    seeds: u64,
    /// Pairs in flight. A tune's default is its concurrency, and at least 2.
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u64).range(1..))]
    window: u64,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Arguments {
    /// The evaluations after which the problem was first solved, if the run's answer solves it.
    fn attempt(&self, problem: &Problem, seed: u64) -> Option<u64> {
        let (kind, min, max) = (Kind::Real, -UNBOUNDED, UNBOUNDED);
        let parameter = |(index, &start)| Parameter { name: format!("b{index}"), kind, start, min, max, gains: None };
        let parameters = (1..).zip(&problem.start).map(parameter).collect();
        let method =
            Method::Elitist(ElitistSettings { restarts: true, start_fitness: -problem.residual(&problem.start) });
        let mut tuner = Tuner::new(&method, parameters, seed, (self.evaluations - OVERHEAD) / 2, self.window);
        let (mut evaluations, mut solved_after) = (0, None);
        minimize(&mut tuner, self.window, |values| {
            let residual = problem.residual(values);
            evaluations += 1;
            solved_after = solved_after.or(problem.is_solved_by(residual).then_some(evaluations));
            residual
        });
        solved_after.filter(|_| problem.is_solved_by(problem.residual(&tuner.findings().best)))
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let problems = Problem::read_all(&arguments.folder)?;
    let mut solved_by_seed = vec![0; arguments.seeds as usize];
    println!("| problem | solved, of {} | median evaluations when solved |\n| --- | --- | --- |", arguments.seeds);
    for problem in &problems {
        let attempts: Vec<_> = (0..arguments.seeds).map(|seed| arguments.attempt(problem, seed)).collect();
        solved_by_seed.iter_mut().zip(&attempts).for_each(|(solved, it)| *solved += u32::from(it.is_some()));
        let mut costs: Vec<u64> = attempts.into_iter().flatten().collect();
        costs.sort_unstable();
        let median = costs.get(costs.len() / 2).map(u64::to_string).unwrap_or_default();
        println!("| {} | {} | {median} |", problem.name, costs.len());
    }
    println!("\nSolved of {}, by seed: {solved_by_seed:?}", problems.len());
    Ok(())
}
