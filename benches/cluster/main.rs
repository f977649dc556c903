//! Measures a cluster's overhead on a NATS server on loopback: `cargo bench --bench cluster -- workers|coordinator`.

#[allow(dead_code)]
#[path = "../../tests/product/cluster/server.rs"]
mod server;
mod simulated;
#[allow(dead_code)]
#[path = "../overhead/workspace.rs"]
mod workspace;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use highlander::internal::{find_program, usable_cores};
use serde_json::Value;
use server::Server;
use workspace::{ResourceUsage, Workspace};

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    part: Option<Part>,
    /// The program to measure.
    #[arg(long, global = true, default_value = env!("CARGO_BIN_EXE_highlander"))]
    highlander: PathBuf,
    /// Cargo passes this to every benchmark.
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Part {
    /// The same games of the bundled engine, played locally and by a worker for each core.
    Workers(Comparison),
    /// The pairs per second that one coordinator takes from workers that answer at once.
    Coordinator(Load),
}

#[derive(Parser)]
struct Comparison {
    #[arg(long, default_value_t = 300)]
    games: u64,
    #[arg(long, default_value_t = 1300)]
    nodes: u64,
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

#[derive(Parser)]
struct Load {
    #[arg(long, default_value_t = 30_000)]
    pairs: u64,
    #[arg(long, default_value_t = 50)]
    workers: usize,
    /// The number of tables of each worker.
    #[arg(long, default_value_t = 32)]
    tables: usize,
}

struct Bench {
    workspace: Workspace,
    server: Server,
}

/// A worker process, which is killed when this is dropped.
struct Worker(Child);

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let server = Server::start(&find_program("nats-server", Path::new("/usr/sbin"))?, str::to_owned);
    let bench = Bench { workspace: Workspace::new(&arguments.highlander)?, server };
    match arguments.part {
        Some(Part::Workers(comparison)) => bench.compare(&comparison),
        Some(Part::Coordinator(load)) => bench.load(&load),
        None => bench.compare(&Comparison::parse_from([""])).and_then(|()| bench.load(&Load::parse_from([""]))),
    }
}

impl Bench {
    fn compare(&self, &Comparison { games, nodes, rounds }: &Comparison) -> Result<()> {
        let cores = usable_cores();
        let worker = format!("worker --concurrency 1 --cluster {}", self.server.url("worker"));
        let start = |_| Ok(Worker(self.workspace.command(&self.workspace.highlander, &worker)?.spawn()?));
        let _workers: Vec<Worker> = (0..cores).map(start).collect::<Result<_>>()?;
        let local = format!("--nodes {nodes} --option Hash=1 --games {games}");
        let remote = format!("{local} --cluster {}", self.server.url("coordinator"));
        println!("| Round | Game | Local games/s | Workers' games/s | Ratio |\n|---|---|---|---|---|");
        for round in 1..=rounds {
            let [local, remote] =
                [self.play(&local, games)?, self.play(&remote, games)?].map(|it| games as f64 / it.seconds);
            let millis = 1000.0 * cores as f64 / local;
            println!("| {round} | {millis:.0} ms | {local:.2} | {remote:.2} | {:.1}% |", 100.0 * remote / local);
        }
        Ok(())
    }

    fn load(&self, &Load { pairs, workers, tables }: &Load) -> Result<()> {
        let port = self.server.port;
        std::thread::spawn(move || simulated::serve(port, workers, tables).expect("the simulated workers have failed"));
        let limits = format!("--tc 10+0.1 --scale-clocks off --max-moves {}", simulated::MOVES);
        let cluster = format!("--cluster {} --worker-timeout 30s", self.server.url("coordinator"));
        let usage = self.play(&format!("{limits} --games {} {cluster}", 2 * pairs), 2 * pairs)?;
        let rate = pairs as f64 / usage.seconds;
        println!("| Pairs/s | Coordinator's CPU per pair | Its memory | Cores fed at 10+0.1 |\n|---|---|---|---|");
        println!(
            "| {rate:.0} | {:.0} µs | {:.0} MB | {:.0} |",
            1e6 * usage.own_cpu_seconds / pairs as f64,
            usage.peak_megabytes,
            rate * 2.0 * simulated::GAME.as_secs_f64()
        );
        Ok(())
    }

    /// The time is that of the whole command, with its start, the workers' joining and its end.
    fn play(&self, flags: &str, games: u64) -> Result<ResourceUsage> {
        let Workspace { highlander, .. } = &self.workspace;
        let arguments = format!("match builtin builtin --seed 1 --out run {flags}");
        let usage = self.workspace.measure(&mut self.workspace.command(highlander, &arguments)?)?;
        let summary: Value = serde_json::from_slice(&fs::read(self.workspace.path("run/summary.json"))?)?;
        ensure!(summary["games"] == games, "the run ended early");
        fs::remove_dir_all(self.workspace.path("run")).context("cannot remove the run")?;
        Ok(usage)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
