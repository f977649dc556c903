//! Tries a `git:` engine before it plays. It was built for the coordinator's CPU, and may die or miscount on this one.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use crate::build::{BENCH_TIMEOUT, BenchRun, run_bench};
use crate::chess::uci::{Engine, IoContext, UciError};
use crate::plan::EngineSpec;

const FIX: &str = "give the coordinator a --build that suits every worker's CPU";
const SEARCH_TIMEOUT: Duration = Duration::from_secs(5);

pub fn try_built_engine(spec: &EngineSpec, startup_timeout: Duration) -> Result<()> {
    match spec.commit.as_ref().map(|commit| commit.bench) {
        Some(Some(bench)) => compare_bench(spec, bench.nodes),
        Some(None) => search_briefly(spec, startup_timeout),
        None => Ok(()),
    }
}

fn compare_bench(spec: &EngineSpec, expected: u64) -> Result<()> {
    let log = NamedTempFile::new().context("cannot create a temporary file; set TMPDIR")?;
    let BenchRun { result, .. } = run_bench(&spec.program.path()?, &spec.dir, log.path(), BENCH_TIMEOUT)?;
    let nodes = result.or_else(|failure| bail!("its bench {failure} on the worker; {FIX}"))?.nodes;
    ensure!(nodes == expected, "its bench counts {nodes} nodes on the worker and {expected} on the coordinator; {FIX}");
    Ok(())
}

/// Only a death is refused. An engine that is slow, or that does not know `movetime`, may still play its games.
fn search_briefly(spec: &EngineSpec, startup_timeout: Duration) -> Result<()> {
    let mut engine = Engine::spawn(spec.command()?, &spec.name, IoContext::default())?;
    let searched = engine.identify(startup_timeout).and_then(|_| {
        engine.begin_game(&spec.settings);
        engine.await_ready(startup_timeout)?;
        engine.search(b"position startpos", b"go movetime 50", SEARCH_TIMEOUT, None)
    });
    if let Err(failure @ UciError::Closed) = searched {
        bail!("it {} on the worker; {FIX}", engine.explain(failure, "bestmove", SEARCH_TIMEOUT));
    }
    Ok(())
}
