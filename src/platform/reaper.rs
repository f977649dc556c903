//! The reaper: a small process that kills our children when we cannot, as after SIGKILL.
//!
//! It is told of each process group through a pipe, and acts when that pipe closes. A descendant that has left its
//! group, as a daemon does, is recognised by an environment variable that it inherited.

use std::collections::HashSet;
use std::ffi::{CStr, OsStr};
use std::fs;
use std::io::{self, BufRead, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{self, ChildStdin, Command, Stdio};
use std::sync::{OnceLock, RwLock};
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// The hidden subcommand that calls [`serve`].
pub const SUBCOMMAND: &str = "keeper";

/// The reaper's process name differs from ours, so that it survives `killall -9 highlander`.
const PROCESS_NAME: &CStr = c"engine-keeper";

static PIPE: RwLock<Option<ChildStdin>> = RwLock::new(None);
static MARKER_VARIABLE: OnceLock<String> = OnceLock::new();

/// Dropping this handle makes the reaper kill whatever is left, and waits for that.
pub struct Reaper(process::Child);

pub fn start() -> io::Result<Reaper> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let mark = MARKER_VARIABLE.get_or_init(|| format!("HIGHLANDER_CHILD_OF_{}_{}", process::id(), now.as_micros()));
    let mut reaper = Command::new(super::own_program()?)
        .arg0(OsStr::from_bytes(PROCESS_NAME.to_bytes()))
        .args([SUBCOMMAND, mark])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    if let Ok(mut pipe) = PIPE.write() {
        *pipe = reaper.stdin.take();
    }
    Ok(Reaper(reaper))
}

impl Drop for Reaper {
    fn drop(&mut self) {
        if let Ok(mut pipe) = PIPE.write() {
            *pipe = None;
            let _ = self.0.wait();
        }
    }
}

pub(super) fn mark(command: &mut Command) {
    if let Some(mark) = MARKER_VARIABLE.get() {
        command.env(mark, "1");
    }
}

pub(super) fn watch(group: u32) {
    notify(i64::from(group));
}

pub(super) fn forget(group: u32) {
    notify(-i64::from(group));
}

/// One short write is atomic, so threads need no lock. A dead reaper is no reason to stop playing.
fn notify(change: i64) {
    if let Ok(Some(pipe)) = PIPE.read().as_deref() {
        let _ = (&*pipe).write_all(format!("{change}\n").as_bytes());
    }
}

/// The main function of the reaper process.
pub fn serve(mark: &str) {
    let _ = rustix::thread::set_name(PROCESS_NAME);
    let mut groups = HashSet::new();
    for change in io::stdin().lock().lines().map_while(Result::ok).filter_map(|line| line.parse::<i32>().ok()) {
        match change {
            2.. => groups.insert(change),
            _ => groups.remove(&change.saturating_neg()),
        };
    }
    for group in groups.into_iter().filter_map(Pid::from_raw) {
        let _ = kill_process_group(group, Signal::KILL);
    }
    // A process may fork while we look, so look again, but not for ever.
    for _ in 0..10 {
        if marked_processes(mark).filter(|&pid| kill_process(pid, Signal::KILL).is_ok()).count() == 0 {
            break;
        }
    }
}

fn marked_processes(mark: &str) -> impl Iterator<Item = Pid> {
    let variable = format!("{mark}=1");
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let environment = fs::read(entry.path().join("environ")).ok()?;
        environment.split(|&byte| byte == 0).any(|entry| entry == variable.as_bytes()).then_some(pid)
    })
}
