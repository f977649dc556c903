//! Adapts a run's manifest to this machine's programs, files, cores and speed.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use tokio::task::spawn_blocking;

use super::WorkerConfig;
use super::client::CoordinatorClient;
use super::programs::ProgramResolver;
use crate::cluster::benchmark;
use crate::cluster::manifest::{Manifest, tablebase_names};
use crate::cluster::protocol::sanitize;
use crate::plan::{ChessSetup, MAX_TABLES, Program};
use crate::platform::usable_cores;
use crate::run::hash_file;
use crate::trial::Layout;

/// Speeds within this ratio count as equal, since the measurement is no finer.
const SPEED_TOLERANCE: f64 = 1.1;
const MAX_CLOCK_FACTOR: f64 = 10.0;

pub struct LocalRun {
    /// The manifest's setup has been given this machine's paths and clocks.
    pub manifest: Manifest,
    pub layout: Layout,
    pub clock_factor: f64,
    _downloads: Option<TempDir>,
}

impl LocalRun {
    pub async fn new(mut manifest: Manifest, config: &WorkerConfig, coordinator: &CoordinatorClient) -> Result<Self> {
        let engines = manifest.setup.engines.len();
        ensure!(engines > 0 && engines == manifest.requirements.len(), "the coordinator does not name its engines");
        let layout = layout(&manifest.setup, config)?;
        find_tablebases(&mut manifest, &config.syzygy)?;
        let mut programs = ProgramResolver::new(config, coordinator).await?;
        for engine in 0..engines {
            let context = format!("engine `{}`", manifest.setup.engines[engine].name);
            let program = programs.resolve(&manifest, engine).await.context(context.clone())?;
            let requirements = &manifest.requirements[engine];
            let dir = match &program {
                Program::Path(path) if requirements.runs_in_program_dir => path.parent().unwrap_or(path).to_owned(),
                _ => PathBuf::from("."),
            };
            let (files, folder) = (requirements.files.clone(), dir.clone());
            spawn_blocking(move || check_files(&folder, &files)).await?.context(context)?;
            let spec = &mut manifest.setup.engines[engine];
            (spec.program, spec.dir) = (program, dir);
        }
        let cores = layout.tables.saturating_mul(layout.threads).min(usable_cores());
        let clock_factor = match (manifest.speed, config.speed) {
            (None, _) => 1.0,
            (Some(reference), Some(own)) => clock_factor(reference, own),
            (Some(reference), None) => clock_factor(reference, spawn_blocking(move || benchmark::speed(cores)).await??),
        };
        manifest.setup.engines.iter_mut().for_each(|it| it.odds = Some(it.odds.unwrap_or(1.0) * clock_factor));
        Ok(Self { manifest, layout, clock_factor, _downloads: programs.downloads })
    }
}

impl fmt::Display for LocalRun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let setup = &self.manifest.setup;
        let names: Vec<_> = setup.engines.iter().map(|engine| engine.name.as_str()).collect();
        let (engines, limit) = (sanitize(&names.join(" vs ")), setup.limits.first().copied().unwrap_or_default());
        write!(f, "{engines} at {limit}, {} at once", self.layout.tables)?;
        if self.clock_factor == 1.0 { Ok(()) } else { write!(f, ", with clocks times {}", self.clock_factor) }
    }
}

fn layout(setup: &ChessSetup, config: &WorkerConfig) -> Result<Layout> {
    let (threads, cores) = (setup.threads_per_game(), usable_cores());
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

/// Many engines silently play on when their net is missing, which would falsify the results.
fn check_files(folder: &Path, files: &[(String, String)]) -> Result<()> {
    for (name, sha256) in files {
        let path = folder.join(name);
        let is_same = path.is_file() && hash_file(&path).is_ok_and(|found| found == *sha256);
        ensure!(is_same, "it reads {}, which is missing or different on the worker; copy it there", path.display());
    }
    Ok(())
}

/// A machine of half the speed gets twice the time.
fn clock_factor(reference: f64, own: f64) -> f64 {
    let factor = (reference / own).clamp(1.0 / MAX_CLOCK_FACTOR, MAX_CLOCK_FACTOR);
    if factor.max(1.0 / factor) > SPEED_TOLERANCE { (factor * 100.0).round() / 100.0 } else { 1.0 }
}
