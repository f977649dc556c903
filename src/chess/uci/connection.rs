//! One exchange with an engine: write the commands, then read until the answering line or the deadline.

use std::io;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::lines::Lines;
use crate::platform::Child;

/// How often a silent engine is checked on. Its pipes do not show its death while a child of its own holds them.
const CHECK_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The process ended, or closed a pipe.
    Gone,
    /// The deadline passed.
    Silent,
    /// We no longer want the answer.
    Interrupted,
}

/// Lets another thread end a wait.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn set(&self, raised: bool) {
        self.0.store(raised, Ordering::Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToEngine,
    FromEngine,
}

/// Whole lines that passed through a pipe.
pub struct Traffic<'a> {
    pub engine: &'a str,
    pub table: usize,
    pub direction: Direction,
    pub time: Instant,
    pub lines: &'a [u8],
}

/// Sees all traffic, outside the time that is charged to the engine.
pub type Tap = Arc<dyn Fn(&Traffic) + Send + Sync>;

/// What ties a connection to its surroundings.
#[derive(Clone, Default)]
pub struct Wiring {
    pub interrupt: Interrupt,
    pub tap: Option<Tap>,
    pub table: usize,
}

pub struct Connection {
    pub child: Child,
    pub lines: Lines,
    /// Commands that the next exchange sends.
    pub outgoing: Vec<u8>,
    /// The reads that the last reply took.
    pub pieces: usize,
    written: usize,
    name: String,
    wiring: Wiring,
}

impl Connection {
    pub fn open(command: Command, name: &str, wiring: Wiring) -> io::Result<Self> {
        let child = Child::spawn(command)?;
        let name = name.to_owned();
        Ok(Self { child, lines: Lines::new(), outgoing: Vec::new(), pieces: 0, written: 0, name, wiring })
    }

    /// Writes what the pipe takes without waiting, so that the engine can get to work.
    pub fn push(&mut self) -> Result<(), Failure> {
        if self.written < self.outgoing.len() {
            self.written += self.child.write(&self.outgoing[self.written..]).map_err(|_| Failure::Gone)?;
        }
        Ok(())
    }

    /// Sends the outgoing commands and gives `take` the lines up to the one that starts with `keyword`: in one block
    /// after the clock has stopped, unless they overflow the buffer. Returns the time from the write to the last read.
    pub fn exchange(
        &mut self,
        keyword: &[u8],
        patience: Duration,
        mut take: impl FnMut(&[u8]),
    ) -> Result<Duration, Failure> {
        self.announce();
        self.pieces = 0;
        let start = Instant::now();
        let mut next_check = start + CHECK_EVERY;
        self.push()?;
        // The write often hands our core to the engine, so a quick reply is there already and needs no `poll`.
        // The end of the output shows again below, after the lines that came before it.
        let has_news = !self.lines.is_full() && self.receive().is_ok_and(|received| received > 0);
        let mut now = if has_news { Instant::now() } else { start };
        while !self.lines.scan_to(keyword) {
            if self.wiring.interrupt.is_raised() {
                return Err(Failure::Interrupted);
            }
            if self.lines.is_full() {
                self.hand_over(now, &mut take);
            }
            let left = patience.checked_sub(now - start).ok_or(Failure::Silent)?;
            let has_ended = now >= next_check && {
                next_check = now + CHECK_EVERY;
                self.child.exit().is_some()
            };
            let received = self.pump(if has_ended { Duration::ZERO } else { left.min(CHECK_EVERY) })?;
            now = Instant::now();
            // What the engine wrote before it died still counts, but not a flood from a child that survives it.
            if has_ended && (received == 0 || self.lines.is_full()) {
                return Err(Failure::Gone);
            }
        }
        self.hand_over(now, &mut take);
        self.outgoing.drain(..self.written);
        self.written = 0;
        Ok(now - start)
    }

    /// Reads while it writes: an engine that answers each of thousands of commands would otherwise block us both.
    fn pump(&mut self, timeout: Duration) -> Result<usize, Failure> {
        let ready = self.child.wait(self.written < self.outgoing.len(), timeout).map_err(|_| Failure::Gone)?;
        let received = if ready.to_read { self.receive()? } else { 0 };
        if ready.to_write {
            self.push()?;
        }
        Ok(received)
    }

    fn receive(&mut self) -> Result<usize, Failure> {
        let received = self.child.read(self.lines.free_space()).map_err(|_| Failure::Gone)?;
        self.lines.commit(received);
        self.pieces += usize::from(received > 0);
        Ok(received)
    }

    /// Drops whole lines that nobody asked for, such as a second `bestmove`.
    pub fn discard_unasked(&mut self) {
        self.lines.scan_all();
        self.hand_over(Instant::now(), &mut |_| {});
    }

    fn hand_over(&mut self, time: Instant, take: &mut impl FnMut(&[u8])) {
        let lines = self.lines.scanned();
        if !lines.is_empty() {
            self.report(Direction::FromEngine, time, lines);
            take(lines);
        }
        self.lines.drop_scanned();
    }

    /// Shows the outgoing commands to the tap.
    pub fn announce(&self) {
        if self.wiring.tap.is_some() {
            self.report(Direction::ToEngine, Instant::now(), &self.outgoing);
        }
    }

    /// Forgets the commands of an exchange that failed.
    pub fn abandon(&mut self) {
        self.outgoing.clear();
        self.written = 0;
    }

    fn report(&self, direction: Direction, time: Instant, lines: &[u8]) {
        if let Some(tap) = &self.wiring.tap {
            tap(&Traffic { engine: &self.name, table: self.wiring.table, direction, time, lines });
        }
    }
}
