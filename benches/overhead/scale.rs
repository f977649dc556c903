//! Measures the manager with many tables, large books and long runs, and its share of the CPU time.

use std::{env, fs};

use anyhow::Result;
use highlander::internal::{ScoreSheet, usable_cores};
use serde_json::Value;

use crate::engine::{self, Behaviour};
use crate::workspace::{ResourceUsage, Workspace, quantile};

fn highlander(workspace: &Workspace, behaviour: Behaviour, arguments: &str) -> Result<ResourceUsage> {
    let engine = env::current_exe()?;
    let arguments = arguments.replace("ENGINE", &shlex::try_quote(engine.to_str().unwrap_or_default())?);
    workspace.measure(
        workspace.command(&workspace.highlander, &arguments)?.env(engine::BEHAVIOUR_VARIABLE, format!("{behaviour:?}")),
    )
}

pub fn tune(workspace: &Workspace) -> Result<()> {
    workspace.clear()?;
    let usage = highlander(
        workspace,
        Behaviour::OneWrite,
        "tune builtin --nodes 1000 --games 600 --freeze off --seed 1 --out run",
    )?;
    let cpu_seconds = usage.own_cpu_seconds + usage.children_cpu_seconds;
    println!("\nA tune of the bundled engine at 1,000 nodes, {:.1} s", usage.seconds);
    println!("The engines' share of the CPU time: {:.1}%", 100.0 * usage.children_cpu_seconds / cpu_seconds);
    println!("The cores were busy: {:.1}%", 100.0 * cpu_seconds / usage.seconds / usable_cores() as f64);
    Ok(())
}

pub fn tables(workspace: &Workspace) -> Result<()> {
    workspace.clear()?;
    let arguments = "match ENGINE ENGINE --tc 1+0.01 --concurrency 256 --games 1024 --out run";
    let usage = highlander(workspace, Behaviour::Sleeping, arguments)?;
    let summary: Value = serde_json::from_slice(&fs::read(workspace.path("run/summary.json"))?)?;
    let mut added = Vec::new();
    for line in fs::read_to_string(workspace.path("run/moves.jsonl"))?.lines() {
        let plies = serde_json::from_str::<ScoreSheet>(line)?.plies;
        added.extend(plies.iter().map(|ply| (ply.elapsed.as_micros() as f64 - ply.nodes as f64) / 1000.0));
    }
    println!("\n256 tables at 1+0.01: {} games, {} moves, {:.1} s", summary["games"], added.len(), usage.seconds);
    println!("Losses on time: {}", summary["endings"]["time-forfeit"].as_u64().unwrap_or(0));
    println!(
        "Added to a move: median {:.2} ms, 99th percentile {:.2} ms",
        quantile(&added, 0.5),
        quantile(&added, 0.99)
    );
    println!("Peak memory: {:.0} MB", usage.peak_megabytes);
    Ok(())
}

pub fn books(workspace: &Workspace) -> Result<()> {
    const GAME: &str = "[Event \"?\"]\n[Site \"?\"]\n[Round \"1\"]\n[White \"?\"]\n[Black \"?\"]\n[Result \"*\"]\n\n\
        1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O *\n\n";
    println!("\nA whole run of two games, from the command to its end");
    for (name, unit, megabytes) in [("large.epd", highlander::internal::BUNDLED, 16), ("large.pgn", GAME, 8)] {
        let mut seconds = Vec::new();
        for _ in 0..5 {
            workspace.clear()?;
            fs::write(workspace.path(name), unit.repeat((megabytes * 1_000_000_usize).div_ceil(unit.len())))?;
            let arguments = format!("match ENGINE ENGINE --nodes 1 --games 2 --preflight off --book {name} --out run");
            seconds.push(highlander(workspace, Behaviour::OneWrite, &arguments)?.seconds);
        }
        println!("{name}, {megabytes} MB: {:.2} s", quantile(&seconds, 0.5));
    }
    Ok(())
}

pub fn games(workspace: &Workspace) -> Result<()> {
    println!(
        "\nLong runs of four-ply games\n| Games | Seconds | Peak memory | Resuming for two more games |\n|---:|---:|---:|---:|"
    );
    for games in [30_000, 300_000] {
        workspace.clear()?;
        let arguments = format!("match ENGINE ENGINE --nodes 1 --max-moves 2 --games {games} --out run");
        let run = highlander(workspace, Behaviour::OneWrite, &arguments)?;
        let resumed = highlander(workspace, Behaviour::OneWrite, &format!("resume run --games {}", games + 2))?;
        let memory = run.peak_megabytes.max(resumed.peak_megabytes);
        println!("| {games} | {:.1} | {memory:.0} MB | {:.2} s |", run.seconds, resumed.seconds);
    }
    Ok(())
}
