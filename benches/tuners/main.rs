//! The tuners on simulated engines: `cargo bench --bench tuners -- TABLE` prints one Markdown table of the Elo left.

mod continuation;
mod experiment;
mod findings;
mod oracle;
#[path = "../simulation/games/mod.rs"]
mod simulation;

use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use highlander::internal::{ClassicSettings, Method, SpsaSettings, Tuner};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use self::experiment::{Experiment, Losses, SpsaSetting};
use self::simulation::Landscape;

const HEADLINE: [&str; 6] = ["rough", "typical", "many", "correlated", "tuned", "mature"];
/// A strong engine is tuned for longer than the tables' usual budgets.
const MATURE_GAMES: u64 = 40_000;

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// The default method against SPSA with gains chosen in hindsight.
    Oracle,
    /// Every method that needs no hindsight.
    Methods,
    /// The default method with 2 and with 1,000 games in flight.
    Flight,
    /// The default method with and without restarts.
    Restarts,
    /// The default method's minimal values and uncertainties, against the truth.
    Findings,
    /// The default method, going on from an earlier tune after a patch.
    Continued,
    /// The time that the tuners themselves take.
    Cost,
}

#[derive(Parser)]
struct Arguments {
    #[arg(value_enum, default_value = "methods")]
    table: Table,
    /// Landscapes, in place of the table's own.
    #[arg(long, value_delimiter = ',', value_parser = landscape)]
    landscapes: Vec<Landscape>,
    /// Budgets, in place of the table's own.
    #[arg(long, value_delimiter = ',')]
    games: Vec<u64>,
    /// Random engines for each cell.
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u64).range(1..))]
    engines: u64,
    /// The first engine's seed. The default method's constants were chosen on seeds from 1,000 up.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

fn landscape(name: &str) -> Result<Landscape, String> {
    Landscape::named(name).ok_or_else(|| format!("use one of {}", all_landscapes().join(", ")))
}

fn all_landscapes() -> Vec<&'static str> {
    Landscape::ALL.map(|landscape| landscape.name).to_vec()
}

