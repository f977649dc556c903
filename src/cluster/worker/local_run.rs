//! Adapts a run's manifest to this machine's programs, files, cores and speed.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use tokio::task::spawn_blocking;

use super::WorkerConfig;
use super::built_engines::try_built_engine;
use super::client::CoordinatorClient;
use super::programs::ProgramResolver;
use crate::cluster::benchmark;
use crate::cluster::manifest::{Manifest, ProgramId, tablebase_names};
use crate::cluster::protocol::sanitize;
use crate::plan::{ChessSetup, Input, InputRole, MAX_TABLES, Program};
use crate::platform::usable_cores;
use crate::trial::{InputWatch, Layout};

/// Speeds within this ratio count as equal, since the measurement is no finer.
const SPEED_TOLERANCE: f64 = 1.1;
const MAX_CLOCK_FACTOR: f64 = 10.0;

pub struct LocalRun {
    /// The manifest's setup has been given this machine's paths and clocks.
    pub manifest: Manifest,
    pub watch: Arc<InputWatch>,
    pub layout: Layout,
    /// This is `None` until the run has been tried out.
    clock_factor: Option<f64>,
    _downloads: Option<TempDir>,
}

impl LocalRun {
    /// This takes little of the machine, so another run may be playing meanwhile.
    pub async fn new(mut manifest: Manifest, config: &WorkerConfig, coordinator: &CoordinatorClient) -> Result<Self> {
        let engines = manifest.setup.engines.len();
        ensure!(engines > 0 && engines == manifest.requirements.len(), "the coordinator does not name its engines");
        let layout = layout(&manifest.setup, config)?;
        find_tablebases(&mut manifest, &config.syzygy)?;
        let mut programs = ProgramResolver::new(config, coordinator).await?;
        for engine in 0..engines {
            let context = format!("engine `{}`", manifest.setup.engines[engine].name);
            let program = programs.resolve(&manifest, engine).await.context(context)?;
            let requirements = &manifest.requirements[engine];
            let dir = match &program {
                Program::Path(path) if requirements.runs_in_program_dir => path.parent().unwrap_or(path).to_owned(),
                _ => PathBuf::from("."),
            };
            let spec = &mut manifest.setup.engines[engine];
            (spec.program, spec.dir) = (program, dir);
        }
        let (inputs, hashes) = required_inputs(&manifest).into_iter().unzip();
        let watch = Arc::new(spawn_blocking(move || InputWatch::new(inputs, true)).await?);
        check_hashes(&manifest.setup, &watch, hashes)?;
        Ok(Self { manifest, watch, layout, clock_factor: None, _downloads: programs.downloads })
    }

    /// Runs the benches and measures this machine's speed, unless that has been done. Nothing else may be playing.
    pub async fn try_out(&mut self, config: &WorkerConfig) -> Result<()> {
        let Self { manifest, layout, clock_factor: None, .. } = self else { return Ok(()) };
        for spec in manifest.setup.engines.clone() {
            let (context, timeout) = (format!("engine `{}`", spec.name), manifest.setup.startup_timeout.0);
            spawn_blocking(move || try_built_engine(&spec, timeout)).await?.context(context)?;
        }
        let cores = layout.tables.saturating_mul(layout.threads).min(config.cores).min(usable_cores());
        let clock_factor = match (manifest.speed, config.speed) {
            (None, _) => 1.0,
            (Some(reference), Some(own)) => clock_factor(reference, own),
            (Some(reference), None) => clock_factor(reference, spawn_blocking(move || benchmark::speed(cores)).await??),
        };
        manifest.setup.engines.iter_mut().for_each(|it| it.odds = Some(it.odds.unwrap_or(1.0) * clock_factor));
        self.clock_factor = Some(clock_factor);
        Ok(())
    }

    pub fn clock_factor(&self) -> f64 {
        self.clock_factor.unwrap_or(1.0)
    }
}

impl fmt::Display for LocalRun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let setup = &self.manifest.setup;
        let names: Vec<_> = setup.engines.iter().map(|engine| engine.name.as_str()).collect();
        let title = match setup.patches.len() {
            0 => names.join(" vs "),
            _ => format!("patches of {}", setup.base().name),
        };
        let (engines, limit) = (sanitize(&title), setup.limits.first().copied().unwrap_or_default());
        write!(f, "{engines} at {limit}, {} at once", self.layout.tables)?;
        if self.clock_factor() == 1.0 { Ok(()) } else { write!(f, ", with clocks times {}", self.clock_factor()) }
    }
}

fn layout(setup: &ChessSetup, config: &WorkerConfig) -> Result<Layout> {
    let (threads, cores) = (setup.threads_per_game(), config.cores);
    let tables = config.concurrency.unwrap_or(cores / threads).min(MAX_TABLES);
    ensure!(tables > 0, "a game needs {threads} threads, and the worker has {cores} cores");
    Ok(Layout { tables, threads, affinity: config.affinity })
}

/// A missing table would let a game go on here that is adjudicated elsewhere.
fn find_tablebases(manifest: &mut Manifest, folders: &[PathBuf]) -> Result<()> {
    let Some(rule) = &mut manifest.setup.adjudication.tablebase else { return Ok(()) };
    if let Some(missing) = manifest.tablebases.difference(&tablebase_names(folders)?).next() {
        bail!("the run adjudicates by Syzygy tables, of which the worker lacks {missing}.rtbw; give it --syzygy DIR");
    }
    rule.folders = folders.to_vec();
    Ok(())
}

/// Lists the engines' programs and files at this machine's paths, each with the hash that it must have.
fn required_inputs(manifest: &Manifest) -> Vec<(Input, String)> {
    let mut inputs = Vec::new();
    for (index, (spec, required)) in manifest.setup.engines.iter().zip(&manifest.requirements).enumerate() {
        let mut add = |name: &String, role, path, sha256: &String| {
            inputs.push((Input { name: name.clone(), role, path: Some(path) }, sha256.clone()));
        };
        if let (Program::Path(path), ProgramId::File { sha256, .. }) = (&spec.program, &required.program) {
            add(&spec.name, InputRole::Engine(index), path.clone(), sha256);
        }
        for (name, sha256) in &required.files {
            add(name, InputRole::EngineFile(index), spec.dir.join(name), sha256);
        }
    }
    inputs
}

/// Many engines silently play on when their net is missing, which would falsify the results.
fn check_hashes(setup: &ChessSetup, watch: &InputWatch, hashes: Vec<String>) -> Result<()> {
    for (input, sha256) in watch.inputs().iter().zip(hashes) {
        if let (InputRole::Engine(engine) | InputRole::EngineFile(engine), Some(path)) = (input.role, &input.path) {
            ensure!(
                watch.sha256(path) == Some(&sha256),
                "engine `{}`: it reads {}, which is missing or different on the worker; copy it there",
                setup.engines[engine].name,
                path.display()
            );
        }
    }
    Ok(())
}

/// A machine of half the speed gets twice the time.
fn clock_factor(reference: f64, own: f64) -> f64 {
    let factor = (reference / own).clamp(1.0 / MAX_CLOCK_FACTOR, MAX_CLOCK_FACTOR);
    if factor.max(1.0 / factor) > SPEED_TOLERANCE { (factor * 100.0).round() / 100.0 } else { 1.0 }
}
