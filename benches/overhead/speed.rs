//! Moves per second, beside the floor and the other managers.

use std::env;
use std::path::Path;

use anyhow::Result;
use highlander::platform::find_program;

use crate::engine::Manner;
use crate::managers::{Contender, Job, Rivals};
use crate::workspace::{Workspace, quantile};

pub fn instant(workspace: &Workspace, rivals: &Rivals, manner: Manner, rounds: usize) -> Result<()> {
    println!(
        "\nAn instant engine, {}",
        if manner == Manner::ByLine { "a write for each line" } else { "one write a move" }
    );
    let job = Job { engine: env::current_exe()?, manner, games: 2000, nodes: 1000, max_moves: 60 };
    compare(&[&[Contender::Highlander, Contender::Floor], rivals.0.as_slice()].concat(), &job, workspace, rounds)
}

pub fn stockfish(workspace: &Workspace, rivals: &Rivals, rounds: usize) -> Result<()> {
    println!("\nStockfish at 200 nodes");
    let job = Job {
        engine: find_program("stockfish", Path::new("."))?,
        manner: Manner::OneWrite,
        games: 300,
        nodes: 200,
        max_moves: 60,
    };
    compare(&[&[Contender::Highlander], rivals.0.as_slice()].concat(), &job, workspace, rounds)
}

/// Each ratio is taken within one round, so that a machine whose speed drifts affects both of its sides.
fn compare(contenders: &[Contender], job: &Job, workspace: &Workspace, rounds: usize) -> Result<()> {
    let mut speeds = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for (contender, speeds) in contenders.iter().zip(&mut speeds) {
            let (moves, seconds) = contender.play(job, workspace)?;
            speeds.push(moves as f64 / seconds);
        }
    }
    println!("| Manager | Moves a second | Highlander's speed over its: median (least to most) |\n|---|---:|---:|");
    for (contender, own) in contenders.iter().zip(&speeds) {
        let ratios: Vec<f64> = speeds[0].iter().zip(own).map(|(ours, theirs)| ours / theirs).collect();
        let [least, median, most] = [0.0, 0.5, 1.0].map(|share| quantile(&ratios, share));
        println!("| {} | {:.0} | {median:.2} ({least:.2} to {most:.2}) |", contender.name(), quantile(own, 0.5));
    }
    Ok(())
}
