//! All that a worker must know of a run. It names files by their content, since paths differ between machines.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::bundled;
use crate::chess::{Limit, Seconds};
use crate::plan::{ChessSetup, EngineSpec, Program};
use crate::run::hash_file;
use crate::tuner::Parameter;

const SHORTEST_LEASE: Duration = Duration::from_secs(6);
const LONGEST_LEASE: Duration = Duration::from_secs(120);
const TYPICAL_MOVES: u32 = 60;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// Without the book and the coordinator's folders. The worker fills in its own.
    pub setup: ChessSetup,
    pub parameters: Vec<Parameter>,
    /// One for each engine.
    pub needs: Vec<Needs>,
    /// The names of the Syzygy tables by which games are adjudicated.
    pub tablebases: BTreeSet<String>,
    pub platform: String,
    /// The nodes per second that the time limits are meant for. Without it they are not scaled.
    pub speed: Option<f64>,
    /// A batch is played elsewhere once its worker has been silent for this long.
    pub lease: Seconds,
}

/// What it takes to run one engine.
#[derive(Serialize, Deserialize)]
pub struct Needs {
    pub program: Identity,
    /// Whether it runs in the folder of its program.
    pub runs_at_home: bool,
    /// The files that its arguments and options name, such as a net or a script, with their hashes.
    pub files: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Identity {
    Bundled { signature: String },
    File { sha256: String, bytes: u64 },
}

impl Manifest {
    pub fn of(setup: &ChessSetup, parameters: &[Parameter], speed: Option<f64>) -> Result<Self> {
        let needs = setup.engines.iter().map(Needs::of).collect::<Result<_>>()?;
        let lease = limits(setup).map(game_length).max().unwrap_or_default().clamp(SHORTEST_LEASE, LONGEST_LEASE);
        let (mut setup, mut tablebases) = (ChessSetup { book: None, ..setup.clone() }, BTreeSet::new());
        for engine in &mut setup.engines {
            (engine.program, engine.dir) = (Program::Builtin, PathBuf::new());
        }
        if let Some(rule) = &mut setup.adjudication.tablebase {
            tablebases = tables_in(&std::mem::take(&mut rule.folders))?;
            // A worker with larger tables must not end games sooner than the others.
            let largest = tablebases.iter().map(|name| name.matches(char::is_uppercase).count()).max();
            rule.most_pieces = largest.into_iter().chain(rule.most_pieces).min();
        }
        let parameters = parameters.iter().map(|it| Parameter { gains: None, ..it.clone() }).collect();
        Ok(Self { setup, parameters, needs, tablebases, platform: platform(), speed, lease: Seconds(lease) })
    }
}

impl Needs {
    fn of(engine: &EngineSpec) -> Result<Self> {
        let hash = |path: &Path| hash_file(path).with_context(|| format!("cannot read {}", path.display()));
        let (program, runs_at_home) = match &engine.program {
            Program::Builtin => (Identity::Bundled { signature: bundled::signature()? }, false),
            Program::Path(path) => (
                Identity::File { sha256: hash(path)?, bytes: fs::metadata(path)?.len() },
                path.parent() == Some(&engine.dir),
            ),
        };
        // A log is written and not read, so its content is nobody's concern.
        let inputs = engine.settings.iter().filter(|setting| !setting.name.to_lowercase().contains("log"));
        let words = inputs.filter_map(|setting| setting.value.as_ref()).chain(&engine.args);
        let files = words.filter(|word| engine.dir.join(word).is_file());
        let files = files.map(|word| Ok((word.clone(), hash(&engine.dir.join(word))?))).collect::<Result<_>>()?;
        Ok(Self { program, runs_at_home, files })
    }
}

pub fn platform() -> String {
    format!("{ARCH} {OS}")
}

pub fn tables_in(folders: &[PathBuf]) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for folder in folders {
        let files =
            fs::read_dir(folder).with_context(|| format!("cannot read Syzygy tables in {}", folder.display()))?;
        names.extend(files.flatten().filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".rtbw")?.into())));
    }
    Ok(names)
}

/// Those of every engine in every stage.
pub fn limits(setup: &ChessSetup) -> impl Iterator<Item = Limit> {
    let stages = 0..setup.limits.len().max(1);
    stages.flat_map(move |stage| (0..setup.engines.len()).map(move |player| setup.limit(player, stage)))
}

/// Long games get long leases, which keeps the renewals of a large cluster few.
fn game_length(limit: Limit) -> Duration {
    let by_clock = limit.tc.map(|control| control.base.0 + TYPICAL_MOVES * control.increment.0);
    2 * by_clock.or(limit.movetime.map(|time| TYPICAL_MOVES * time.0)).unwrap_or_default()
}
