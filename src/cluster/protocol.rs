//! What coordinators and workers say to each other, as JSON, and on which subjects.
//!
//! The permissions in `configs/nats.conf` follow these subjects.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::CastlingMode;
use shakmaty::uci::UciMove;

pub use super::manifest::Manifest;
use crate::chess::book::Opening;
use crate::chess::uci::Evidence;
use crate::chess::{Fault, GameResult, Ply, Referee, Termination, read_position};
use crate::plan::contest::Pair;
use crate::trial::Played;

/// Raised with any change to these messages, to the parts of the plan within them, or to how a game is played.
/// [`Beacon`] and [`Report::Refusal`] never change, so that a mismatch can be explained on both sides.
pub const VERSION: u32 = 1;
/// The server's default, below which no server may be set.
pub const LARGEST_MESSAGE: usize = 1 << 20;
/// The one consumer of a queue, which all workers share.
pub const CONSUMER: &str = "workers";
pub const ALL_BEACONS: &str = "highlander.beacon.*";
const STREAM_PREFIX: &str = "HIGHLANDER_";
const BUCKET_PREFIX: &str = "highlander_";

/// One session of one run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RunId(String);

impl RunId {
    pub fn draw() -> Self {
        Self(format!("{:012x}", rand::random::<u64>() >> 16))
    }

    /// The run that a stream belongs to, if it is one of ours.
    pub fn owning(stream: &str) -> Option<Self> {
        let in_bucket = || stream.strip_prefix("OBJ_")?.strip_prefix(BUCKET_PREFIX);
        stream.strip_prefix(STREAM_PREFIX).or_else(in_bucket)?.to_owned().try_into().ok()
    }

    pub fn stream(&self) -> String {
        format!("{STREAM_PREFIX}{self}")
    }

    pub fn bucket(&self) -> String {
        format!("{BUCKET_PREFIX}{self}")
    }

    pub fn beacons(&self) -> String {
        format!("highlander.beacon.{self}")
    }

    pub fn batches(&self) -> String {
        format!("highlander.batch.{self}")
    }

    /// A worker's name is part of the subject, so that the server can tie a login to it.
    pub fn reports(&self, worker: &str) -> String {
        format!("highlander.report.{self}.{worker}")
    }
}

impl TryFrom<String> for RunId {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        ensure!(is_name(&text), "a run's id is a plain name");
        Ok(Self(text))
    }
}

impl std::fmt::Display for RunId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Such a name is safe in a subject, a terminal, a spreadsheet and a PGN tag.
pub fn is_name(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
}

/// Another machine's words, made fit for a terminal and a journal.
pub fn tame(text: &str) -> String {
    text.chars().take(1000).map(|it| if it.is_control() { ' ' } else { it }).collect()
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("our messages have only text for keys, and only paths that came from text")
}

/// A coordinator's call for workers, repeated for as long as it runs.
#[derive(Serialize, Deserialize)]
pub struct Beacon {
    pub protocol: u32,
    pub run: RunId,
    /// Batches of an earlier epoch are void.
    pub epoch: u64,
    pub is_over: bool,
}

/// A message of the work queue. Pair numbers are used again after a stage ends, but a batch's number never is.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    pub number: u64,
    pub epoch: u64,
    pub orders: Vec<Order>,
}

/// A pair with its opening, so that no worker needs the book.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub pair: Arc<Pair>,
    /// Both, unless the journal has one from before a resume.
    pub legs: Vec<usize>,
    pub fen: String,
    pub book: Vec<UciMove>,
}

impl Order {
    pub fn new(pair: Arc<Pair>, legs: Vec<usize>, opening: &Opening, mode: CastlingMode) -> Self {
        let fen = Referee::new(opening.start.clone(), mode).fen();
        Self { pair, legs, fen, book: opening.moves.iter().map(|it| it.to_uci(mode)).collect() }
    }

    pub fn opening(&self, mode: CastlingMode) -> Result<Opening> {
        let start = read_position(&self.fen, mode, "an opening")?;
        let mut referee = Referee::new(start.clone(), mode);
        let moves = self.book.iter().map(|&written| {
            let legal = referee.check(written).context("an opening has an illegal move")?;
            referee.play(legal);
            Ok(legal)
        });
        Ok(Opening { moves: moves.collect::<Result<_>>()?, start })
    }
}

/// A worker's request to its coordinator. The reply is a `Result<(), String>`, and to `Hello` one with the manifest.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Report {
    Hello,
    /// Why the worker cannot play this run.
    Refusal(String),
    /// Asks that the engines be put in the object store.
    WantsPrograms,
    /// Sent again and again, for as long as it holds.
    Present(Presence),
    Leaving {
        instance: u64,
    },
    Played {
        batch: u64,
        pairs: Vec<PlayedPair>,
    },
    /// The worker hands these batches back and leaves for a while.
    Failed {
        batches: Vec<u64>,
        reason: String,
    },
    /// The batch has been handed out so often that it must be what ends its workers.
    Exhausted {
        batch: u64,
    },
    /// From another coordinator, which wants to know whether this one is alive.
    Probe,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Presence {
    /// Tells apart workers that share a name.
    pub instance: u64,
    pub tables: usize,
    pub clock_factor: f64,
}

#[derive(Serialize, Deserialize)]
pub struct PlayedPair {
    /// Its place in the batch.
    pub order: usize,
    /// One for each of the order's legs.
    pub games: Vec<Account>,
}

/// A worker's account of a game. Whatever follows from the moves, the coordinator works out for itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    pub result: GameResult,
    pub termination: Termination,
    pub plies: Vec<Ply>,
    pub started: i64,
    pub millis: u64,
    pub fault: Option<Fault>,
    pub evidence: Option<Evidence>,
}

impl From<Played> for Account {
    fn from(Played { game, sheet }: Played) -> Self {
        Self {
            result: game.result,
            termination: game.termination,
            plies: sheet.plies,
            started: sheet.started,
            millis: sheet.millis,
            fault: game.fault,
            evidence: sheet.evidence,
        }
    }
}