impl Arguments {
    /// Prints a row of `cells` for each landscape and budget.
    fn print(
        &self,
        landscapes: &[&str],
        games: u64,
        columns: &[&str],
        mut cells: impl FnMut(Experiment) -> Vec<String>,
    ) {
        let own: Vec<_> = landscapes.iter().copied().filter_map(Landscape::named).collect();
        println!("| landscape | games | {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len() + 2));
        for &landscape in if self.landscapes.is_empty() { &own } else { &self.landscapes } {
            let games = if landscape.name == "mature" { games.max(MATURE_GAMES) } else { games };
            for &games in if self.games.is_empty() { std::slice::from_ref(&games) } else { &self.games } {
                let experiment = Experiment::new(landscape, self.seed..self.seed + self.engines, games);
                println!("| {} | {games} | {} |", landscape.name, cells(experiment).join(" | "));
            }
        }
    }
}

fn main() {
    let arguments = Arguments::parse();
    match arguments.table {
        Table::Oracle => against_oracle(&arguments),
        Table::Methods => methods(&arguments),
        Table::Flight => flight(&arguments),
        Table::Restarts => restarts(&arguments),
        Table::Findings => {
            let landscapes = ["rough", "typical", "many", "tuned", "mature", "ratios"];
            arguments.print(&landscapes, 10_000, &findings::COLUMNS, |it| findings::cells(&it));
        }
        Table::Continued => {
            arguments.print(&["typical", "many"], 10_000, &continuation::COLUMNS, |it| continuation::cells(&it));
        }
        Table::Cost => cost(&arguments),
    }
}

fn against_oracle(arguments: &Arguments) {
    let mut ratios = Vec::new();
    let columns = ["oracle's c_end / range, r_end", "oracle SPSA", "highlander", "ratio"];
    arguments.print(&HEADLINE, 10_000, &columns, |experiment| {
        let ((setting, oracle), ours) = (oracle::search(&experiment), experiment.run(&Method::default()));
        let ratio = ours.mean() / oracle.mean();
        ratios.push(ratio);
        let setting = format!("{:.3}, {:.4}", setting.width, setting.r_end);
        vec![setting, oracle.to_string(), ours.to_string(), format!("{ratio:.2}")]
    });
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("\nGeometric mean of the ratios: {mean:.3}");
}

fn methods(arguments: &Arguments) {
    let columns = ["classic, no gate", "classic", "default SPSA", "retuned SPSA", "highlander"];
    arguments.print(&all_landscapes(), 10_000, &columns, |experiment| {
        let losses = [
            experiment.run(&Method::Classic(ClassicSettings { gate: false, ..ClassicSettings::default() })),
            experiment.run(&Method::Classic(ClassicSettings::default())),
            experiment.run(&Method::Spsa(SpsaSettings::default())),
            experiment.run_spsa(SpsaSetting::retuned(experiment.games)),
            experiment.run(&Method::default()),
        ];
        losses.iter().map(Losses::to_string).collect()
    });
}

fn flight(arguments: &Arguments) {
    let columns = ["highlander, 2", "highlander, 1,000", "retuned SPSA, 2", "retuned SPSA, 1,000"];
    arguments.print(&["rough", "typical", "tuned", "zero"], 10_000, &columns, |experiment| {
        let experiments = [2, 1000].map(|games_in_flight| Experiment { games_in_flight, ..experiment.clone() });
        let ours = experiments.iter().map(|experiment| experiment.run(&Method::default()));
        let spsa = experiments.iter().map(|experiment| experiment.run_spsa(SpsaSetting::retuned(experiment.games)));
        ours.chain(spsa).map(|losses| losses.to_string()).collect()
    });
}

fn restarts(arguments: &Arguments) {
    /// The lower of the two peaks is 30 Elo below the higher.
    const NEAR_THE_TOP: f64 = 15.0;
    let columns = ["with restarts", "runs within 15 Elo", "without", "runs within 15 Elo"];
    arguments.print(&["two_peaks", "rough", "typical", "tuned"], 50_000, &columns, |experiment| {
        let cells = |restarts| {
            let losses = experiment.run(&Method::Highlander { restarts });
            let near = losses.0.iter().filter(|&&loss| loss < NEAR_THE_TOP).count();
            [losses.to_string(), format!("{near} of {}", losses.0.len())]
        };
        [cells(true), cells(false)].concat()
    });
}

fn cost(arguments: &Arguments) {
    let methods =
        [Method::default(), Method::Classic(ClassicSettings::default()), Method::Spsa(SpsaSettings::default())];
    arguments.print(&["huge"], 50_000, &["highlander", "classic", "spsa"], |experiment| {
        methods.iter().map(|method| own_time(method, &experiment)).collect()
    });
}

/// The time spent inside the tuner in one run, and in its slowest step.
fn own_time(method: &Method, experiment: &Experiment) -> String {
    let (seed, engine) = &experiment.engines[0];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(*seed);
    let mut tuner = Tuner::new(method, engine.parameters.clone(), *seed, experiment.games / 2, 1);
    let (mut total, mut slowest) = (Duration::ZERO, Duration::ZERO);
    loop {
        let proposing = Instant::now();
        let Some(proposal) = tuner.propose() else { break };
        tuner.issue(&proposal);
        let proposing = proposing.elapsed();
        let score = engine.play_pair(&proposal.first, &proposal.second, &mut rng);
        let counting = Instant::now();
        tuner.count(&proposal, score);
        let step = proposing + counting.elapsed();
        (total, slowest) = (total + step, slowest.max(step));
    }
    format!("{:.2} s, at most {:.1} ms at once", total.as_secs_f64(), slowest.as_secs_f64() * 1e3)
}
