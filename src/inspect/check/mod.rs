//! `check`: a doctor for an engine. It asks what a match and a tune would, and says what would go wrong in them.

mod clocks;
mod config;
mod declarations;
mod effects;
mod finding;
mod handshake;
mod lifecycle;
mod limits;
mod patient;
mod positions;
pub mod text;

use std::time::Duration;

use anyhow::Result;
pub use declarations::OptionReport;
pub use finding::{Finding, Grade};
use patient::Patient;
use serde::Serialize;

use crate::inspect::preflight::EngineEntry;

pub struct Scope {
    /// Of the searches that are compared; by default as deep as is quick.
    pub depth: Option<u32>,
    /// For trying the options one by one.
    pub time: Duration,
}

/// What `check --json` prints.
#[derive(Default, Serialize)]
pub struct Checkup {
    pub name: Option<String>,
    pub author: Option<String>,
    pub findings: Vec<Finding>,
    /// Of the searches that were compared.
    pub depth: Option<u32>,
    pub options: Vec<OptionReport>,
    /// For `tune --config`; `None` if there is nothing to tune.
    pub config: Option<String>,
}

impl Checkup {
    pub fn count(&self, grade: Grade) -> u64 {
        self.findings.iter().filter(|finding| finding.grade == grade).count() as u64
    }

    fn passed(&self, topic: &str) -> bool {
        self.findings.iter().any(|finding| finding.topic == topic && finding.grade <= Grade::Note)
    }
}

/// An engine that cannot be started, or fails its handshake, is an error. `on_finding` sees each finding as it is made.
pub fn examine(entry: &EngineEntry, scope: &Scope, mut on_finding: impl FnMut(&Finding)) -> Result<Checkup> {
    let (mut patient, greeting) = handshake::meet(entry)?;
    let (name, author) = (patient.identity.name.clone(), patient.identity.author.clone());
    let options = patient.identity.options.iter().map(OptionReport::of).collect();
    let mut checkup = Checkup { name, author, options, ..Checkup::default() };
    let mut record = |checkup: &mut Checkup, finding: Finding| {
        on_finding(&finding);
        checkup.findings.push(finding);
    };
    greeting.into_iter().for_each(|finding| record(&mut checkup, finding));
    record(&mut checkup, Finding::or("search", Grade::Failure, limits::first_search(&mut patient)));
    if checkup.count(Grade::Failure) > 0 {
        return Ok(checkup);
    }
    for (topic, test) in TESTS {
        record(&mut checkup, Finding::or(topic, Grade::Warning, test(&mut patient)));
    }
    let trial = effects::try_options(&mut patient, scope, &mut |finding| record(&mut checkup, finding));
    checkup.depth = trial.depth;
    for (parameter, effect) in &trial.effects {
        let option = checkup.options.iter_mut().find(|option| option.name == parameter.name);
        option.into_iter().for_each(|option| option.effect = Some(*effect));
    }
    checkup.config = config::for_tuning(entry, &patient.spec, &checkup, &trial);
    Ok(checkup)
}

type Test = fn(&mut Patient) -> Result<finding::Outcome>;

/// By topic. Scripts know a finding by its topic, so none may be renamed.
const TESTS: [(&str, Test); 12] = [
    ("depth", limits::depth),
    ("nodes", limits::nodes),
    ("stop", limits::stop),
    ("movetime", clocks::movetime),
    ("clock", clocks::short_clocks),
    ("time-trouble", clocks::time_trouble),
    ("short-fen", positions::short_fen),
    ("game-over", positions::game_over),
    ("chess960", positions::chess960),
    ("quit", lifecycle::quit),
    ("stop-quit", lifecycle::stop_and_quit),
    ("end-of-input", lifecycle::end_of_input),
];
