//! Counts the usable cores and their load, and pins tables to them.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(super) mod system;

use std::io;

use anyhow::{Result, ensure};
pub use system::{cpu_model, usable_cores};

/// The cores that games fill unless the user says otherwise. A Mac's efficiency cores are left out: they are several
/// times slower, and no game can be kept off them or on them.
pub fn fast_cores() -> usize {
    system::fast_cores()
}

/// Leaves a busy machine's cores mostly to other programs, from this thread and from those that it starts.
pub fn yield_to_other_programs() {
    system::yield_to_other_programs();
}

/// Until the guard is dropped, the calling thread preempts nobody when it wakes. An engine that writes a line at a time
/// then finishes its reply before we read it; one that replies in a single write is served a little slower. No process
/// may be started meanwhile, as it would inherit the policy. Only Linux has one for this.
pub fn schedule_as_batch() -> Option<impl Sized> {
    system::schedule_as_batch()
}

/// Returns the machine's load and its CPUs, if clearly more threads want to run than it has CPUs.
pub fn overload() -> Option<(f64, usize)> {
    system::load_and_cpus().filter(|&(load, cpus)| cpus > 0 && load >= cpus as f64 + 1.0)
}

/// Fails on a system that cannot pin threads.
pub fn check_affinity() -> Result<()> {
    ensure!(!cfg!(target_os = "macos"), "macOS has no affinity, so games cannot be pinned to cores");
    Ok(())
}

/// Logical CPUs, by their numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoreSet(Vec<usize>);

impl CoreSet {
    /// Returns `None` if the list is empty or has a CPU number that no machine has.
    pub fn of(cpus: Vec<usize>) -> Option<Self> {
        (*cpus.iter().max()? < system::MAX_CPUS).then_some(Self(cpus))
    }

    /// Leaves only these CPUs for [`assign_cores`]. Call it on the main thread.
    pub fn confine_tables(&self) -> io::Result<()> {
        system::confine_tables(&self.0)
    }

    /// Pins the calling thread, and every process that it starts later.
    pub fn pin(&self) -> io::Result<()> {
        system::pin(&self.0)
    }

    /// Pins the calling thread until the guard is dropped. It only helps Linux's scheduler, so there may be no guard.
    pub fn pin_temporarily(&self) -> Option<impl Sized + use<>> {
        system::pin_temporarily(&self.0)
    }
}

/// Assigns `threads` logical CPUs to each of `tables` tables, or returns `None` if there are not enough.
pub fn assign_cores(tables: usize, threads: usize) -> Option<Vec<CoreSet>> {
    distribute(&system::allowed_cores()?, tables, threads)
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
