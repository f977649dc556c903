//! The cache of builds, which all of a user's commands share.
//!
//! Each build has a folder, named by a hash of all that it is made from. The folder counts as a build only once it has
//! its record, which is written last. All locks are the kernel's, so a kill leaves none behind.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io, mem, thread};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::snapshot::Snapshot;
use crate::chess::uci::Interrupt;
use crate::plan::{Bench, Commit};
use crate::platform::{cache_folder, cpu_model, is_at, lock_shared, open_lock_file, try_lock};
use crate::run::folder::draft::{copy_file, replace_file, unwritable};
use crate::trial::{hash_file, hexadecimal};

const SIZE_VARIABLE: &str = "HIGHLANDER_CACHE_MIB";
const DEFAULT_MIB: u64 = 4096;
const LOCK_POLL: Duration = Duration::from_millis(100);

/// Every command that uses a build shares the lock on this file, whose time says when the last one began.
pub(super) const USE_LOCK: &str = "in-use.lock";
/// Only the holder of this lock writes to the folder.
const WRITE_LOCK: &str = "writing.lock";
pub(super) const WORK_FOLDER: &str = "source";
const RECORD_FILE: &str = "build.json";

pub struct Cache {
    pub(super) folder: PathBuf,
    pub(super) max_bytes: u64,
}

/// The folder of one build, which need not have been made yet.
pub struct CacheEntry {
    pub folder: PathBuf,
    /// The name is unique, so that no commit has a file or a target of that name.
    pub program_name: String,
}

#[derive(Serialize, Deserialize)]
pub struct BuildRecord {
    pub command: String,
    pub sha256: String,
    /// The compilers' versions, and the variables that pass flags to them.
    pub toolchain: Vec<String>,
    pub has_tried_bench: bool,
    pub bench: Option<Bench>,
}

/// A folder that is deleted when it is dropped or, after a kill, when the cache is next trimmed.
pub struct WorkFolder(PathBuf);

impl Cache {
    pub fn open() -> Result<Self> {
        let mib = env::var(SIZE_VARIABLE).map_or(Ok(DEFAULT_MIB), |text| text.trim().parse());
        let mib = mib.ok().with_context(|| format!("{SIZE_VARIABLE} must be a whole number, such as {DEFAULT_MIB}"))?;
        let cache = cache_folder().context("there is no cache folder for the builds; set XDG_CACHE_HOME")?;
        let folder = path::absolute(cache.join("builds"))?;
        // The cache may lie in a working tree, of which it must not become a part.
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(".gitignore"), "*\n"))
            .with_context(|| format!("cannot write in {}; set XDG_CACHE_HOME to another folder", folder.display()))?;
        Ok(Self { folder, max_bytes: mib.saturating_mul(1 << 20) })
    }

    /// Engines are built with `-march=native`, so machines that share a home folder share builds only if their CPUs are
    /// alike.
    pub fn entry(&self, commit: &Commit, uncommitted: &Snapshot) -> Result<CacheEntry> {
        let Commit { tree, recipe, extra_files, .. } = commit;
        let sources = (tree, recipe, extra_files, &uncommitted.paths, &uncommitted.files, cpu_model());
        let key = hexadecimal(Sha256::new().chain_update(serde_json::to_vec(&sources)?));
        Ok(CacheEntry { folder: self.claim(&key[..24])?, program_name: format!("engine-{key:.10}") })
    }

    /// An entry that no earlier build has filled.
    pub fn new_entry(&self) -> Result<CacheEntry> {
        let name = format!("trial-{:016x}", rand::random::<u64>());
        Ok(CacheEntry { folder: self.claim(&name)?, program_name: name })
    }

    pub fn scratch_folder(&self) -> Result<WorkFolder> {
        WorkFolder::inside(&self.claim(&format!("snapshot-{:016x}", rand::random::<u64>()))?)
    }

    /// Makes a folder, and keeps every command from trimming it for as long as this process lives.
    fn claim(&self, name: &str) -> Result<PathBuf> {
        let (folder, lock) = (self.folder.join(name), self.folder.join(name).join(USE_LOCK));
        loop {
            fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, error))?;
            // Until we hold the lock, another command may trim the folder away.
            let file = match open_lock_file(&lock) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                file => file.map_err(|error| unwritable(&lock, error))?,
            };
            lock_shared(&file).with_context(|| cannot_lock(&lock))?;
            if is_at(&file, &lock) {
                file.set_modified(SystemTime::now())?;
                mem::forget(file);
                return Ok(folder);
            }
        }
    }
}

fn cannot_lock(lock: &Path) -> String {
    format!("cannot lock {}; set XDG_CACHE_HOME to a folder on a local disk", lock.display())
}

impl CacheEntry {
    pub fn program(&self) -> PathBuf {
        self.folder.join(&self.program_name).with_extension(env::consts::EXE_EXTENSION)
    }

    /// Whether the build is there, with its program as it was made.
    pub fn is_built(&self) -> bool {
        self.record().is_ok_and(|record| hash_file(&self.program()).is_ok_and(|found| found == record.sha256))
    }

    pub fn record(&self) -> Result<BuildRecord> {
        let path = self.folder.join(RECORD_FILE);
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Waits until no other command writes this build. The lock is held until the file is dropped.
    pub fn lock(&self, interrupt: &Interrupt, on_wait: impl FnOnce()) -> Result<File> {
        let (path, mut on_wait) = (self.folder.join(WRITE_LOCK), Some(on_wait));
        let file = open_lock_file(&path).map_err(|error| unwritable(&path, error))?;
        while !try_lock(&file).with_context(|| cannot_lock(&path))? {
            on_wait.take().into_iter().for_each(|on_wait| on_wait());
            ensure!(!interrupt.is_raised(), "it was interrupted");
            thread::sleep(LOCK_POLL);
        }
        Ok(file)
    }

    /// The path is the same each time, since compilers write it into the program.
    pub fn work_folder(&self) -> Result<WorkFolder> {
        WorkFolder::inside(&self.folder)
    }

    pub fn store(&self, program: &Path, command: String, toolchain: Vec<String>) -> Result<()> {
        copy_file(program, &self.program())?;
        let sha256 = hash_file(&self.program())?;
        self.write_record(&BuildRecord { command, sha256, toolchain, has_tried_bench: false, bench: None })
    }

    pub fn write_record(&self, record: &BuildRecord) -> Result<()> {
        replace_file(&self.folder.join(RECORD_FILE), &serde_json::to_vec_pretty(record)?)
    }
}

impl WorkFolder {
    fn inside(parent: &Path) -> Result<Self> {
        let path = parent.join(WORK_FOLDER);
        let removed = if path.exists() { fs::remove_dir_all(&path) } else { Ok(()) };
        removed.and_then(|()| fs::create_dir(&path)).map_err(|error| unwritable(&path, error))?;
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for WorkFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
