//! The description of a run that a worker receives. It names files by hash, since paths differ between machines.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::benchmark;
use crate::chess::Seconds;
use crate::plan::{ChessSetup, Commit, InputRole, Program};
use crate::platform::system_name;
use crate::trial::InputWatch;
use crate::tuner::Parameter;

const MIN_LEASE: Duration = Duration::from_secs(6);
const MAX_LEASE: Duration = Duration::from_secs(120);

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// The setup without the book and the coordinator's paths. The worker fills in its own paths.
    pub setup: ChessSetup,
    pub parameters: Vec<Parameter>,
    /// The requirements of each engine, in the order of `setup.engines`.
    #[serde(rename = "needs")]
    pub requirements: Vec<Requirements>,
    /// The names of the Syzygy tables by which games are adjudicated.
    pub tablebases: BTreeSet<String>,
    pub platform: String,
    /// The nodes per second that the time limits are meant for. Without it they are not scaled.
    pub speed: Option<f64>,
    /// A batch is played elsewhere once its worker has been silent for this long.
    pub lease: Seconds,
}

/// What a worker must have in order to run one engine.
#[derive(Serialize, Deserialize)]
pub struct Requirements {
    pub program: ProgramId,
    #[serde(rename = "runs_at_home")]
    pub runs_in_program_dir: bool,
    /// The files that the engine's arguments and options name, such as a net or a script, with their hashes.
    pub files: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProgramId {
    Bundled { signature: String },
    File { sha256: String, bytes: u64 },
}

impl Manifest {
    pub fn new(setup: &ChessSetup, parameters: &[Parameter], watch: &InputWatch, speed: Option<f64>) -> Result<Self> {
        let requirements = requirements(setup, watch)?;
        // A lease is about as long as a game, so that a large cluster sends few renewals.
        let game_lengths = setup.all_limits().filter_map(|limit| Some(2 * limit.time_for_game(None)?));
        let lease = game_lengths.max().unwrap_or_default().clamp(MIN_LEASE, MAX_LEASE);
        let (mut setup, mut tablebases) = (ChessSetup { book: None, ..setup.clone() }, BTreeSet::new());
        for engine in &mut setup.engines {
            (engine.program, engine.dir) = (Program::Builtin, PathBuf::new());
            // A worker needs only the bench of a commit.
            engine.commit = engine.commit.take().map(|commit| Commit { bench: commit.bench, ..Commit::default() });
        }
        // The reason for a failed build names this machine's paths.
        setup.patches.iter_mut().for_each(|patch| patch.failure = None);
        if let Some(rule) = &mut setup.adjudication.tablebase {
            tablebases = tablebase_names(&std::mem::take(&mut rule.folders))?;
            // A worker with larger tables must not end games sooner than the others.
            let largest = tablebases.iter().map(|name| name.matches(char::is_uppercase).count()).max();
            rule.most_pieces = largest.into_iter().chain(rule.most_pieces).min();
        }
        let parameters = parameters.iter().map(|it| Parameter { gains: None, ..it.clone() }).collect();
        Ok(Self { setup, parameters, requirements, tablebases, platform: system_name(), speed, lease: Seconds(lease) })
    }
}

fn requirements(setup: &ChessSetup, watch: &InputWatch) -> Result<Vec<Requirements>> {
    let mut all = Vec::new();
    let signature = setup.engines.iter().any(|it| it.program == Program::Builtin).then(benchmark::signature);
    let signature = signature.transpose()?.unwrap_or_default();
    let new = |program, runs_in_program_dir| Requirements { program, runs_in_program_dir, files: Vec::new() };
    let hash =
        |path: &Path| watch.sha256(path).map(String::from).with_context(|| format!("cannot read {}", path.display()));
    for input in watch.inputs() {
        match (input.role, &input.path) {
            (InputRole::Engine(_), None) => all.push(new(ProgramId::Bundled { signature: signature.clone() }, false)),
            (InputRole::Engine(engine), Some(path)) => {
                let program = ProgramId::File { sha256: hash(path)?, bytes: fs::metadata(path)?.len() };
                all.push(new(program, path.parent() == Some(&setup.engines[engine].dir)));
            }
            (InputRole::EngineFile(engine), Some(path)) => all[engine].files.push((input.name.clone(), hash(path)?)),
            _ => {}
        }
    }
    Ok(all)
}

pub fn tablebase_names(folders: &[PathBuf]) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for folder in folders {
        let files =
            fs::read_dir(folder).with_context(|| format!("cannot read Syzygy tables in {}", folder.display()))?;
        names.extend(files.flatten().filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".rtbw")?.into())));
    }
    Ok(names)
}
