//! Measures what it costs a table to switch between the many players of a screen.
//!
//! All the players are the bundled engine, so each contender plays the same games.

use std::path::Path;
use std::process::Stdio;
use std::{fs, thread};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::speed::compare_speeds;
use crate::workspace::Workspace;

const ENGINE: &str = env!("CARGO_BIN_EXE_highlander-engine");
const REPOSITORY: &str = "git init -q -b main; git config user.name Bench; git config user.email bench@example.com
    git add Makefile; git commit -qm Base
    for it in a b c d e f g h; do git checkout -qb $it main; touch $it; git add $it; git commit -qm $it; done";
const CONDITIONS: &str = "--nodes 5000 --resign 3:600 --draw 40:8:10 --bench off --concurrency 1 --json";
const GAMES: u32 = 128;
const TWO_BUILDS: &str = "git:a git:main";

pub fn players(workspace: &Workspace, rounds: usize) -> Result<()> {
    workspace.clear()?;
    fs::write(workspace.path("Makefile"), format!("all:\n\tcp {ENGINE:?} $(EXE)\n"))?;
    workspace.measure(workspace.command(Path::new("sh"), "-ec")?.arg(REPOSITORY))?;
    for (name, engines) in [
        ("16 builds", "git:a git:b git:c git:d git:e git:f git:g git:h git:main"),
        ("64 players of 17 options", "git:main --patch Use*=true"),
    ] {
        println!("\n{name} against 2 builds, at 5,000 nodes");
        speed(workspace, engines, 2, 0)?;
        // Each contender has one table. They play at the same time, so that the machine's drift affects both.
        compare_speeds(&[name, "2 builds"], "Games a minute", rounds, |round| {
            thread::scope(|scope| {
                let threads = [engines, TWO_BUILDS].map(|it| scope.spawn(move || speed(workspace, it, GAMES, round)));
                threads.into_iter().map(|thread| thread.join().expect("measuring does not panic")).collect()
            })
        })?;
    }
    Ok(())
}

/// Returns the games a minute of a test that ends at its cap.
fn speed(workspace: &Workspace, engines: &str, games: u32, seed: usize) -> Result<f64> {
    let arguments = format!("sprt {engines} {CONDITIONS} --games {games} --seed {seed}");
    let output = workspace.command(&workspace.highlander, &arguments)?.stdout(Stdio::piped()).output()?;
    let summary: Value = serde_json::from_slice(&output.stdout).with_context(|| format!("`{arguments}` failed"))?;
    let [games, seconds] = ["games", "seconds"].map(|key| summary[key].as_f64().unwrap_or(f64::NAN));
    Ok(60.0 * games / seconds)
}
