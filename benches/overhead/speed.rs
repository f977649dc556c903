//! Compares Highlander's speed with that of the bare loop and of other managers.

use std::path::Path;
use std::{env, thread};

use anyhow::Result;
use highlander::internal::find_program;
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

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

/// Every build tunes this build's engine, so that only the managers differ. `classic` changes few values at a time.
pub fn many_parameters(workspace: &Workspace, others: &[Manager], rounds: usize) -> Result<()> {
    const GAMES: u32 = 400;
    let (mut names, mut builds) = (vec![Manager::Highlander.name()], vec![Workspace::new(&workspace.highlander)?]);
    for manager in others {
        if let Manager::Baseline(program) = manager {
            names.push(manager.name());
            builds.push(Workspace::new(program)?);
        }
    }
    let engine = shlex::try_quote(workspace.highlander.to_str().unwrap_or_default())?;
    for method in ["highlander", "classic"] {
        println!("\nA tune of 108 parameters at 500 nodes, by `{method}`");
        compare_speeds(&names, "Games a CPU second", rounds, |round| {
            let arguments = format!(
                "tune --engine cmd={engine} args=engine --param Eval* --method {method} --nodes 500 --games {GAMES} \
                 --verify 0 --book {BOOK} --preflight off --concurrency 1 --seed {round} --out run"
            );
            let seconds = cpu_seconds_side_by_side(&builds, &arguments)?;
            Ok(seconds.into_iter().map(|seconds| f64::from(GAMES) / seconds).collect())
        })?;
    }
    Ok(())
}

/// The builds share one CPU at the same time, so that its drift cannot hide a difference of a few percent.
fn cpu_seconds_side_by_side(builds: &[Workspace], arguments: &str) -> Result<Vec<f64>> {
    let mut one_cpu = CpuSet::new();
    one_cpu.set(sched_getcpu());
    let measure = |build: &Workspace| {
        sched_setaffinity(None, &one_cpu)?;
        build.clear()?;
        let usage = build.measure(&mut build.command(&build.highlander, arguments)?)?;
        Ok(usage.own_cpu_seconds + usage.children_cpu_seconds)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = builds.iter().map(|build| scope.spawn(|| measure(build))).collect();
        threads.into_iter().map(|thread| thread.join().expect("measuring does not panic")).collect()
    })
}

fn compare(managers: &[Manager], spec: &MatchSpec, workspace: &Workspace, rounds: usize) -> Result<()> {
    let names: Vec<_> = managers.iter().map(Manager::name).collect();
    let speed = |manager: &Manager| manager.play(spec, workspace).map(|(moves, seconds)| moves as f64 / seconds);
    compare_speeds(&names, "Moves a second", rounds, |_| managers.iter().map(speed).collect())
}

/// Each ratio is taken within one round, so that a machine whose speed drifts affects both of its sides.
pub fn compare_speeds(
    names: &[&str],
    unit: &str,
    rounds: usize,
    speeds_in_round: impl Fn(usize) -> Result<Vec<f64>>,
) -> Result<()> {
    let rounds = (1..=rounds).map(speeds_in_round).collect::<Result<Vec<_>>>()?;
    println!("| Manager | {unit} | Highlander's speed over its: median (least to most) |\n|---|---:|---:|");
    for (index, name) in names.iter().enumerate() {
        let (own, ratios): (Vec<_>, Vec<_>) =
            rounds.iter().map(|speeds| (speeds[index], speeds[0] / speeds[index])).unzip();
        let [least, median, most] = [0.0, 0.5, 1.0].map(|share| quantile(&ratios, share));
        println!("| {name} | {:.0} | {median:.3} ({least:.3} to {most:.3}) |", quantile(&own, 0.5));
    }
    Ok(())
}
