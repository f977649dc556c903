//! Runs a build or a bench, with all that it prints in one log.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow};

use crate::chess::uci::Interrupt;
use crate::platform::{Exit, ProcessGroup, Stopwatch};
use crate::run::folder::draft::unwritable;

const MAX_LOG_BYTES: u64 = 64 << 20;
const TAIL_BYTES: u64 = 64 << 10;
const LINES_SHOWN: usize = 20;
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct LoggedRun {
    /// Unless the process ended with status 0, this is the end of a sentence about it.
    pub failure: Option<String>,
    /// The end of the output, in which stdout and stderr stand in the order in which they were written.
    pub tail: String,
    pub elapsed: Duration,
    log: PathBuf,
}

/// The process has no input. `on_progress` sees its latest line a few times a second.
pub fn run_logged(
    mut command: Command,
    log: &Path,
    timeout: Duration,
    interrupt: &Interrupt,
    on_progress: impl Fn(&str),
) -> Result<LoggedRun> {
    let file = File::create(log).map_err(|error| unwritable(log, error))?;
    command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file.try_clone()?);
    let (stopwatch, program) = (Stopwatch::start(), command.get_program().to_owned());
    let process = ProcessGroup::spawn(&mut command).with_context(|| format!("cannot start {}", program.display()))?;
    let failure = loop {
        if let Some(exit) = process.exit_by(Instant::now() + POLL_INTERVAL) {
            break (exit != Exit::Status(0)).then(|| exit.to_string());
        } else if interrupt.is_raised() {
            break Some("was interrupted".to_owned());
        } else if stopwatch.elapsed() > timeout {
            break Some(format!("did not end within {} s", timeout.as_secs()));
        } else if file.metadata()?.len() > MAX_LOG_BYTES {
            break Some(format!("printed over {} MiB", MAX_LOG_BYTES >> 20));
        }
        on_progress(read_tail(log)?.lines().last().unwrap_or_default());
    };
    Ok(LoggedRun { failure, elapsed: stopwatch.elapsed(), tail: read_tail(log)?, log: log.to_owned() })
}

impl LoggedRun {
    /// Returns an error that goes on to show the last lines, and where the rest is.
    pub fn error(&self, message: &str) -> Error {
        let lines: Vec<_> = self.tail.lines().filter(|line| !line.trim().is_empty()).collect();
        let shown = lines[lines.len().saturating_sub(LINES_SHOWN)..].iter();
        let shown: String = shown.map(|line| format!("\n  {:.300}", line.replace(char::is_control, " "))).collect();
        anyhow!("{message}{shown}\nThe whole output is in {}", self.log.display())
    }
}

fn read_tail(log: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(console::strip_ansi_codes(&String::from_utf8_lossy(&bytes)).into_owned())
}
