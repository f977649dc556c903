//! Compares Highlander's speed with that of the bare loop and of other managers.

use std::env;
use std::path::Path;

use anyhow::Result;
use highlander::internal::find_program;

use crate::engine::Behaviour;
use crate::managers::{Manager, MatchSpec};
use crate::workspace::{BOOK, Workspace, quantile};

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

/// Both builds tune this build's engine, so that only the managers differ. `classic` changes few values at a time.
pub fn many_parameters(workspace: &Workspace, others: &[Manager], rounds: usize) -> Result<()> {
    const GAMES: u32 = 400;
    let mut builds = vec![(Manager::Highlander.name(), &workspace.highlander)];
    for manager in others {
        if let Manager::Baseline(program) = manager {
            builds.push((manager.name(), program));
        }
    }
    let engine = shlex::try_quote(workspace.highlander.to_str().unwrap_or_default())?;
    for method in ["highlander", "classic"] {
        println!("\nA tune of 108 parameters at 500 nodes, by `{method}`");
        let arguments = format!(
            "tune --engine cmd={engine} args=engine --param Eval* --method {method} --nodes 500 --games {GAMES} \
             --verify 0 --book {BOOK} --preflight off --seed 1 --out run"
        );
        compare_speeds(&builds, "Games", rounds, |build| {
            workspace.clear()?;
            Ok(f64::from(GAMES) / workspace.measure(&mut workspace.command(build, &arguments)?)?.seconds)
        })?;
    }
    Ok(())
}

fn compare(managers: &[Manager], spec: &MatchSpec, workspace: &Workspace, rounds: usize) -> Result<()> {
    let named: Vec<_> = managers.iter().map(|manager| (manager.name(), manager)).collect();
    compare_speeds(&named, "Moves", rounds, |manager| {
        manager.play(spec, workspace).map(|(moves, seconds)| moves as f64 / seconds)
    })
}

/// Each ratio is taken within one round, so that a machine whose speed drifts affects both of its sides.
fn compare_speeds<T>(named: &[(&str, T)], unit: &str, rounds: usize, speed: impl Fn(&T) -> Result<f64>) -> Result<()> {
    let mut speeds = vec![Vec::new(); named.len()];
    for _ in 0..rounds {
        for ((_, contender), speeds) in named.iter().zip(&mut speeds) {
            speeds.push(speed(contender)?);
        }
    }
    println!("| Manager | {unit} a second | Highlander's speed over its: median (least to most) |\n|---|---:|---:|");
    for ((name, _), own) in named.iter().zip(&speeds) {
        let ratios: Vec<f64> = speeds[0].iter().zip(own).map(|(ours, theirs)| ours / theirs).collect();
        let [least, median, most] = [0.0, 0.5, 1.0].map(|share| quantile(&ratios, share));
        println!("| {name} | {:.0} | {median:.2} ({least:.2} to {most:.2}) |", quantile(own, 0.5));
    }
    Ok(())
}
