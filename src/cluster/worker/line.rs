//! A worker's line to the coordinator of one run.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use async_nats::{RequestError, RequestErrorKind};
use serde::de::DeserializeOwned;
use tokio::time::{self, Instant};

use crate::cluster::link::Link;
use crate::cluster::protocol::{Presence, Report, RunId, encode};

const HEARTBEAT: Duration = Duration::from_secs(1);
/// If the server knows of no coordinator, it is dead, or has yet to reconnect.
const WAIT_FOR_THE_ABSENT: Duration = Duration::from_secs(4);
const WAIT_FOR_THE_SILENT: Duration = Duration::from_secs(60);

pub struct Line<'a> {
    pub link: &'a Link,
    pub run: RunId,
    subject: String,
}

impl<'a> Line<'a> {
    pub fn new(link: &'a Link, run: RunId, worker: &str) -> Self {
        Self { link, subject: run.reports(worker), run }
    }

    pub async fn ask<T: DeserializeOwned>(&self, report: &Report) -> Result<T> {
        read(&self.request(encode(report)).await.context("the coordinator does not answer")?)
    }

    /// Tries until the coordinator answers, so that games outlast an outage of the server.
    pub async fn insist(&self, report: &[u8]) -> Result<()> {
        loop {
            if self.link.is_connected()
                && let Ok(answer) = self.request(report.to_vec()).await
            {
                return read(&answer);
            }
            time::sleep(HEARTBEAT / 2).await;
        }
    }

    /// Expects no answer.
    pub async fn mention(&self, report: &Report) {
        let _ = self.link.client.publish(self.subject.clone(), encode(report).into()).await;
    }

    /// Returns when the coordinator is gone. Time without the server does not count against it.
    pub async fn stay_present(&self, presence: Presence) {
        let mut heard = Instant::now();
        loop {
            let connections = || self.link.client.statistics().connects.load(std::sync::atomic::Ordering::Relaxed);
            let before = connections();
            let failure = match self.link.is_connected() {
                true => self.request(encode(&Report::Present(presence))).await.err(),
                false => None,
            };
            let is_unbroken = self.link.is_connected() && connections() == before;
            match failure.filter(|_| is_unbroken).map(|failure| failure.kind()) {
                None => heard = Instant::now(),
                Some(RequestErrorKind::NoResponders) if heard.elapsed() > WAIT_FOR_THE_ABSENT => return,
                Some(_) if heard.elapsed() > WAIT_FOR_THE_SILENT => return,
                Some(_) => {}
            }
            time::sleep(HEARTBEAT).await;
        }
    }

    async fn request(&self, report: Vec<u8>) -> Result<Vec<u8>, RequestError> {
        Ok(self.link.client.request(self.subject.clone(), report.into()).await?.payload.into())
    }
}

fn read<T: DeserializeOwned>(answer: &[u8]) -> Result<T> {
    let answer: Result<T, String> =
        serde_json::from_slice(answer).context("the coordinator's answer cannot be read")?;
    answer.map_err(|reason| anyhow!("the coordinator rejected a report: {reason}"))
}
