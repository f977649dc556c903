//! Tries a `git:` engine before it plays. It was built for the coordinator's CPU, and may die or miscount on this one.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use crate::build::{BENCH_TIMEOUT, BenchRun, death_in_search, run_bench};
use crate::plan::EngineSpec;
use crate::platform::TEMP_VARIABLE;

const FIX: &str = "give the coordinator a --build that suits every worker's CPU";

pub fn try_built_engine(spec: &EngineSpec, startup_timeout: Duration) -> Result<()> {
    match spec.commit.as_ref().map(|commit| commit.bench) {
        Some(Some(bench)) => compare_bench(spec, bench.nodes),
        Some(None) => death_in_search(spec, "go movetime 50", startup_timeout)?
            .map_or(Ok(()), |death| bail!("it {death} on the worker; {FIX}")),
        None => Ok(()),
    }
}

fn compare_bench(spec: &EngineSpec, expected: u64) -> Result<()> {
    let log = NamedTempFile::new().with_context(|| format!("cannot create a temporary file; set {TEMP_VARIABLE}"))?;
    let BenchRun { result, .. } = run_bench(&spec.program.path()?, &spec.dir, log.path(), BENCH_TIMEOUT)?;
    let nodes = result.or_else(|failure| bail!("its bench {failure} on the worker; {FIX}"))?.nodes;
    ensure!(nodes == expected, "its bench counts {nodes} nodes on the worker and {expected} on the coordinator; {FIX}");
    Ok(())
}
