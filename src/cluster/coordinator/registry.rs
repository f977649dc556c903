//! Tracks the live workers and their tables by their heartbeats. This module does no I/O.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::cluster::protocol::Heartbeat;
use crate::plan::MAX_TABLES;

/// A worker that has missed its heartbeats for this long is dead, paused or cut off.
const SILENCE: Duration = Duration::from_secs(3);
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);
/// Whatever workers claim, this bounds the window, and with it the coordinator's memory.
const MAX_TOTAL_TABLES: usize = 250_000;

/// A worker's name and instance.
pub type WorkerId = (String, u64);

#[derive(Default)]
pub struct WorkerRegistry {
    /// Maps a worker to its number of tables and the time of its last heartbeat.
    workers: HashMap<WorkerId, (usize, Instant)>,
    tables: usize,
    last_reset: Option<Instant>,
}

impl WorkerRegistry {
    /// Returns the worker's number of tables if this is its first heartbeat.
    pub fn record_heartbeat(&mut self, name: &str, heartbeat: Heartbeat, now: Instant) -> Option<usize> {
        let tables = heartbeat.tables.clamp(1, MAX_TABLES);
        let before = self.workers.insert((name.to_owned(), heartbeat.instance), (tables, now));
        self.tables = self.tables + tables - before.map_or(0, |(tables, _)| tables);
        before.is_none().then_some(tables)
    }

    pub fn remove(&mut self, worker: &WorkerId) {
        self.tables -= self.workers.remove(worker).map_or(0, |(tables, _)| tables);
    }

    /// Returns the names of the workers that were removed.
    pub fn remove_timed_out(&mut self, now: Instant) -> Vec<String> {
        if self.last_reset.is_some_and(|reset| now - reset <= HEARTBEAT_TIMEOUT) {
            return Vec::new();
        }
        let timed_out: Vec<_> =
            self.workers.extract_if(|_, (_, last_seen)| now - *last_seen > HEARTBEAT_TIMEOUT).collect();
        self.tables -= timed_out.iter().map(|(_, (tables, _))| tables).sum::<usize>();
        timed_out.into_iter().map(|((name, _), _)| name).collect()
    }

    /// No heartbeat can arrive while the coordinator is disconnected, so that time must not count against a worker.
    pub fn reset_timeouts(&mut self, now: Instant) {
        self.last_reset = Some(now);
    }

    pub fn tables(&self) -> usize {
        self.tables.min(MAX_TOTAL_TABLES)
    }

    pub fn is_silent(&self, worker: &WorkerId, now: Instant) -> bool {
        self.workers.get(worker).is_none_or(|&(_, last_seen)| now - last_seen > SILENCE)
    }

    pub fn are_all_silent(&self, now: Instant) -> bool {
        self.workers.keys().all(|worker| self.is_silent(worker, now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_count_follows_joins_timeouts_and_departures() {
        let (mut registry, start) = (WorkerRegistry::default(), Instant::now());
        let heartbeat = |instance, tables| Heartbeat { instance, tables, clock_factor: 1.0 };
        assert_eq!(registry.record_heartbeat("a", heartbeat(1, 4), start), Some(4));
        assert_eq!(registry.record_heartbeat("a", heartbeat(2, usize::MAX), start), Some(MAX_TABLES));
        assert_eq!(registry.record_heartbeat("a", heartbeat(1, 4), start + HEARTBEAT_TIMEOUT), None);
        assert!(!registry.are_all_silent(start + HEARTBEAT_TIMEOUT));
        assert!(registry.are_all_silent(start + 2 * HEARTBEAT_TIMEOUT));
        assert_eq!(registry.remove_timed_out(start + 2 * HEARTBEAT_TIMEOUT), ["a"]);
        assert_eq!(registry.tables(), 4);
        registry.remove(&("a".to_owned(), 1));
        assert_eq!(registry.tables(), 0);
    }
}
