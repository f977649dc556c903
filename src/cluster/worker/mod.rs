//! A worker: it listens for a run that it can play, serves that to its end, and listens again.

mod equipment;
mod hand;
mod line;
mod packing;
mod programs;
mod shift;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use equipment::Equipment;
use futures_util::StreamExt;
use line::Line;
use shift::Shift;
use tokio::time::{self, Instant};

use super::Access;
use super::link::Link;
use super::protocol::{ALL_BEACONS, Beacon, Manifest, Report, RunId, VERSION, tame};
use crate::chess::uci::Tap;
use crate::platform::StopSignals;

/// A run that went wrong is left alone for this long, and twice as long each further time.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

pub struct Settings {
    pub access: Access,
    pub name: String,
    /// Programs, and folders of them. All are absolute.
    pub allowed: Vec<PathBuf>,
    pub accepts_binaries: bool,
    pub syzygy: Vec<PathBuf>,
    pub concurrency: Option<usize>,
    pub affinity: bool,
    /// In place of this machine's measured speed.
    pub speed: Option<f64>,
    pub idle_exit: Option<Duration>,
    pub tap: Option<Tap>,
}

/// What a worker has to tell its user.
pub enum News {
    Note(String),
    Warning(String),
}

pub enum Departure {
    Idle,
    Interrupted,
}

pub struct Worker<'a> {
    settings: &'a Settings,
    link: Link,
    tell: &'a dyn Fn(News),
    /// For each run that went wrong: the last pause, and when it ends.
    pauses: HashMap<RunId, (Duration, Instant)>,
}

impl<'a> Worker<'a> {
    pub async fn connect(settings: &'a Settings, tell: &'a dyn Fn(News)) -> Result<Self> {
        let name = &settings.name;
        let link = Link::open(&settings.access, name, &format!("_INBOX.worker.{name}")).await?;
        Ok(Self { settings, link, tell, pauses: HashMap::new() })
    }

    /// Only a lack of permission is an error. All other trouble passes, or concerns one run alone.
    pub async fn work(mut self) -> Result<Departure> {
        let mut signals = StopSignals::listen().context("cannot listen for signals")?;
        (self.tell)(News::Note(format!("Worker {} is waiting for a run on {}", self.settings.name, self.link.url)));
        let mut busy = Instant::now();
        loop {
            let idle = async {
                match self.settings.idle_exit {
                    Some(patience) => time::sleep_until(busy + patience).await,
                    None => std::future::pending().await,
                }
            };
            let beacon = tokio::select! {
                () = signals.next() => return Ok(Departure::Interrupted),
                () = idle => return Ok(Departure::Idle),
                beacon = self.link.unless_denied(self.find_run()) => beacon?,
            };
            let line = Line::new(&self.link, beacon.run.clone(), &self.settings.name);
            let mut shift = None;
            let outcome = tokio::select! {
                biased;
                () = signals.next() => None,
                outcome = self.link.unless_denied(async { Ok(self.serve(&beacon, &line, &mut shift).await) }) => Some(outcome),
            };
            if let Some(shift) = shift {
                let games = shift.end().await;
                (self.tell)(News::Note(format!("Left run {} after {games} games", beacon.run)));
                busy = Instant::now();
            }
            match outcome.transpose()? {
                Some(outcome) => self.pause(beacon.run, outcome),
                None => return Ok(Departure::Interrupted),
            }
        }
    }

    async fn find_run(&self) -> Result<Beacon> {
        let mut beacons = self.link.client.subscribe(ALL_BEACONS).await?;
        let is_paused = |run| self.pauses.get(&run).is_some_and(|&(_, until)| Instant::now() < until);
        while let Some(message) = beacons.next().await {
            match serde_json::from_slice::<Beacon>(&message.payload) {
                Ok(beacon) if !beacon.is_over && !is_paused(beacon.run.clone()) => return Ok(beacon),
                _ => {}
            }
        }
        bail!("the connection to the NATS server at {} has closed", self.link.url)
    }

    /// The shift is left in `slot`, so that it can be ended in good order even if this is cut short.
    async fn serve<'l>(&self, beacon: &Beacon, line: &'l Line<'l>, slot: &mut Option<Shift<'l>>) -> Result<()> {
        let shift = match self.join(beacon, line).await {
            Ok(shift) => slot.insert(shift),
            Err(error) => {
                let _ = line.ask::<()>(&Report::Refusal(format!("{error:#}"))).await;
                return Err(error);
            }
        };
        shift.serve(self.tell).await
    }

    async fn join<'l>(&self, beacon: &Beacon, line: &'l Line<'l>) -> Result<Shift<'l>> {
        ensure!(
            beacon.protocol == VERSION,
            "the coordinator speaks protocol version {} and the worker version {VERSION}; \
             install the same release of Highlander on both",
            beacon.protocol
        );
        let manifest: Manifest = line.ask(&Report::Hello).await?;
        let equipment = Equipment::gather(manifest, self.settings, line).await?;
        (self.tell)(News::Note(format!("Joined run {}: {equipment}", beacon.run)));
        Shift::begin(line, equipment, self.settings).await
    }

    fn pause(&mut self, run: RunId, outcome: Result<()>) {
        let now = Instant::now();
        self.pauses.retain(|_, &mut (_, until)| now < until + LONGEST_PAUSE);
        let Err(error) = outcome else { return };
        (self.tell)(News::Warning(format!("cannot play run {run}: {}", tame(&format!("{error:#}")))));
        let pause = self.pauses.get(&run).map_or(FIRST_PAUSE, |&(pause, _)| (2 * pause).min(LONGEST_PAUSE));
        self.pauses.insert(run, (pause, now + pause));
    }
}
