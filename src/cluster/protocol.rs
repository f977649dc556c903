//! The JSON messages between a coordinator and its workers, and the NATS subjects that carry them.
//! The permissions in `configs/nats.conf` follow these subjects.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shakmaty::CastlingMode;
use shakmaty::uci::UciMove;

use crate::chess::book::Opening;
use crate::chess::uci::Evidence;
use crate::chess::{Fault, Game, GameResult, Ply, Referee, ScoreSheet, Termination, read_position};
use crate::journal::record::PairRecord;
use crate::journal::{Details, TrialOutcome};
use crate::plan::contest::{Pair, Settings};
use crate::trial::Played;

/// Raise this with any change to these messages, to the parts of the plan within them, or to how a game is played.
/// [`Beacon`] and [`WorkerReport::Refusal`] never change, so that a mismatch can be explained on both sides.
pub const VERSION: u32 = 4;
/// This is NATS's default `max_payload`. A server with a lower one is refused.
pub(super) const MAX_MESSAGE_BYTES: usize = 1 << 20;
/// The name of a work queue's only consumer, which all workers share.
pub const CONSUMER: &str = "workers";
pub const ALL_BEACONS: &str = "highlander.beacon.*";
pub(super) const BEACON_INTERVAL: Duration = Duration::from_millis(500);
const STREAM_PREFIX: &str = "HIGHLANDER_";
const BUCKET_PREFIX: &str = "highlander_";

/// Identifies a run on the server. A resumed run gets a new id.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RunId(String);

impl RunId {
    pub fn random() -> Self {
        Self(format!("{:012x}", rand::random::<u64>() >> 16))
    }

    /// Returns `None` for a stream that Highlander did not create.
    pub(super) fn from_stream_name(stream: &str) -> Option<Self> {
        let in_bucket = || stream.strip_prefix("OBJ_")?.strip_prefix(BUCKET_PREFIX);
        stream.strip_prefix(STREAM_PREFIX).or_else(in_bucket)?.to_owned().try_into().ok()
    }

    pub fn stream(&self) -> String {
        format!("{STREAM_PREFIX}{self}")
    }

    pub(super) fn bucket(&self) -> String {
        format!("{BUCKET_PREFIX}{self}")
    }

    pub fn beacon_subject(&self) -> String {
        format!("highlander.beacon.{self}")
    }

    pub(super) fn batch_subject(&self) -> String {
        format!("highlander.batch.{self}")
    }

    /// A worker's name is part of the subject, so that the server can tie a login to it.
    pub fn report_subject(&self, worker: &str) -> String {
        format!("highlander.report.{self}.{worker}")
    }
}

impl TryFrom<String> for RunId {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        ensure!(is_valid_name(&text), "a run's id is a plain name");
        Ok(Self(text))
    }
}

impl std::fmt::Display for RunId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// A valid name is safe in a subject, a terminal, a spreadsheet and a PGN tag.
pub(crate) fn is_valid_name(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
}

/// Makes text from another machine safe for a terminal and the journal.
pub(super) fn sanitize(text: &str) -> String {
    text.chars().take(1000).map(|it| if it.is_control() { ' ' } else { it }).collect()
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("our messages have only text for keys, and only paths that came from text")
}

/// The announcement of a run, which its coordinator broadcasts periodically so that workers find it.
#[derive(Serialize, Deserialize)]
pub struct Beacon {
    pub protocol: u32,
    pub run: RunId,
    /// Each cancellation starts a new epoch. Workers drop the batches of earlier epochs.
    pub epoch: u64,
    pub is_over: bool,
}

/// What a run asks of the workers. These keys stand beside those of its [`Beacon`], in one message.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Demand {
    pub priority: i32,
    /// The cores that play the run just now.
    pub cores: usize,
    /// Whether it has more games in flight than tables to play them.
    pub wants_workers: bool,
}

#[derive(Serialize)]
pub(super) struct BeaconWithDemand {
    #[serde(flatten)]
    pub beacon: Beacon,
    #[serde(flatten)]
    pub demand: Demand,
}

/// A message of the work queue. Pair numbers are used again after a stage ends, but a batch's number never is.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    pub number: u64,
    pub epoch: u64,
    #[serde(rename = "orders")]
    pub assignments: Vec<Assignment>,
}

