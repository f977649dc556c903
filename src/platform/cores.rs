//! Counts the usable cores and their load, and pins tables to them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::thread;

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// The count allows for the affinity mask and for cgroup limits.
pub fn usable_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

pub fn cpu_model() -> Option<String> {
    let lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines();
    let line = lines.map_while(Result::ok).find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

/// Returns the machine's load and its CPUs, if clearly more threads want to run than it has CPUs.
pub fn overload() -> Option<(f64, usize)> {
    let loads = fs::read_to_string("/proc/loadavg").ok()?;
    let loads: Vec<f64> = loads.split([' ', '/']).map_while(|number| number.parse().ok()).collect();
    // The last minute's average lags, so the threads that run now count too, without the one that asks.
    let load = loads.first()?.max(loads.get(3)? - 1.0);
    let cpus = fs::read_to_string("/proc/cpuinfo").ok()?.lines().filter(|line| line.starts_with("processor")).count();
    (cpus > 0 && load >= cpus as f64 + 1.0).then_some((load, cpus))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoreSet(Vec<usize>);

impl CoreSet {
    /// Returns `None` if the list is empty or has a CPU number that no machine has.
    pub fn of(cpus: Vec<usize>) -> Option<Self> {
        (*cpus.iter().max()? < CpuSet::MAX_CPU).then_some(Self(cpus))
    }

    /// Pins the calling thread, and so every process that it starts later.
    pub fn pin(&self) -> io::Result<()> {
        let mut set = CpuSet::new();
        self.0.iter().for_each(|&cpu| set.set(cpu));
        Ok(sched_setaffinity(None, &set)?)
    }

    /// Pins the calling thread until the guard is dropped. Returns `None` if the kernel refuses.
    pub fn pin_temporarily(&self) -> Option<AffinityGuard> {
        let before = sched_getaffinity(None).ok()?;
        self.pin().ok().map(|()| AffinityGuard(before))
    }
}

/// Dropping the guard restores the thread's earlier affinity.
pub struct AffinityGuard(CpuSet);

impl Drop for AffinityGuard {
    fn drop(&mut self) {
        // It fails only if all those CPUs have been taken away.
        let _ = sched_setaffinity(None, &self.0);
    }
}

/// Assigns `threads` logical CPUs to each of `tables` tables, or returns `None` if there are not enough.
pub fn assign_cores(tables: usize, threads: usize) -> Option<Vec<CoreSet>> {
    let allowed = sched_getaffinity(None).ok()?;
    let mut cores = BTreeMap::<usize, Vec<usize>>::new();
    for cpu in (0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)) {
        cores.entry(first_sibling(cpu).unwrap_or(cpu)).or_default().push(cpu);
    }
    distribute(&cores.into_values().collect::<Vec<_>>(), tables, threads)
}

/// The lowest-numbered hyper-thread of the same physical core.
fn first_sibling(cpu: usize) -> Option<usize> {
    let list = fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")).ok()?;
    list.trim().split([',', '-']).next()?.parse().ok()
}

/// Every thread gets a physical core to itself if that is possible. Otherwise an engine with several threads shares
/// cores with itself and not with another game, and one-thread tables double up only as far as they must.
fn distribute(cores: &[Vec<usize>], tables: usize, threads: usize) -> Option<Vec<CoreSet>> {
    let order: Vec<usize> = if threads > 1 && tables.saturating_mul(threads) > cores.len() {
        cores.concat()
    } else {
        let siblings = cores.iter().map(Vec::len).max()?;
        (0..siblings).flat_map(|rank| cores.iter().filter_map(move |core| core.get(rank).copied())).collect()
    };
    let sets: Vec<_> = order.chunks_exact(threads.max(1)).take(tables).map(|cpus| CoreSet(cpus.to_vec())).collect();
    (sets.len() == tables).then_some(sets)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shared(tables: usize, threads: usize) -> Option<Vec<Vec<usize>>> {
        let cores = [vec![0, 1], vec![2, 3], vec![4, 5], vec![6, 7]];
        Some(distribute(&cores, tables, threads)?.into_iter().map(|set| set.0).collect())
    }

    #[test]
    fn hyper_threads_are_used_last() {
        assert_eq!(shared(5, 1).unwrap(), [[0], [2], [4], [6], [1]]);
        assert_eq!(shared(2, 2).unwrap(), [[0, 2], [4, 6]]);
    }

    #[test]
    fn an_engine_shares_a_core_with_itself_before_another_game() {
        assert_eq!(shared(3, 2).unwrap(), [[0, 1], [2, 3], [4, 5]]);
    }

    #[test]
    fn no_cpu_is_given_out_twice() {
        assert_eq!(shared(3, 3), None);
    }
}
