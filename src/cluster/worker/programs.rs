//! Finds or downloads each engine's program. No other module decides which programs a worker may run.

use std::collections::HashMap;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tokio::{task, time};

use super::WorkerConfig;
use super::client::CoordinatorClient;
use super::download::download;
use crate::cluster::benchmark;
use crate::cluster::manifest::{Manifest, ProgramId};
use crate::plan::Program;
use crate::platform::{TEMP_VARIABLE, is_executable, make_executable, system_name};
use crate::trial::hash_file;

const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(1800);

pub struct ProgramResolver<'a> {
    config: &'a WorkerConfig,
    coordinator: &'a CoordinatorClient,
    by_hash: HashMap<String, PathBuf>,
    /// The folder of downloaded programs, which is deleted when it is dropped.
    pub downloads: Option<TempDir>,
}

impl<'a> ProgramResolver<'a> {
    /// Hashes the allowed programs anew for each run, since users replace their engines between runs.
    pub async fn new(config: &'a WorkerConfig, coordinator: &'a CoordinatorClient) -> Result<Self> {
        let allowed = config.allowed.clone();
        let by_hash = task::spawn_blocking(move || {
            let files = allowed.iter().flat_map(|path| programs_at(path));
            files.filter_map(|path| Some((hash_file(&path).ok()?, path))).collect()
        });
        Ok(Self { config, coordinator, by_hash: by_hash.await?, downloads: None })
    }

    pub async fn resolve(&mut self, manifest: &Manifest, engine: usize) -> Result<Program> {
        let spec = &manifest.setup.engines[engine];
        let (sha256, bytes) = match &manifest.requirements[engine].program {
            ProgramId::File { sha256, bytes } => (sha256, *bytes),
            ProgramId::Bundled { signature } => {
                ensure!(spec.args.is_empty(), "the bundled engine takes no arguments");
                let own = task::spawn_blocking(benchmark::signature).await??;
                ensure!(
                    own == *signature,
                    "the coordinator's bundled engine is {signature} and the worker's {own}; \
                     install the same release of Highlander on both"
                );
                return Ok(Program::Builtin);
            }
        };
        if !self.by_hash.contains_key(sha256) {
            ensure!(
                self.config.accepts_binaries,
                "no allowed program has its SHA-256, {sha256}; \
                 copy it to the worker and name it with --allow, or start the worker with --accept-binaries"
            );
            let (theirs, ours) = (&manifest.platform, system_name());
            ensure!(*theirs == ours, "it is built for {theirs}, and the worker runs {ours}");
            let fetched = time::timeout(DOWNLOAD_TIMEOUT, self.download(sha256, bytes, engine)).await;
            self.by_hash.insert(sha256.clone(), fetched.context("fetching it takes too long")??);
        }
        Ok(Program::Path(self.by_hash[sha256].clone()))
    }

    /// The file becomes executable only once its hash is right.
    async fn download(&mut self, sha256: &str, bytes: u64, engine: usize) -> Result<PathBuf> {
        let folder = self.downloads.take().map_or_else(|| TempDir::with_prefix("highlander-"), Ok);
        let folder = folder.with_context(|| format!("cannot create a temporary folder; set {TEMP_VARIABLE}"))?;
        let folder = self.downloads.insert(folder);
        let path = folder.path().join(format!("engine-{}{EXE_SUFFIX}", engine + 1));
        let mut file = tokio::fs::File::create(&path).await?;
        download(self.coordinator, sha256, bytes, &mut file).await?;
        drop(file.into_std().await);
        let written = path.clone();
        let found = task::spawn_blocking(move || hash_file(&written)).await??;
        ensure!(found == sha256, "what was fetched has the SHA-256 {found} in place of {sha256}");
        make_executable(&path)?;
        Ok(path)
    }
}

/// Returns the executable files directly in `path` if it is a folder, or else `path` itself.
fn programs_at(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    entries.flatten().map(|entry| entry.path()).filter(|path| is_executable(path)).collect()
}
