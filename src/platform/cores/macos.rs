//! Cores as `sysctl` shows them. No thread can be pinned.

use std::io::{self, ErrorKind};
use std::process::Command;
use std::sync::LazyLock;
use std::thread;

/// A list of CPUs is read as on Linux, so that its refusal names the real cause.
pub const MAX_CPUS: usize = 1024;

pub fn usable_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// The levels of performance are numbered from the fastest. Some chips have a middle one, which is fast enough.
pub fn fast_cores() -> usize {
    static COUNT: LazyLock<Option<usize>> = LazyLock::new(|| {
        let levels: usize = sysctl("hw.nperflevels")?.parse().ok()?;
        let of_level = |level: usize, key| sysctl(&format!("hw.perflevel{level}.{key}"));
        let fast =
            (0..levels).filter(|&level| level == 0 || of_level(level, "name").is_some_and(|it| it != "Efficiency"));
        fast.map(|level| of_level(level, "logicalcpu")?.parse::<usize>().ok()).sum()
    });
    COUNT.filter(|&count| count > 0).unwrap_or_else(usable_cores)
}

pub fn cpu_model() -> Option<String> {
    static MODEL: LazyLock<Option<String>> = LazyLock::new(|| sysctl("machdep.cpu.brand_string"));
    MODEL.clone()
}

#[allow(unsafe_code, reason = "neither std nor rustix gives the load")]
pub fn load_and_cpus() -> Option<(f64, usize)> {
    let mut last_minute = 0.0;
    // SAFETY: there is room for the one number that is asked for.
    (unsafe { libc::getloadavg(&mut last_minute, 1) } == 1).then(|| (last_minute, usable_cores()))
}

fn sysctl(name: &str) -> Option<String> {
    let output = Command::new("/usr/sbin/sysctl").args(["-n", name]).env("LC_ALL", "C").output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

pub fn allowed_cores() -> Option<Vec<Vec<usize>>> {
    None
}

pub fn confine_tables(cpus: &[usize]) -> io::Result<()> {
    pin(cpus)
}

pub fn pin(_cpus: &[usize]) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub fn pin_temporarily(_cpus: &[usize]) -> Option<()> {
    None
}

pub fn schedule_as_batch() -> Option<()> {
    None
}

pub fn yield_to_other_programs() {
    // Where this is refused, the priority only stays as it was.
    let _ = rustix::process::nice(10);
}
