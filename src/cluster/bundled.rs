//! The bundled engine as a yardstick: how fast this machine is, and whether two builds play alike.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use crate::chess::uci::{Engine, Wiring};
use crate::plan::EngineSpec;

const SEARCHES: usize = 3;
const SEARCH: &[u8] = b"go movetime 150";
const PATIENCE: Duration = Duration::from_secs(60);

/// The nodes per second of one core while `cores` are busy.
pub fn speed(cores: usize) -> Result<f64> {
    let speeds: Result<Vec<f64>> = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(speed_of_one)).collect();
        threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a thread panicked"))?).collect()
    });
    let total: f64 = speeds.context("cannot measure this machine's speed; state it with --speed")?.iter().sum();
    Ok(total / cores as f64)
}

/// The best of a few searches, since a disturbance only ever slows one down.
fn speed_of_one() -> Result<f64> {
    let mut engine = Engine::spawn(EngineSpec::default().command()?, "builtin", Wiring::default())?;
    let is_silent = "the bundled engine does not answer";
    engine.identify(PATIENCE).ok().context(is_silent)?;
    let mut best = 1.0_f64;
    for _ in 0..SEARCHES {
        engine.begin_game([]);
        let reply =
            engine.await_ready(PATIENCE).and_then(|()| engine.search(b"position startpos", SEARCH, PATIENCE, None));
        let reply = reply.ok().context(is_silent)?;
        best = best.max(reply.info.map_or(0, |info| info.nodes) as f64 / reply.elapsed.as_secs_f64());
    }
    engine.dismiss();
    Ok(best)
}

/// The release and the node count of a fixed search. Unlike a file's hash, it is the same for every compiler and CPU.
pub fn signature() -> Result<String> {
    let mut bench = EngineSpec::default().command()?;
    let output = bench.args(["bench", "4"]).output().context("cannot start the bundled engine")?;
    let output = String::from_utf8_lossy(&output.stdout);
    let (nodes, _) = output.split_once(" nodes").context("the bundled engine gave no node count")?;
    Ok(format!("{} with bench {nodes}", env!("CARGO_PKG_VERSION")))
}
