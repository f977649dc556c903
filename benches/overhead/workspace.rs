//! Runs commands in a temporary folder, and measures their time and memory.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use tempfile::TempDir;

pub const BOOK: &str = "book.epd";
/// The unit of the times in /proc.
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Workspace {
    folder: TempDir,
    pub highlander: PathBuf,
}

pub struct ResourceUsage {
    pub seconds: f64,
    pub own_cpu_seconds: f64,
    pub children_cpu_seconds: f64,
    pub peak_megabytes: f64,
}

impl Workspace {
    pub fn new(highlander: &Path) -> Result<Self> {
        Ok(Self { folder: TempDir::new()?, highlander: path::absolute(highlander)? })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Empties the folder, and writes the book into it.
    pub fn clear(&self) -> Result<()> {
        fs::remove_dir_all(self.folder.path())?;
        fs::create_dir(self.folder.path())?;
        Ok(fs::write(self.path(BOOK), highlander::internal::BUNDLED)?)
    }

    pub fn command(&self, program: &Path, arguments: &str) -> Result<Command> {
        let mut command = Command::new(program);
        command.args(shlex::split(arguments).context("a quote is not closed")?).current_dir(self.folder.path());
        command.env("XDG_CACHE_HOME", self.path("cache"));
        // Stdin is a pipe that stays open, since some managers stop at the end of their input.
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(File::create(self.path("stderr"))?);
        Ok(command)
    }

    pub fn measure(&self, command: &mut Command) -> Result<ResourceUsage> {
        let start = Instant::now();
        let mut child = command.spawn()?;
        let (pid, process) = (Pid::from_child(&child), PathBuf::from(format!("/proc/{}", child.id())));
        let status = process.join("status");
        let memory = thread::spawn(move || {
            let samples = std::iter::repeat_with(|| peak_megabytes(&status)).map_while(|peak| peak);
            samples.inspect(|_| thread::sleep(Duration::from_millis(50))).fold(0.0, f64::max)
        });
        // The child is left unreaped for a moment, so that its times can still be read.
        waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)?;
        let (seconds, [own_cpu_seconds, children_cpu_seconds]) =
            (start.elapsed().as_secs_f64(), cpu_seconds(child.id())?);
        ensure!(child.wait()?.success(), "{command:?} failed: {}", fs::read_to_string(self.path("stderr"))?);
        Ok(ResourceUsage {
            seconds,
            own_cpu_seconds,
            children_cpu_seconds,
            peak_megabytes: memory.join().expect("reading a file does not panic"),
        })
    }
}

/// Returns the CPU time of a process, and that of the children that it has waited for.
pub fn cpu_seconds(process: u32) -> Result<[f64; 2]> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let fields = stat.rsplit_once(')').context("/proc has another format")?.1.split_whitespace();
    let ticks: Vec<f64> = fields.skip(11).take(4).map(str::parse).collect::<Result<_, _>>()?;
    Ok([ticks[0] + ticks[1], ticks[2] + ticks[3]].map(|ticks| ticks / TICKS_PER_SECOND))
}

/// Returns `None` once the process has ended.
fn peak_megabytes(status: &Path) -> Option<f64> {
    let status = fs::read_to_string(status).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}
