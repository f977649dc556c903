//! Runs the bundled engine to measure this machine's speed, and to tell whether two builds play alike.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use crate::chess::uci::{Engine, IoContext};
use crate::plan::EngineSpec;

const SEARCHES: usize = 3;
const GO_COMMAND: &[u8] = b"go movetime 150";
const TIMEOUT: Duration = Duration::from_secs(60);

/// Measures the nodes per second of one core while `cores` cores are busy.
pub fn speed(cores: usize) -> Result<f64> {
    let speeds: Result<Vec<f64>> = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(single_core_speed)).collect();
        threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a thread panicked"))?).collect()
    });
    let total: f64 = speeds.context("cannot measure this machine's speed; state it with --speed")?.iter().sum();
    Ok(total / cores as f64)
}

/// Takes the fastest of a few searches, since other load can only slow a search down.
fn single_core_speed() -> Result<f64> {
    let mut engine = Engine::spawn(EngineSpec::default().command()?, "builtin", IoContext::default())?;
    let no_answer = "the bundled engine does not answer";
    engine.identify(TIMEOUT).ok().context(no_answer)?;
    let mut best = 1.0_f64;
    for _ in 0..SEARCHES {
        engine.begin_game([]);
        let reply =
            engine.await_ready(TIMEOUT).and_then(|()| engine.search(b"position startpos", GO_COMMAND, TIMEOUT, None));
        let reply = reply.ok().context(no_answer)?;
        best = best.max(reply.info.map_or(0, |info| info.nodes) as f64 / reply.elapsed.as_secs_f64());
    }
    engine.send_quit();
    Ok(best)
}

/// Returns the release and a fixed search's node count, which unlike a file hash depend on no compiler or CPU.
pub fn signature() -> Result<String> {
    let mut bench = EngineSpec::default().command()?;
    let output = bench.args(["bench", "4"]).output().context("cannot start the bundled engine")?;
    let output = String::from_utf8_lossy(&output.stdout);
    let (nodes, _) = output.split_once(" nodes").context("the bundled engine gave no node count")?;
    Ok(format!("{} with bench {nodes}", env!("CARGO_PKG_VERSION")))
}
