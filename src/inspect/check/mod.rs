//! The `check` command, which tests what a match and a tune need of an engine and reports what would go wrong.

mod clocks;
mod declarations;
mod determinism;
mod finding;
mod handshake;
mod option_effects;
mod positions;
mod search_limits;
mod shutdown;
mod tested_engine;
pub mod text;
mod tune_config;

use std::time::Duration;

use anyhow::Result;
use declarations::OptionReport;
pub use finding::{Finding, Grade};
use serde::Serialize;
use tested_engine::TestedEngine;

use crate::chess::uci::TrafficHook;
use crate::inspect::preflight::EngineEntry;
use crate::inspect::probe::ProcessLog;

pub struct CheckOptions {
    /// The depth of the searches that are compared. By default it is as deep as is quick.
    pub depth: Option<u32>,
    /// The time for trying the options one by one.
    pub time: Duration,
    /// This sees the traffic of every process.
    pub log: Option<TrafficHook>,
}

/// What `check --json` prints.
#[derive(Default, Serialize)]
pub struct CheckReport {
    pub name: Option<String>,
    pub author: Option<String>,
    pub findings: Vec<Finding>,
    /// The depth of the searches that were compared.
    pub depth: Option<u32>,
    pub options: Vec<OptionReport>,
    /// A configuration for `tune --config`, or `None` if there is nothing to tune.
    pub config: Option<String>,
}

impl CheckReport {
    pub fn count(&self, grade: Grade) -> u64 {
        self.findings.iter().filter(|finding| finding.grade == grade).count() as u64
    }

    fn passed(&self, topic: &str) -> bool {
        self.findings.iter().any(|finding| finding.topic == topic && finding.grade <= Grade::Note)
    }
}

/// Fails only if the engine cannot be started or fails its handshake. `on_finding` sees each finding as it is made.
pub fn examine(entry: &EngineEntry, options: &CheckOptions, on_finding: impl Fn(&Finding)) -> Result<CheckReport> {
    let (mut engine, first_findings) = handshake::test(entry, ProcessLog::new(options.log.clone()))?;
    let (name, author) = (engine.identity.name.clone(), engine.identity.author.clone());
    let declared = engine.identity.options.iter().map(OptionReport::of).collect();
    let mut report = CheckReport { name, author, options: declared, ..CheckReport::default() };
    let record = |report: &mut CheckReport, finding: Finding| {
        on_finding(&finding);
        report.findings.push(finding);
    };
    first_findings.into_iter().for_each(|finding| record(&mut report, finding));
    record(&mut report, Finding::of_test("search", Grade::Failure, search_limits::first_search(&mut engine)));
    if report.count(Grade::Failure) > 0 {
        return Ok(report);
    }
    for (topic, test) in TESTS {
        record(&mut report, Finding::of_test(topic, Grade::Warning, test(&mut engine)));
    }
    let found = option_effects::try_options(&mut engine, options, &mut |finding| record(&mut report, finding));
    report.depth = found.depth;
    for (parameter, effect) in &found.effects {
        let option = report.options.iter_mut().find(|option| option.name == parameter.name);
        option.into_iter().for_each(|option| option.effect = Some(*effect));
    }
    report.config = tune_config::render(entry, &engine.spec, &report, &found);
    Ok(report)
}

type Test = fn(&mut TestedEngine) -> Result<finding::Assessment>;

/// Each test with its topic. Scripts know a finding by its topic, so none may be renamed.
const TESTS: [(&str, Test); 12] = [
    ("depth", search_limits::depth),
    ("nodes", search_limits::nodes),
    ("stop", search_limits::stop),
    ("movetime", clocks::movetime),
    ("clock", clocks::short_clocks),
    ("time-trouble", clocks::time_trouble),
    ("short-fen", positions::short_fen),
    ("game-over", positions::game_over),
    ("chess960", positions::chess960),
    ("quit", |engine| shutdown::test(engine, Some("quit"), "on `quit`")),
    ("stop-quit", |engine| shutdown::test(engine, Some("stop\nquit"), "on `quit` straight after `stop`")),
    ("end-of-input", |engine| shutdown::test(engine, None, "when its input is closed")),
];
