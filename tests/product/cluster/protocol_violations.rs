//! Peers that break the protocol. Each test itself acts as such a peer.

use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use async_nats::{Client, ConnectOptions};
use futures_util::StreamExt;
use highlander::internal::protocol::{ALL_BEACONS, Batch, Beacon, CONSUMER, RunId, VERSION, WorkerReport, encode};
use serde_json::{Value, json};

use super::server::password;
use super::{Cluster, match_of_two};

async fn connect(cluster: &Cluster, user: &str) -> Client {
    let options = ConnectOptions::with_user_and_password(user.to_owned(), password(user));
    let options = options.custom_inbox_prefix("_INBOX.worker.faulty").request_timeout(Some(Duration::from_secs(100)));
    options.connect(format!("127.0.0.1:{}", cluster.server.port)).await.unwrap()
}

async fn await_run(client: &Client) -> RunId {
    let mut beacons = client.subscribe(ALL_BEACONS).await.unwrap();
    let beacon = tokio::time::timeout(Duration::from_secs(100), beacons.next()).await.unwrap().unwrap();
    serde_json::from_slice::<Beacon>(&beacon.payload).unwrap().run
}

async fn take_batch(client: &Client, run: &RunId) -> Message {
    let jetstream = async_nats::jetstream::new(client.clone());
    let consumer: PullConsumer = jetstream.get_consumer_from_stream(CONSUMER, run.stream()).await.unwrap();
    let batch = consumer.batch().max_messages(1).expires(Duration::from_secs(100)).messages().await;
    batch.unwrap().next().await.unwrap().unwrap()
}

#[tokio::test]
async fn false_reports_and_a_batch_acknowledged_without_games_change_no_game() {
    let Some(cluster) = Cluster::start() else { return };
    let coordinator = cluster.sandbox.start(&cluster.on_cluster(&format!("{} --out run", match_of_two("", 6))));
    let client = connect(&cluster, "worker").await;
    let run = await_run(&client).await;
    let message = take_batch(&client, &run).await;
    let batch = serde_json::from_slice::<Batch>(&message.payload).unwrap().number;
    let game = json!({
        "result": "1-0", "termination": "checkmate", "plies": [["a1h8", null, 0, 0, 0, 0]], "started": 0, "millis": 0
    });
    let played = |order: u64, games: Value| {
        encode(&json!({"played": {"batch": batch, "pairs": [{"order": order, "games": games}]}}))
    };
    for (report, answer) in [
        (vec![b'['; 1_000_000], "cannot be read"),
        (played(0, json!([game, game])), "a1h8 is illegal"),
        (played(0, json!([game, game, game])), "3 games in place of 2"),
        (played(u64::MAX, json!([game, game])), "Ok"),
        (encode(&json!({"present": {"instance": 0, "tables": u64::MAX, "clock_factor": 1}})), "Ok"),
    ] {
        let reply = client.request(run.report_subject("faulty"), report.into()).await.unwrap();
        assert!(String::from_utf8_lossy(&reply.payload).contains(answer), "{reply:?}");
    }
    message.double_ack().await.unwrap();

    let _worker = cluster.mock_worker("correct");
    coordinator.wait().exits(0).says("a report of worker `faulty` was rejected");
    cluster.assert_same_games_as(&match_of_two("", 6));
}

#[tokio::test]
async fn a_batch_may_be_handed_back_any_number_of_times() {
    let Some(cluster) = Cluster::start() else { return };
    let coordinator = cluster.sandbox.start(&cluster.on_cluster(&match_of_two("", 2)));
    let client = connect(&cluster, "worker").await;
    let run = await_run(&client).await;
    for _ in 0..30 {
        take_batch(&client, &run).await.double_ack_with(AckKind::Nak(None)).await.unwrap();
    }
    let _worker = cluster.mock_worker("last");
    coordinator.wait().exits(0);
}

#[tokio::test]
async fn another_protocol_version_is_refused_to_both_sides() {
    let Some(cluster) = Cluster::start() else { return };
    let _worker = cluster.mock_worker("old");
    let (client, run) = (connect(&cluster, "coordinator").await, RunId::random());
    let mut reports = client.subscribe(run.report_subject("old")).await.unwrap();
    let beacon = encode(&Beacon { protocol: VERSION + 1, run: run.clone(), epoch: 0, is_over: false });
    let mut call = async || {
        client.publish(run.beacon_subject(), beacon.clone().into()).await.unwrap();
        tokio::time::timeout(Duration::from_millis(100), reports.next()).await.ok().flatten()
    };
    let mut report = None;
    for _ in 0..1000 {
        report = call().await;
        if report.is_some() {
            break;
        }
    }
    let report = report.unwrap();
    let WorkerReport::Refusal(reason) = serde_json::from_slice(&report.payload).unwrap() else { panic!("{report:?}") };
    client.publish(report.reply.unwrap(), encode(&Ok::<(), ()>(())).into()).await.unwrap();
    client.flush().await.unwrap();
    assert!(reason.contains(&format!("protocol version {} and the worker version {VERSION}", VERSION + 1)));
    cluster.await_log("old", &reason);
}
