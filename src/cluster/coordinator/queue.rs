//! Manages what a run stores on the server: its work queue and, if a worker asks for them, its engines.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::stream::{self, ConsumerErrorKind, RetentionPolicy};
use async_nats::jetstream::{ErrorCode, object_store};
use async_nats::{RequestError, RequestErrorKind};
use futures_util::TryStreamExt;
use futures_util::future::join_all;

use crate::cluster::connection::Connection;
use crate::cluster::protocol::{Batch, CONSUMER, RunId, WorkerReport, encode};

/// The server's default of 512 would turn the workers of a large cluster away.
const MAX_WAITING_PULLS: i64 = 1_000_000;
/// Three copies outlast the loss of one node of a NATS cluster. Fewer than three nodes refuse them.
const REPLICAS: usize = 3;

pub struct WorkQueue {
    pub connection: Connection,
    pub run: RunId,
    pub lease: Duration,
}

impl WorkQueue {
    async fn create(&self) -> Result<()> {
        let jetstream = &self.connection.jetstream;
        let stream = |num_replicas| stream::Config {
            name: self.run.stream(),
            subjects: vec![self.run.batch_subject()],
            retention: RetentionPolicy::WorkQueue,
            num_replicas,
            ..stream::Config::default()
        };
        // Deliveries are unlimited, since at a limit the server drops a batch silently. The coordinator counts losses.
        let consumer = pull::Config {
            durable_name: Some(CONSUMER.to_owned()),
            ack_policy: AckPolicy::Explicit,
            ack_wait: self.lease,
            max_deliver: -1,
            max_ack_pending: -1,
            max_waiting: MAX_WAITING_PULLS,
            ..pull::Config::default()
        };
        let stream = with_replicas(async |replicas| jetstream.create_stream(stream(replicas)).await).await?;
        stream.create_consumer(consumer).await?;
        Ok(())
    }

    pub async fn publish(&self, batch: &Batch) -> Result<()> {
        self.connection.jetstream.publish(self.run.batch_subject(), encode(batch).into()).await?.await?;
        Ok(())
    }

    /// Returns whether no batch waits or is being played. The queue is created if the server lacks it.
    pub async fn is_empty(&self) -> Result<bool> {
        let found: Result<PullConsumer, _> =
            self.connection.jetstream.get_consumer_from_stream(CONSUMER, self.run.stream()).await;
        let gone = [ErrorCode::STREAM_NOT_FOUND, ErrorCode::CONSUMER_NOT_FOUND];
        match found {
            Ok(consumer) => Ok(consumer.cached_info().num_pending == 0 && consumer.cached_info().num_ack_pending == 0),
            Err(error) if matches!(error.kind(), ConsumerErrorKind::JetStream(it) if gone.contains(&it.error_code())) => {
                self.create().await.map(|()| true)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Uploads the programs that the object store lacks. The keys of `programs` are their hashes.
    pub async fn store_programs(&self, programs: &BTreeMap<String, PathBuf>) -> Result<()> {
        let config =
            |num_replicas| object_store::Config { bucket: self.run.bucket(), num_replicas, ..Default::default() };
        let jetstream = &self.connection.jetstream;
        let store = with_replicas(async |replicas| jetstream.create_object_store(config(replicas)).await).await?;
        for (sha256, path) in programs {
            if store.info(sha256).await.is_err() {
                store.put(sha256.as_str(), &mut tokio::fs::File::open(path).await?).await?;
            }
        }
        Ok(())
    }

    /// Errors are ignored, since the next coordinator removes whatever is left.
    pub async fn remove(&self, run: &RunId) {
        let jetstream = &self.connection.jetstream;
        let _ = tokio::join!(jetstream.delete_stream(run.stream()), jetstream.delete_object_store(run.bucket()));
    }

    /// Removes what killed coordinators have left. A coordinator that was only disconnected rebuilds its queue.
    pub async fn remove_abandoned(&self) {
        let streams: Vec<String> = self.connection.jetstream.stream_names().try_collect().await.unwrap_or_default();
        let runs: HashSet<_> = streams.iter().filter_map(|stream| RunId::from_stream_name(stream)).collect();
        let remove_if_abandoned = async |run: &RunId| {
            if self.probe(run).await.is_err_and(|error| error.kind() == RequestErrorKind::NoResponders) {
                self.remove(run).await;
            }
        };
        join_all(runs.iter().filter(|&run| *run != self.run).map(remove_if_abandoned)).await;
    }

    /// Succeeds if the server carries a message to the run's coordinator and back.
    pub async fn probe(&self, run: &RunId) -> Result<(), RequestError> {
        let probe = encode(&WorkerReport::Probe).into();
        self.connection.client.request(run.report_subject("coordinator"), probe).await.map(drop)
    }
}

async fn with_replicas<T, E>(create: impl AsyncFn(usize) -> Result<T, E>) -> Result<T, E> {
    match create(REPLICAS).await {
        Err(_) => create(1).await,
        created => created,
    }
}
