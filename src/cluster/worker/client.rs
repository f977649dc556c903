//! Sends a worker's reports and heartbeats to the coordinator of one run.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use async_nats::{RequestError, RequestErrorKind};
use serde::de::DeserializeOwned;
use tokio::time::{self, Instant};

use crate::cluster::connection::{Connection, REQUEST_TIMEOUT};
use crate::cluster::protocol::{RunId, WorkerReport, encode};

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// A coordinator that the server does not know is dead or has yet to reconnect. It gets this long to return.
const NO_RESPONDER_TIMEOUT: Duration = Duration::from_secs(4);
const NO_REPLY_TIMEOUT: Duration = Duration::from_secs(60);

pub struct CoordinatorClient {
    pub connection: Connection,
    pub run: RunId,
    /// The number that tells this process from other workers with its name.
    pub instance: u64,
    subject: String,
}

impl CoordinatorClient {
    pub fn new(connection: Connection, run: RunId, worker: &str, instance: u64) -> Self {
        Self { connection, subject: run.report_subject(worker), run, instance }
    }

    /// Does some work before joining the run, and meanwhile tells the coordinator that this worker is coming.
    pub async fn while_joining<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let joining = WorkerReport::Joining { instance: self.instance };
        tokio::select! {
            outcome = work => outcome,
            () = self.repeat(&joining) => Err(anyhow!("its coordinator has gone")),
        }
    }

    /// If the work fails, tells the coordinator that this worker cannot play its run, and why.
    pub async fn refuse_on_error<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = work.await;
        if let Err(error) = &outcome {
            let _ = self.request::<()>(&WorkerReport::Refusal(format!("{error:#}"))).await;
        }
        outcome
    }

    pub async fn request<T: DeserializeOwned>(&self, report: &WorkerReport) -> Result<T> {
        decode_reply(&self.request_bytes(encode(report)).await.context("the coordinator does not answer")?)
    }

    /// Retries without limit, so that finished games survive an outage of the server.
    pub async fn request_until_answered(&self, report: &[u8]) -> Result<()> {
        loop {
            if self.connection.is_connected()
                && let Ok(reply) = self.request_bytes(report.to_vec()).await
            {
                return decode_reply(&reply);
            }
            time::sleep(HEARTBEAT_INTERVAL / 2).await;
        }
    }

    /// Sends a report, and waits until it has left this process but not for a reply.
    pub async fn publish(&self, report: &WorkerReport) {
        let client = &self.connection.client;
        if self.connection.is_connected() && client.publish(self.subject.clone(), encode(report).into()).await.is_ok() {
            let _ = time::timeout(REQUEST_TIMEOUT, client.flush()).await;
        }
    }

    /// Sends the report every second until the coordinator is gone. Time spent disconnected is not counted.
    pub async fn repeat(&self, report: &WorkerReport) {
        let mut last_reply = Instant::now();
        loop {
            let before = self.connection.number();
            let failure = match self.connection.is_connected() {
                true => self.request_bytes(encode(report)).await.err(),
                false => None,
            };
            let stayed_connected = self.connection.is_connected() && self.connection.number() == before;
            match failure.filter(|_| stayed_connected).map(|failure| failure.kind()) {
                None => last_reply = Instant::now(),
                Some(RequestErrorKind::NoResponders) if last_reply.elapsed() > NO_RESPONDER_TIMEOUT => return,
                Some(_) if last_reply.elapsed() > NO_REPLY_TIMEOUT => return,
                Some(_) => {}
            }
            time::sleep(HEARTBEAT_INTERVAL).await;
        }
    }

    async fn request_bytes(&self, report: Vec<u8>) -> Result<Vec<u8>, RequestError> {
        Ok(self.connection.client.request(self.subject.clone(), report.into()).await?.payload.into())
    }
}

fn decode_reply<T: DeserializeOwned>(reply: &[u8]) -> Result<T> {
    let reply: Result<T, String> = serde_json::from_slice(reply).context("the coordinator's answer cannot be read")?;
    reply.map_err(|reason| anyhow!("the coordinator rejected a report: {reason}"))
}
