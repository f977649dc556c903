//! Log files, such as the one of all UCI traffic.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};

use super::folder::draft::unwritable;
use crate::chess::uci::{Direction, Traffic, TrafficHook};

/// A log that cannot be written is no reason to lose a game, so it ends with a warning.
pub struct LogFile {
    path: PathBuf,
    file: File,
    has_failed: AtomicBool,
    warn: fn(&str),
}

impl LogFile {
    pub fn open(path: &Path, warn: fn(&str)) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path);
        let file = file.with_context(|| format!("cannot write the log {}", path.display()))?;
        Ok(Self { path: path.to_owned(), file, has_failed: AtomicBool::new(false), warn })
    }

    /// The text is appended with one write, so threads need no lock to keep their lines apart.
    pub fn append(&self, text: &str) {
        if !self.has_failed.load(Ordering::Relaxed)
            && let Err(error) = (&self.file).write_all(text.as_bytes())
            && !self.has_failed.swap(true, Ordering::Relaxed)
        {
            (self.warn)(&format!("the log ends here: {}", unwritable(&self.path, error)));
        }
    }
}

pub fn traffic_log(log: Arc<LogFile>) -> TrafficHook {
    let began = Instant::now();
    Arc::new(move |traffic: &Traffic| {
        let seconds = traffic.time.saturating_duration_since(began).as_secs_f64();
        let arrow = if traffic.direction == Direction::ToEngine { '>' } else { '<' };
        let mut text = String::new();
        for line in String::from_utf8_lossy(traffic.lines).lines() {
            let _ = writeln!(text, "{seconds:.6} table {} {} {arrow} {line}", traffic.table + 1, traffic.engine);
        }
        log.append(&text);
    })
}
