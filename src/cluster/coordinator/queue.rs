//! Manages what a run stores on the server: its work queue and, if a worker asks for them, its engines.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_nats::RequestErrorKind;
use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::stream::{self, ConsumerErrorKind, RetentionPolicy};
use async_nats::jetstream::{ErrorCode, object_store};
use futures_util::TryStreamExt;
use futures_util::future::join_all;

use crate::cluster::connection::Connection;
use crate::cluster::protocol::{Batch, CONSUMER, RunId, WorkerReport, encode};

/// The server's default of 512 would turn the workers of a large cluster away.
const MAX_WAITING_PULLS: i64 = 1_000_000;

pub struct WorkQueue {
    pub connection: Connection,
    pub run: RunId,
    pub lease: Duration,
}

impl WorkQueue {
    pub async fn create(&self) -> Result<()> {
        let Connection { client, jetstream, url, .. } = &self.connection;
        ensure!(client.server_info().jetstream, "the NATS server at {url} runs without JetStream; start it with -js");
        let stream = stream::Config {
            name: self.run.stream(),
            subjects: vec![self.run.batch_subject()],
            retention: RetentionPolicy::WorkQueue,
            ..stream::Config::default()
        };
        // Deliveries are unlimited, since at a limit the server drops a batch silently. Workers enforce the limit.
        let consumer = pull::Config {
            durable_name: Some(CONSUMER.to_owned()),
            ack_policy: AckPolicy::Explicit,
            ack_wait: self.lease,
            max_deliver: -1,
            max_ack_pending: -1,
            max_waiting: MAX_WAITING_PULLS,
            ..pull::Config::default()
        };
        let failed = || format!("cannot create a work queue on the NATS server at {url}");
        let stream = jetstream.create_stream(stream).await.with_context(failed)?;
        stream.create_consumer(consumer).await.map(drop).with_context(failed)
    }

    pub async fn publish(&self, batch: &Batch) -> Result<()> {
        self.connection.jetstream.publish(self.run.batch_subject(), encode(batch).into()).await?.await?;
        Ok(())
    }

    /// Returns whether no batch waits or is being played. A queue that the server has lost is created anew.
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
        let config = object_store::Config { bucket: self.run.bucket(), ..object_store::Config::default() };
        let store = self.connection.jetstream.create_object_store(config).await?;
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
        let Connection { client, jetstream, .. } = &self.connection;
        let streams: Vec<String> = jetstream.stream_names().try_collect().await.unwrap_or_default();
        let runs: HashSet<_> = streams.iter().filter_map(|stream| RunId::from_stream_name(stream)).collect();
        let remove_if_abandoned = async |run: &RunId| {
            let reply = client.request(run.report_subject("coordinator"), encode(&WorkerReport::Probe).into()).await;
            if reply.is_err_and(|error| error.kind() == RequestErrorKind::NoResponders) {
                self.remove(run).await;
            }
        };
        join_all(runs.iter().filter(|&run| *run != self.run).map(remove_if_abandoned)).await;
    }
}
