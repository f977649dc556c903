//! Measures the share of the CPU time and the memory of `data`, and the speed of `train` beside any `--baseline`.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use highlander::internal::usable_cores;
use serde_json::Value;

use crate::managers::{Manager, baseline};
use crate::workspace::{Workspace, quantile};

/// The second limit is so short that a run has as many games as one of hours at the first.
const DATA_JOBS: [(u32, u32); 2] = [(5000, 3000), (10, 100_000)];
const TRAINING_DATA: &str = "data builtin --nodes 20 --positions 500000 --seed 1 --out positions.txt";
/// These flags ask for the only net that the first release can train.
const FIRST_NET: &str = "--hidden 64 --mirror half";

pub fn data(workspace: &Workspace) -> Result<()> {
    println!("\n`data` with the bundled engine, as packed text");
    println!(
        "| Nodes | Positions | Seconds | The engines' share of the CPU time | The cores were busy | Peak memory |"
    );
    println!("|---:|---:|---:|---:|---:|---:|");
    for (nodes, positions) in DATA_JOBS.into_iter().flat_map(|(nodes, few)| [(nodes, few), (nodes, 10 * few)]) {
        workspace.clear()?;
        let job = format!("data builtin --nodes {nodes} --positions {positions} --seed 1 --out positions.txt.zst");
        let usage = workspace.measure(&mut workspace.command(&workspace.highlander, &job)?)?;
        let cpu_seconds = usage.own_cpu_seconds + usage.children_cpu_seconds;
        let share = 100.0 * usage.children_cpu_seconds / cpu_seconds;
        let (busy, memory) = (100.0 * cpu_seconds / usage.seconds / usable_cores() as f64, usage.peak_megabytes);
        println!("| {nodes} | {positions} | {:.1} | {share:.1}% | {busy:.1}% | {memory:.0} MB |", usage.seconds);
    }
    Ok(())
}

pub fn train(workspace: &Workspace, others: &[Manager], rounds: usize) -> Result<()> {
    workspace.clear()?;
    workspace.measure(&mut workspace.command(&workspace.highlander, TRAINING_DATA)?)?;
    let fit = |program: &Path, flags: &str| -> Result<[f64; 3]> {
        let mut command = workspace.command(program, &format!("train positions.txt --json --out net {flags}"))?;
        workspace.measure(command.stdout(File::create(workspace.path("summary"))?))?;
        fs::remove_file(workspace.path("net"))?;
        let summary: Value = serde_json::from_slice(&fs::read(workspace.path("summary"))?)?;
        let figure = |key: &str| summary[key].as_f64().with_context(|| format!("`train` printed no {key}"));
        Ok([figure("positions_per_second")?, figure("read_per_second")?, figure("held_out_error")?])
    };
    let (mut own, mut other) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        own.push(fit(&workspace.highlander, FIRST_NET)?);
        other.extend(baseline(others).map(|baseline| fit(baseline, "")).transpose()?);
    }
    println!("\n`train` on 500,000 positions, with 64 hidden units");
    for (index, name) in ["Positions fitted a second", "Positions read a second", "Held-out error"].iter().enumerate() {
        print!("{name}: {}", quantile(&Vec::from_iter(own.iter().map(|it| it[index])), 0.5));
        let ratios: Vec<_> = own.iter().zip(&other).map(|(own, other)| own[index] / other[index]).collect();
        if !ratios.is_empty() {
            let [median, least, most] = [0.5, 0.0, 1.0].map(|share| quantile(&ratios, share));
            print!(", {median:.2} ({least:.2}–{most:.2}) times the baseline's");
        }
        println!();
    }
    Ok(())
}
