//! Which of a server's runs a worker plays. This module does no I/O, and each worker decides alone.
//!
//! The highest priority comes first. Among equals, a worker adds up the cores that each run announces over time, and
//! leaves a run whose sum is too far ahead. How far is drawn anew for each visit, so workers leave one by one until the
//! runs have as many cores as each other. Where the cores cannot be divided so, some workers keep taking turns.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::visit::Visit;
use crate::cluster::protocol::{Beacon, Demand, RunId};

/// A run that has sent no beacon for this long is not joined.
const SILENCE: Duration = Duration::from_secs(2);
/// A worker ignores a run for this long after a failure, and twice as long after each further one.
const MIN_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(120);
/// A turn lasts this many times as long as a move takes, on average, so that moves waste little of the time.
const MOVES_PER_TURN: u32 = 20;
/// A move that evens the runs out is made only once, so it waits just long enough for earlier moves to show.
const MOVES_TO_EVEN_OUT: u32 = 4;
const SHORTEST_TURN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct KnownRuns(HashMap<RunId, KnownRun>);

struct KnownRun {
    protocol: u32,
    demand: Demand,
    heard: Instant,
    /// The core-seconds that all workers have given it. Only the differences between equals mean anything.
    served: f64,
    /// The length and the end of its latest backoff, if it has failed here.
    backoff: Option<(Duration, Instant)>,
}

impl KnownRun {
    fn is_open(&self, now: Instant) -> bool {
        now - self.heard <= SILENCE && self.backoff.is_none_or(|(_, until)| now >= until)
    }
}

impl KnownRuns {
    pub fn record_beacon(&mut self, Beacon { protocol, run, is_over, .. }: Beacon, demand: Demand, now: Instant) {
        if is_over {
            return self.forget(&run);
        }
        // A new run is owed nothing for the time before it came.
        let equals = self.0.values().filter(|other| other.demand.priority == demand.priority);
        let served = equals.map(|other| other.served).fold(0.0, f64::max);
        let known = self.0.entry(run).or_insert(KnownRun { protocol, demand, heard: now, served, backoff: None });
        known.served += known.demand.cores as f64 * (now - known.heard).min(SILENCE).as_secs_f64();
        (known.demand, known.heard) = (demand, now);
    }

    pub fn record_failure(&mut self, run: &RunId, now: Instant) {
        if let Some(KnownRun { backoff, .. }) = self.0.get_mut(run) {
            let length = backoff.map_or(MIN_BACKOFF, |(length, _)| (2 * length).min(MAX_BACKOFF));
            *backoff = Some((length, now + length));
        }
    }

    pub fn record_success(&mut self, run: &RunId) {
        self.0.get_mut(run).into_iter().for_each(|known| known.backoff = None);
    }

    pub fn forget(&mut self, run: &RunId) {
        self.0.remove(run);
    }

    pub fn forget_silent(&mut self, now: Instant) {
        self.0.retain(|_, known| now - known.heard <= MAX_BACKOFF);
    }

    /// Returns `None` for a run that is not known.
    pub fn protocol(&self, run: &RunId) -> Option<u32> {
        Some(self.0.get(run)?.protocol)
    }

    /// The runs without a worker, which this one has no reason to think it cannot play.
    pub fn waiting(&self, now: Instant) -> impl Iterator<Item = &RunId> {
        let is_waiting =
            move |known: &KnownRun| known.is_open(now) && known.backoff.is_none() && known.demand.cores == 0;
        self.0.iter().filter(move |(_, known)| is_waiting(known)).map(|(run, _)| run)
    }

    /// The run that a worker without one joins.
    pub fn first_choice(&self, now: Instant) -> Option<RunId> {
        self.best(|_, known| known.is_open(now)).map(|(run, _)| run.clone())
    }

    /// The run for which the worker should leave the one that it is visiting.
    pub fn better_choice(&mut self, visit: &Visit, now: Instant) -> Option<RunId> {
        let &KnownRun { demand: own, served, .. } = self.0.get(&visit.run)?;
        let turn = |moves: u32| visit.move_time().map(|time| (moves * time).max(SHORTEST_TURN));
        // Trying a run again ends the games here, and so is done no more often than a turn is taken.
        let may_retry = visit.is_idle(now) || turn(MOVES_PER_TURN).is_some_and(|turn| now - visit.began >= turn);
        let (run, other) = self.best(|run, known| {
            *run != visit.run
                && known.is_open(now)
                && known.demand.wants_workers
                && (known.backoff.is_none() || may_retry)
        })?;
        let (run, lead, other) = (run.clone(), served - other.served, other.demand);
        if other.priority > own.priority || (visit.is_idle(now) && !own.wants_workers) {
            return Some(run);
        } else if other.priority < own.priority {
            return None;
        }
        let largest_lead = |moves| Some(turn(moves)?.as_secs_f64() * (own.cores as f64 + other.cores as f64));
        // A run that could not use its share must not save it up without bound.
        let least_served = served - 2.0 * largest_lead(MOVES_PER_TURN)?;
        self.0.entry(run.clone()).and_modify(|other| other.served = other.served.max(least_served));
        let evens_out = own.cores.saturating_sub(other.cores) > visit.cores;
        (lead > visit.patience * largest_lead(if evens_out { MOVES_TO_EVEN_OUT } else { MOVES_PER_TURN })?)
            .then_some(run)
    }

    /// Each worker's map has another order, so workers that come at once spread over runs that tie.
    fn best(&self, is_eligible: impl Fn(&RunId, &KnownRun) -> bool) -> Option<(&RunId, &KnownRun)> {
        let eligible = self.0.iter().filter(|(run, known)| is_eligible(run, known));
        let rank = |known: &KnownRun| (known.demand.wants_workers, known.demand.priority);
        eligible.max_by(|(_, one), (_, other)| rank(one).cmp(&rank(other)).then(other.served.total_cmp(&one.served)))
    }
}

#[cfg(test)]
mod tests;