/// A pair to be played. It carries its opening, so that no worker needs the book.
#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    #[serde(serialize_with = "write_pair", deserialize_with = "read_pair")]
    pub pair: Arc<Pair>,
    /// The legs to play. A leg is left out if the journal has it from before a resume.
    pub legs: Vec<usize>,
    pub fen: String,
    pub book: Vec<UciMove>,
}

/// A worker is sent the values that it is to play, and not who chose them.
fn write_pair<S: Serializer>(pair: &Pair, serializer: S) -> Result<S::Ok, S::Error> {
    let fixed = |(Settings::Proposed(values) | Settings::Fixed(values))| Settings::Fixed(values);
    let pair = pair.clone();
    PairRecord::from(Pair { settings: pair.settings.map(fixed), ..pair }).serialize(serializer)
}

fn read_pair<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Pair>, D::Error> {
    Ok(Arc::new(PairRecord::deserialize(deserializer)?.into()))
}

impl Assignment {
    pub(super) fn new(pair: Arc<Pair>, legs: Vec<usize>, opening: &Opening, mode: CastlingMode) -> Self {
        let fen = Referee::new(opening.start.clone(), mode).fen();
        Self { pair, legs, fen, book: opening.moves.iter().map(|it| it.to_uci(mode)).collect() }
    }

    pub fn opening(&self, mode: CastlingMode) -> Result<Opening> {
        let start = read_position(&self.fen, mode, "an opening")?;
        let mut referee = Referee::new(start.clone(), mode);
        let moves = self.book.iter().map(|&written| {
            let legal = referee.legal_move(written).context("an opening has an illegal move")?;
            referee.play(legal);
            Ok(legal)
        });
        Ok(Opening { moves: moves.collect::<Result<_>>()?, start })
    }
}

/// A worker's request to its coordinator. The reply is a `Result<(), String>`, except for `Hello`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkerReport {
    /// The worker asks for the manifest. The reply is a `Result<Manifest, String>`.
    Hello,
    /// The worker cannot play this run, for the given reason.
    Refusal(String),
    /// The worker asks that the engines be put in the object store.
    WantsPrograms,
    /// The worker is getting ready to play. It repeats this until its heartbeats begin.
    Joining {
        instance: u64,
    },
    #[serde(rename = "present")]
    Heartbeat(Heartbeat),
    Leaving {
        instance: u64,
    },
    Played {
        batch: u64,
        pairs: Vec<PlayedPair>,
    },
    /// The worker returns these batches to the queue and backs off.
    Failed {
        instance: u64,
        batches: Vec<u64>,
        reason: String,
    },
    /// The worker is about to play a batch that was delivered before, and that may be what kills its workers.
    Retaken {
        instance: u64,
        batch: u64,
    },
    /// The worker is playing another run, and will come when this one's turn does.
    Busy,
    /// A coordinator asks whether this one can be reached.
    Probe,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Heartbeat {
    /// A random number that tells apart workers with the same name. It lasts as long as their process.
    pub instance: u64,
    pub tables: usize,
    pub clock_factor: f64,
}

#[derive(Serialize, Deserialize)]
pub struct PlayedPair {
    /// The index of the pair's assignment in its batch.
    #[serde(rename = "order")]
    pub index: usize,
    /// The games, in the order of the assignment's legs.
    pub games: Vec<GameReport>,
}

/// A game as a worker reports it. The coordinator recomputes everything that follows from the moves.
#[derive(Clone, Serialize, Deserialize)]
pub struct GameReport {
    pub result: GameResult,
    pub termination: Termination,
    pub plies: Vec<Ply>,
    pub started: i64,
    pub millis: u64,
    pub fault: Option<Fault>,
    pub evidence: Option<Evidence>,
}

impl GameReport {
    pub(super) fn of(Played { outcome, details }: Played) -> Option<Self> {
        let (TrialOutcome::Chess(game), Details::Moves(sheet)) = (outcome, details) else { return None };
        let Game { result, termination, fault, .. } = game;
        let ScoreSheet { plies, started, millis, evidence, .. } = sheet;
        Some(Self { result, termination, plies, started, millis, fault, evidence })
    }
}
