//! Tracks the live workers and their tables by their heartbeats. This module does no I/O.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::cluster::protocol::Heartbeat;
use crate::plan::MAX_TABLES;

const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);
/// Whatever workers claim, this bounds the window, and with it the coordinator's memory.
const MAX_TOTAL_TABLES: usize = 250_000;

#[derive(Default)]
pub struct WorkerRegistry {
    /// Maps a worker's name and instance to its number of tables and the time of its last heartbeat.
    workers: HashMap<(String, u64), (usize, Instant)>,
    tables: usize,
}

impl WorkerRegistry {
    /// Returns the worker's number of tables if this is its first heartbeat.
    pub fn record_heartbeat(&mut self, name: &str, heartbeat: Heartbeat, now: Instant) -> Option<usize> {
        let tables = heartbeat.tables.clamp(1, MAX_TABLES);
        let before = self.workers.insert((name.to_owned(), heartbeat.instance), (tables, now));
        self.tables = self.tables + tables - before.map_or(0, |(tables, _)| tables);
        before.is_none().then_some(tables)
    }

    pub fn remove(&mut self, name: &str, instance: u64) {
        self.tables -= self.workers.remove(&(name.to_owned(), instance)).map_or(0, |(tables, _)| tables);
    }

    /// Returns the names of the workers that were removed.
    pub fn remove_timed_out(&mut self, now: Instant) -> Vec<String> {
        let timed_out: Vec<_> =
            self.workers.extract_if(|_, (_, last_seen)| now - *last_seen > HEARTBEAT_TIMEOUT).collect();
        self.tables -= timed_out.iter().map(|(_, (tables, _))| tables).sum::<usize>();
        timed_out.into_iter().map(|((name, _), _)| name).collect()
    }

    /// No heartbeat can arrive while the coordinator is disconnected, so that time must not count against a worker.
    pub fn reset_timeouts(&mut self, now: Instant) {
        self.workers.values_mut().for_each(|(_, last_seen)| *last_seen = now);
    }

    pub fn tables(&self) -> usize {
        self.tables.min(MAX_TOTAL_TABLES)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.workers.keys().map(|(name, _)| name)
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
        assert_eq!(registry.remove_timed_out(start + 2 * HEARTBEAT_TIMEOUT), ["a"]);
        assert_eq!(registry.tables(), 4);
        registry.remove("a", 1);
        assert_eq!(registry.tables(), 0);
    }
}
