//! Cores as `/proc`, `/sys` and the scheduler's calls show them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::thread;

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub const MAX_CPUS: usize = CpuSet::MAX_CPU;

/// The count allows for the affinity mask and for cgroup limits.
pub fn usable_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

pub fn fast_cores() -> usize {
    usable_cores()
}

pub fn cpu_model() -> Option<String> {
    let lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines();
    let line = lines.map_while(Result::ok).find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

pub fn load_and_cpus() -> Option<(f64, usize)> {
    let loads = fs::read_to_string("/proc/loadavg").ok()?;
    let loads: Vec<f64> = loads.split([' ', '/']).map_while(|number| number.parse().ok()).collect();
    // The last minute's average lags, so the threads that run now count too, without the one that asks.
    let load = loads.first()?.max(loads.get(3)? - 1.0);
    let cpus = fs::read_to_string("/proc/cpuinfo").ok()?.lines().filter(|line| line.starts_with("processor")).count();
    Some((load, cpus))
}

/// Returns the logical CPUs of each physical core.
pub fn allowed_cores() -> Option<Vec<Vec<usize>>> {
    let allowed = sched_getaffinity(None).ok()?;
    let mut cores = BTreeMap::<usize, Vec<usize>>::new();
    for cpu in (0..MAX_CPUS).filter(|&cpu| allowed.is_set(cpu)) {
        cores.entry(first_sibling(cpu).unwrap_or(cpu)).or_default().push(cpu);
    }
    Some(cores.into_values().collect())
}

/// The lowest-numbered hyper-thread of the same physical core.
fn first_sibling(cpu: usize) -> Option<usize> {
    let list = fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")).ok()?;
    list.trim().split([',', '-']).next()?.parse().ok()
}

pub fn confine_tables(cpus: &[usize]) -> io::Result<()> {
    pin(cpus)
}

/// Threads and processes inherit the affinity.
pub fn pin(cpus: &[usize]) -> io::Result<()> {
    let mut set = CpuSet::new();
    cpus.iter().for_each(|&cpu| set.set(cpu));
    Ok(sched_setaffinity(None, &set)?)
}

pub fn pin_temporarily(cpus: &[usize]) -> Option<AffinityGuard> {
    let before = sched_getaffinity(None).ok()?;
    pin(cpus).ok().map(|()| AffinityGuard(before))
}

/// Dropping the guard restores the thread's earlier affinity.
pub struct AffinityGuard(CpuSet);

impl Drop for AffinityGuard {
    fn drop(&mut self) {
        // It fails only if all those CPUs have been taken away.
        let _ = sched_setaffinity(None, &self.0);
    }
}

/// Keeps the calling thread under `SCHED_BATCH` until dropped.
pub struct BatchGuard(());

/// Returns `None` if the user has chosen a policy of their own, or the kernel refuses.
pub fn schedule_as_batch() -> Option<BatchGuard> {
    change_policy(libc::SCHED_OTHER, libc::SCHED_BATCH).then(|| BatchGuard(()))
}

impl Drop for BatchGuard {
    fn drop(&mut self) {
        change_policy(libc::SCHED_BATCH, libc::SCHED_OTHER);
    }
}

#[allow(unsafe_code, reason = "neither std nor rustix offers scheduling policies")]
fn change_policy(from: i32, to: i32) -> bool {
    // SAFETY: all zeros are a valid `sched_param`, which outlives the call that reads it.
    unsafe { libc::sched_getscheduler(0) == from && libc::sched_setscheduler(0, to, &std::mem::zeroed()) == 0 }
}

pub fn yield_to_other_programs() {
    // Where this is refused, the priority only stays as it was.
    let _ = rustix::process::nice(10);
}
