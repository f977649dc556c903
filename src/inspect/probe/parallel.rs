//! Probing several engines at the same time.

use std::thread;

use anyhow::{Result, anyhow};

/// Runs `work` on groups of `at_once` items, and returns the results in order. No group begins after an error.
/// `what` names the work, in case it panics.
pub fn in_parallel<T: Sync, U: Send>(
    what: &str,
    items: &[T],
    at_once: usize,
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let outcomes = items.chunks(at_once).flat_map(|group| {
        thread::scope(|scope| {
            let threads: Vec<_> = group.iter().map(|item| scope.spawn(|| work(item))).collect();
            threads.into_iter().map(|thread| thread.join()).collect::<Vec<_>>()
        })
    });
    outcomes.map(|outcome| outcome.map_err(|_| anyhow!("{what} panicked, which is a bug"))?).collect()
}
