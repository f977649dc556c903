//! The connection to the NATS server, and the error messages for the ways in which it fails.

use std::time::Duration;

use anyhow::{Error, Result, anyhow, ensure};
use async_nats::connection::State;
use async_nats::{Client, ConnectError, ConnectErrorKind, Event, ServerError, jetstream};
use tokio::sync::watch;

use super::Access;
use super::protocol::MAX_MESSAGE_BYTES;

pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// Two unanswered pings end a connection, so this interval decides how soon a dead connection is noticed.
const PING_INTERVAL: Duration = Duration::from_secs(10);

/// A connection that reconnects by itself and never gives up.
#[derive(Clone)]
pub struct Connection {
    pub client: Client,
    pub jetstream: jetstream::Context,
    pub url: String,
    /// The server's latest complaint about a missing permission.
    denial: watch::Receiver<Option<String>>,
}

impl Connection {
    /// Connects, and has replies sent to subjects that begin with `inbox`.
    pub async fn open(access: &Access, name: &str, inbox: &str) -> Result<Self> {
        let (denials, denial) = watch::channel(None);
        let record_denial = move |event| {
            if let Event::ServerError(ServerError::Other(text)) = event
                && text.to_lowercase().contains("permissions violation")
            {
                denials.send_replace(Some(text));
            }
            std::future::ready(())
        };
        let options = access
            .options()?
            .name(format!("highlander {name}"))
            .custom_inbox_prefix(inbox)
            .request_timeout(Some(REQUEST_TIMEOUT))
            .ping_interval(PING_INTERVAL)
            .reconnect_delay_callback(reconnect_delay)
            .event_callback(record_denial);
        let url = access.url.clone();
        let client = options.connect(&url).await.map_err(|error| explain(&url, &error))?;
        let largest = client.server_info().max_payload;
        ensure!(
            largest >= MAX_MESSAGE_BYTES,
            "the NATS server at {url} takes messages of only {largest} bytes; set its max_payload to 1MB or more"
        );
        Ok(Self { jetstream: jetstream::new(client.clone()), client, url, denial })
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Runs `work`, but fails as soon as the server denies a permission. `work` itself would see only a timeout.
    pub async fn unless_denied<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut denial = self.denial.clone();
        tokio::select! {
            biased;
            Ok(denial) = denial.wait_for(Option::is_some) => Err(anyhow!(
                "this login lacks a permission on the NATS server at {} ({}); \
                 configs/nats.conf shows what a coordinator and a worker need",
                self.url,
                denial.as_deref().unwrap_or_default()
            )),
            outcome = work => outcome,
        }
    }
}

/// The delay has jitter, so that a thousand workers do not reconnect in the same instant.
fn reconnect_delay(attempts: usize) -> Duration {
    Duration::from_millis(200 * attempts.saturating_sub(1).min(5) as u64).mul_f64(rand::random_range(0.5..1.0))
}

fn explain(url: &str, error: &ConnectError) -> Error {
    let is_tls = error.kind() == ConnectErrorKind::Tls || error.to_string().contains("certificate");
    match error.kind() {
        ConnectErrorKind::AuthorizationViolation | ConnectErrorKind::Authentication => anyhow!(
            "the NATS server at {url} refused the login: the user, password or token is wrong or missing; \
             give it with --credentials FILE, or in NATS_USER and NATS_PASSWORD"
        ),
        ConnectErrorKind::ServerParse => anyhow!("`{url}` is not a server's address; write it as nats://HOST:4222"),
        _ if is_tls => anyhow!(
            "no TLS connection could be made to the NATS server at {url} ({error}); \
             if its certificate comes from a private authority, name that with --tls-ca"
        ),
        _ => anyhow!(
            "cannot reach the NATS server at {url} ({error}); check the address, and that `nats-server -js` runs there"
        ),
    }
}
