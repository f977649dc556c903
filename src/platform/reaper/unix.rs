//! A small process that is told of each process group through a pipe, and acts when that pipe closes. A descendant
//! that has left its group, as a daemon does, is recognised by an environment variable that it inherited.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod processes;

use std::collections::HashSet;
use std::ffi::{CStr, OsStr, OsString};
use std::io::{self, BufRead, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{self, ChildStdin, Command, Stdio};
use std::sync::{OnceLock, RwLock};
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::platform::own_program;

/// The hidden subcommand that calls [`serve`].
const SUBCOMMAND: &str = "keeper";

/// The reaper's process name differs from ours, so that it survives `killall -9 highlander`.
const PROCESS_NAME: &CStr = c"engine-keeper";

static PIPE: RwLock<Option<ChildStdin>> = RwLock::new(None);
static MARKER_VARIABLE: OnceLock<String> = OnceLock::new();

/// Dropping this handle makes the reaper kill whatever is left, and waits for that.
pub struct Reaper(process::Child);

pub fn start() -> io::Result<Reaper> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let mark = MARKER_VARIABLE.get_or_init(|| format!("HIGHLANDER_CHILD_OF_{}_{}", process::id(), now.as_micros()));
    let mut reaper = Command::new(own_program()?)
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

pub fn mark(command: &mut Command) {
    if let Some(mark) = MARKER_VARIABLE.get() {
        command.env(mark, "1");
    }
}

pub fn watch(group: Pid) {
    notify(group.as_raw_pid());
}

pub fn forget(group: Pid) {
    notify(-group.as_raw_pid());
}

/// One short write is atomic, so threads need no lock. A dead reaper is no reason to stop playing.
fn notify(change: i32) {
    if let Ok(Some(pipe)) = PIPE.read().as_deref() {
        let _ = (&*pipe).write_all(format!("{change}\n").as_bytes());
    }
}

/// Does the reaper's work, if this process was started as one. Returns whether it was.
pub fn serve_if_asked(words: &[OsString]) -> bool {
    match words {
        [_, command, mark] if command == SUBCOMMAND => mark.to_str().map(serve).is_some(),
        _ => false,
    }
}

fn serve(mark: &str) {
    processes::set_own_name(PROCESS_NAME);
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
        let marked = processes::processes_with(&format!("{mark}=1"));
        if marked.into_iter().filter(|&pid| kill_process(pid, Signal::KILL).is_ok()).count() == 0 {
            break;
        }
    }
}
