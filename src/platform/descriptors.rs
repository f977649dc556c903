//! The limit on open files.

use anyhow::{Context, Result, bail};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// A table needs three pipes for each of two engines, and their other ends while an engine is being started.
const PER_TABLE: u64 = 11;
/// The standard streams, the run's files, the reaper and the async runtime need at most this many.
const FIXED: u64 = 32;

/// Raises the soft limit to what `tables` tables and `files` further files need.
pub fn reserve_descriptors(tables: usize, files: usize) -> Result<()> {
    let needed = FIXED + PER_TABLE * tables as u64 + files as u64;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_none_or(|current| current >= needed) {
        return Ok(());
    }
    if let Some(maximum) = maximum.filter(|&maximum| maximum < needed) {
        bail!(
            "{tables} games at once need {needed} file descriptors, but the hard limit is {maximum}; \
             raise it (ulimit -n {needed}) or lower the concurrency"
        );
    }
    setrlimit(Resource::Nofile, Rlimit { current: Some(needed), maximum })
        .with_context(|| format!("cannot raise the limit on open files; run `ulimit -n {needed}` first"))
}
