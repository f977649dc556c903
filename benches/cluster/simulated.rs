//! Simulated workers, which play no chess but send without delay all the messages that a pair at 10+0.1 causes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use async_nats::{Client, ConnectOptions};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt};
use highlander::internal::protocol::{
    ALL_BEACONS, Assignment, Batch, Beacon, CONSUMER, GameReport, Heartbeat, WorkerReport, encode,
};
use highlander::internal::{GameResult, Ply, Referee, Score, Termination};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use shakmaty::{CastlingMode, Position};

use crate::server::password;

pub const MOVES: usize = 65;
/// Both sides use their increments and most of their ten seconds.
pub const GAME: Duration = Duration::from_secs(30);
/// The lease at this time control is 32 s, and is renewed every third of that.
const RENEWALS_PER_PAIR: usize = 6;

/// The JSON of one game for each opening, so that the simulation leaves the CPU to what is measured.
type GameCache = RefCell<HashMap<String, Rc<str>>>;

/// Serves the first run that it hears of, until the process ends.
pub fn serve(port: u16, workers: usize, tables: usize) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let games = GameCache::default();
    runtime.block_on(try_join_all((0..workers).map(|number| run_worker(port, number, tables, &games)))).map(drop)
}

async fn run_worker(port: u16, number: usize, tables: usize, games: &GameCache) -> Result<()> {
    let options = ConnectOptions::with_user_and_password("worker".to_owned(), password("worker"));
    let client = options.custom_inbox_prefix("_INBOX.worker.simulated").connect(format!("127.0.0.1:{port}")).await?;
    let beacon = client.subscribe(ALL_BEACONS).await?.next().await.context("no run")?;
    let run = serde_json::from_slice::<Beacon>(&beacon.payload)?.run;
    let subject = run.report_subject(&format!("simulated-{number}"));
    let jetstream = async_nats::jetstream::new(client.clone());
    let consumer: PullConsumer = jetstream.get_consumer_from_stream(CONSUMER, run.stream()).await?;
    let heartbeat = encode(&WorkerReport::Heartbeat(Heartbeat { instance: 0, tables, clock_factor: 1.0 }));
    let send_heartbeats = async {
        while client.request(subject.clone(), heartbeat.clone().into()).await.is_ok() {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    };
    // With long games a real worker pulls one batch at a time, as each table comes free.
    let pulled = consumer.stream().max_messages_per_batch(1).messages().await?;
    let pulled = pulled.filter_map(async |message| message.ok()).map(Ok);
    let serve = pulled.try_for_each_concurrent(tables, |message| report_batch(&client, &subject, message, games));
    tokio::select! {
        () = send_heartbeats => Ok(()),
        outcome = serve => outcome,
    }
}

async fn report_batch(client: &Client, subject: &str, message: Message, games: &GameCache) -> Result<()> {
    let batch: Batch = serde_json::from_slice(&message.payload)?;
    let pairs = batch.assignments.iter().enumerate().map(|(index, assignment)| {
        let mut games = games.borrow_mut();
        let game =
            games.entry(format!("{}{:?}", assignment.fen, assignment.book)).or_insert_with(|| random_game(assignment));
        format!(r#"{{"order":{index},"games":[{game},{game}]}}"#)
    });
    let report =
        format!(r#"{{"played":{{"batch":{},"pairs":[{}]}}}}"#, batch.number, pairs.collect::<Vec<_>>().join(","));
    for _ in 0..RENEWALS_PER_PAIR {
        let _ = message.ack_with(AckKind::Progress).await;
    }
    if let Ok(reply) = client.request(subject.to_owned(), report.into()).await {
        ensure!(reply.payload.starts_with(br#"{"Ok""#), "a report was rejected: {reply:?}");
        let _ = message.ack().await;
    }
    Ok(())
}

/// Returns the JSON of a random legal game that lasts `MOVES` moves.
fn random_game(assignment: &Assignment) -> Rc<str> {
    let opening = assignment.opening(CastlingMode::Standard).expect("the coordinator sends legal openings");
    let attempt = |seed| {
        let (mut referee, mut random) =
            (Referee::new(opening.position(), CastlingMode::Standard), ChaCha8Rng::seed_from_u64(seed));
        let ply = |_| {
            let played = referee.play(*referee.position().legal_moves().choose(&mut random)?);
            let (score, nodes) =
                (Some(Score::Centipawns(random.random_range(-300..300))), random.random_range(50_000..900_000));
            let elapsed = GAME / (2 * MOVES as u32);
            referee.ending().is_none().then_some(Ply { played, score, depth: 15, seldepth: 24, nodes, elapsed })
        };
        (0..2 * MOVES).map(ply).collect::<Option<Vec<_>>>()
    };
    let game = GameReport {
        result: GameResult::Draw,
        termination: Termination::MaxMoves,
        plies: (0..).find_map(attempt).expect("some random game goes the distance"),
        started: 1000 * time::UtcDateTime::now().unix_timestamp(),
        millis: GAME.as_millis() as u64,
        fault: None,
        evidence: None,
    };
    String::from_utf8_lossy(&encode(&game)).into()
}
