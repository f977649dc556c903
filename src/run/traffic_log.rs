//! The file of all UCI traffic.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::chess::uci::{Direction, Traffic, TrafficHook};

/// Each exchange is appended with one write, so tables need no lock to keep their lines apart.
pub fn open_traffic_log(path: &Path) -> Result<TrafficHook> {
    let file = File::options().create(true).append(true).open(path);
    let file = file.with_context(|| format!("cannot write the log {}", path.display()))?;
    let began = Instant::now();
    Ok(Arc::new(move |traffic: &Traffic| {
        let seconds = traffic.time.saturating_duration_since(began).as_secs_f64();
        let arrow = if traffic.direction == Direction::ToEngine { '>' } else { '<' };
        let mut text = String::new();
        for line in String::from_utf8_lossy(traffic.lines).lines() {
            let _ = writeln!(text, "{seconds:.6} table {} {} {arrow} {line}", traffic.table + 1, traffic.engine);
        }
        // A log that cannot be written is no reason to lose a game.
        let _ = (&file).write_all(text.as_bytes());
    }))
}
