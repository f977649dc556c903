//! The workers that are present. No I/O.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::cluster::protocol::Presence;
use crate::plan::MOST_TABLES;

const FORGOTTEN_AFTER: Duration = Duration::from_secs(10);
/// Whatever workers claim, this bounds the window, and with it the coordinator's memory.
const MOST_TABLES_IN_ALL: usize = 250_000;

#[derive(Default)]
pub struct Roster {
    /// By name and instance: the tables, and when we last heard of them.
    present: HashMap<(String, u64), (usize, Instant)>,
    tables: usize,
}

impl Roster {
    /// Returns the worker's tables if it is new.
    pub fn note(&mut self, name: &str, presence: Presence, now: Instant) -> Option<usize> {
        let tables = presence.tables.clamp(1, MOST_TABLES);
        let before = self.present.insert((name.to_owned(), presence.instance), (tables, now));
        self.tables = self.tables + tables - before.map_or(0, |(tables, _)| tables);
        before.is_none().then_some(tables)
    }

    pub fn remove(&mut self, name: &str, instance: u64) {
        self.tables -= self.present.remove(&(name.to_owned(), instance)).map_or(0, |(tables, _)| tables);
    }

    /// Returns the names of those that have fallen silent.
    pub fn forget_the_silent(&mut self, now: Instant) -> Vec<String> {
        let silent: Vec<_> = self.present.extract_if(|_, (_, heard)| now - *heard > FORGOTTEN_AFTER).collect();
        self.tables -= silent.iter().map(|(_, (tables, _))| tables).sum::<usize>();
        silent.into_iter().map(|((name, _), _)| name).collect()
    }

    /// Silence means nothing while we cannot listen.
    pub fn excuse_all(&mut self, now: Instant) {
        self.present.values_mut().for_each(|(_, heard)| *heard = now);
    }

    pub fn tables(&self) -> usize {
        self.tables.min(MOST_TABLES_IN_ALL)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.present.keys().map(|(name, _)| name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_follow_the_workers() {
        let (mut roster, start) = (Roster::default(), Instant::now());
        let presence = |instance, tables| Presence { instance, tables, clock_factor: 1.0 };
        assert_eq!(roster.note("a", presence(1, 4), start), Some(4));
        assert_eq!(roster.note("a", presence(2, usize::MAX), start), Some(MOST_TABLES));
        assert_eq!(roster.note("a", presence(1, 4), start + FORGOTTEN_AFTER), None);
        assert_eq!(roster.forget_the_silent(start + 2 * FORGOTTEN_AFTER), ["a"]);
        assert_eq!(roster.tables(), 4);
        roster.remove("a", 1);
        assert_eq!(roster.tables(), 0);
    }
}
