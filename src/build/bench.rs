//! Runs `ENGINE bench`, whose count of nodes shows that a program searches as its author's did.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::bench_text::{counted_nodes, reported_speed};
use super::cache::{BuildRecord, CacheEntry};
use super::logged::{LoggedRun, run_logged};
use super::{OnStep, Step};
use crate::chess::uci::Interrupt;
use crate::plan::Bench;

pub const BENCH_TIMEOUT: Duration = Duration::from_secs(600);
/// Where no count is expected, the engine may not know `bench` at all, and never end.
const TRIAL_TIMEOUT: Duration = Duration::from_secs(60);
const LOG_FILE: &str = "bench.log";

/// A bench that has been run. Without a result, the error is the end of a sentence about it.
pub struct BenchRun {
    pub result: Result<Bench, String>,
    pub output: LoggedRun,
}

/// `dir` is the engine's working directory.
pub fn run_bench(program: &Path, dir: &Path, log: &Path, timeout: Duration) -> Result<BenchRun> {
    let mut command = Command::new(program);
    command.arg("bench").current_dir(if dir.is_dir() { dir } else { Path::new(".") });
    let output = run_logged(command, log, timeout, &Interrupt::default(), |_| {})?;
    let result = match (&output.failure, counted_nodes(&output.tail)) {
        (Some(failure), _) => Err(failure.clone()),
        (None, None) => Err("printed no count of nodes".to_owned()),
        (None, Some(nodes)) => {
            let nps = reported_speed(&output.tail).unwrap_or((nodes as f64 / output.elapsed.as_secs_f64()) as u64);
            Ok(Bench { nodes, nps })
        }
    };
    Ok(BenchRun { result, output })
}

/// The count that a build's bench must have.
#[derive(Clone, Copy)]
pub struct ExpectedBench {
    pub nodes: u64,
    /// Who says so, as the subject of a sentence.
    pub source: &'static str,
    /// What the user can do about another count.
    pub fix: &'static str,
}

impl CacheEntry {
    /// Returns the build's bench. It is run once, and again only if it is not as expected, since the engine may have
    /// lacked a file then.
    pub fn bench(
        &self,
        name: &str,
        dir: &Path,
        expected: Option<ExpectedBench>,
        on_step: OnStep,
    ) -> Result<Option<Bench>> {
        let _lock = self.lock(&Interrupt::default(), || on_step(name, Step::Waiting))?;
        let record = self.record()?;
        if expected.map_or(record.has_tried_bench, |it| record.bench.is_some_and(|bench| bench.nodes == it.nodes)) {
            return Ok(record.bench);
        }
        on_step(name, Step::Bench);
        let timeout = if expected.is_some() { BENCH_TIMEOUT } else { TRIAL_TIMEOUT };
        let BenchRun { result, output } = run_bench(&self.program(), dir, &self.folder.join(LOG_FILE), timeout)?;
        self.write_record(&BuildRecord { has_tried_bench: true, bench: result.clone().ok(), ..record })?;
        let Some(ExpectedBench { nodes, source, fix }) = expected else { return Ok(result.ok()) };
        let complaint = |what: String| format!("the bench of `{name}` {what}, but {source} says {nodes}; {fix}");
        let bench = result.map_err(|failure| output.error(&complaint(failure)))?;
        ensure!(bench.nodes == nodes, complaint(format!("counts {} nodes", bench.nodes)));
        Ok(Some(bench))
    }
}
