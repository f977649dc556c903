//! Warns if JetStream does not work, since a worker would otherwise wait in silence for runs that cannot start.

use std::cell::Cell;
use std::convert::Infallible;
use std::time::Duration;

use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::stream::ConsumerErrorKind;
use tokio::time;

use super::LogMessage;
use crate::cluster::connection::Connection;
use crate::cluster::protocol::{CONSUMER, RunId};

const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct JetStreamCheck {
    /// The number of the connection that was last checked.
    checked: Cell<Option<u64>>,
}

impl JetStreamCheck {
    /// Checks each new connection once.
    pub async fn run(&self, connection: &Connection, log: &dyn Fn(LogMessage)) -> Infallible {
        loop {
            time::sleep(POLL_INTERVAL).await;
            let number = Some(connection.number());
            if !connection.is_connected() || self.checked.replace(number) == number {
                continue;
            }
            // No run has this queue, so a working JetStream answers that it is not found.
            let answer: Result<PullConsumer, _> =
                connection.jetstream.get_consumer_from_stream(CONSUMER, RunId::random().stream()).await;
            let not_found = ErrorCode::STREAM_NOT_FOUND;
            if let Err(error) = answer
                && !matches!(error.kind(), ConsumerErrorKind::JetStream(it) if it.error_code() == not_found)
                && connection.is_connected()
            {
                log(LogMessage::Warning(connection.explain_jetstream(&error.into())));
            }
        }
    }

    /// A NATS cluster can lose its JetStream, and with it a run, while this worker's connection lasts.
    pub fn repeat(&self) {
        self.checked.set(None);
    }
}
