//! Copies a program from the run's object store.
//!
//! It asks for one chunk at a time. The client's own reader would need the right to create and delete consumers, with
//! which a worker could also change a run's queue, and it would wait for ever on a server that has lost its store.

use std::time::Duration;

use anyhow::{Context, Result};
use async_nats::jetstream::message::StreamMessage;
use async_nats::jetstream::stream::DirectGetErrorKind;
use tokio::fs::File;
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tokio::time;

use super::client::CoordinatorClient;
use crate::cluster::connection::REQUEST_TIMEOUT;
use crate::cluster::protocol::WorkerReport;
use crate::platform::TEMP_VARIABLE;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const MAX_CHUNK_TIMEOUT: Duration = Duration::from_secs(120);

struct Download<'a> {
    coordinator: &'a CoordinatorClient,
    /// The subject of the stored copy's chunks. Each upload has its own.
    subject: String,
    next_sequence: u64,
    written: u64,
    /// This doubles whenever it runs out, so that a slow link gets its chunks too.
    timeout: Duration,
}

/// Writes the program's `bytes` to `file`. It retries without limit, and fails only if it cannot write.
pub async fn download(coordinator: &CoordinatorClient, sha256: &str, bytes: u64, file: &mut File) -> Result<()> {
    let mut download =
        Download { coordinator, subject: String::new(), next_sequence: 1, written: 0, timeout: REQUEST_TIMEOUT };
    let advice = || format!("cannot store it; set {TEMP_VARIABLE}");
    while download.written < bytes {
        match find_chunks(coordinator, sha256).await {
            Some(subject) => download.copy(subject, bytes, file).await.with_context(advice)?,
            None => coordinator.publish(&WorkerReport::WantsPrograms).await,
        }
        if download.written < bytes {
            time::sleep(POLL_INTERVAL).await;
        }
    }
    Ok(())
}

/// Returns the subject of the program's chunks, if the store has the program.
async fn find_chunks(CoordinatorClient { connection, run, .. }: &CoordinatorClient, sha256: &str) -> Option<String> {
    let object = connection.jetstream.get_object_store(run.bucket()).await.ok()?.info(sha256).await.ok()?;
    Some(format!("$O.{}.C.{}", object.bucket, object.nuid))
}

impl Download<'_> {
    /// Goes on where the last call stopped, unless the program has been uploaded anew.
    async fn copy(&mut self, subject: String, bytes: u64, file: &mut File) -> std::io::Result<()> {
        if subject != self.subject {
            (self.subject, self.next_sequence, self.written) = (subject, 1, 0);
            file.rewind().await?;
        }
        while self.written < bytes
            && let Some(StreamMessage { sequence, payload, .. }) = self.next_chunk().await
        {
            file.write_all(&payload).await?;
            (self.next_sequence, self.written) = (sequence.saturating_add(1), self.written + payload.len() as u64);
        }
        file.flush().await
    }

    async fn next_chunk(&mut self) -> Option<StreamMessage> {
        let CoordinatorClient { connection, run, .. } = self.coordinator;
        let (mut jetstream, before) = (connection.jetstream.clone(), connection.number());
        jetstream.set_timeout(self.timeout);
        let stream = jetstream.get_stream_no_info(format!("OBJ_{}", run.bucket())).await.ok()?;
        let chunk = stream.direct_get_next_for_subject(&self.subject, Some(self.next_sequence)).await;
        let has_timed_out = chunk.as_ref().is_err_and(|error| error.kind() == DirectGetErrorKind::TimedOut);
        if has_timed_out && connection.is_connected() && connection.number() == before {
            self.timeout = (2 * self.timeout).min(MAX_CHUNK_TIMEOUT);
        }
        chunk.ok()
    }
}
