//! Compares Highlander's moves per second with those of the bare loop and of other managers.

use std::env;
use std::path::Path;

use anyhow::Result;
use highlander::internal::find_program;

use crate::engine::Behaviour;
use crate::managers::{Manager, MatchSpec};
use crate::workspace::{Workspace, quantile};

pub fn instant(workspace: &Workspace, others: &[Manager], behaviour: Behaviour, rounds: usize) -> Result<()> {
    println!(
        "\nAn instant engine, {}",
        if behaviour == Behaviour::ByLine { "a write for each line" } else { "one write a move" }
    );
    let spec = MatchSpec { engine: env::current_exe()?, behaviour, games: 2000, nodes: 1000, max_moves: 60 };
    compare(&[&[Manager::Highlander, Manager::BareLoop], others].concat(), &spec, workspace, rounds)
}

pub fn stockfish(workspace: &Workspace, others: &[Manager], rounds: usize) -> Result<()> {
    println!("\nStockfish at 200 nodes");
    let spec = MatchSpec {
        engine: find_program("stockfish", Path::new("."))?,
        behaviour: Behaviour::OneWrite,
        games: 300,
        nodes: 200,
        max_moves: 60,
    };
    compare(&[&[Manager::Highlander], others].concat(), &spec, workspace, rounds)
}

/// Each ratio is taken within one round, so that a machine whose speed drifts affects both of its sides.
fn compare(managers: &[Manager], spec: &MatchSpec, workspace: &Workspace, rounds: usize) -> Result<()> {
    let mut speeds = vec![Vec::new(); managers.len()];
    for _ in 0..rounds {
        for (manager, speeds) in managers.iter().zip(&mut speeds) {
            let (moves, seconds) = manager.play(spec, workspace)?;
            speeds.push(moves as f64 / seconds);
        }
    }
    println!("| Manager | Moves a second | Highlander's speed over its: median (least to most) |\n|---|---:|---:|");
    for (manager, own) in managers.iter().zip(&speeds) {
        let ratios: Vec<f64> = speeds[0].iter().zip(own).map(|(ours, theirs)| ours / theirs).collect();
        let [least, median, most] = [0.0, 0.5, 1.0].map(|share| quantile(&ratios, share));
        println!("| {} | {:.0} | {median:.2} ({least:.2} to {most:.2}) |", manager.name(), quantile(own, 0.5));
    }
    Ok(())
}
