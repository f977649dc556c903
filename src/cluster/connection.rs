//! The connection to the NATS server, and the error messages for the ways in which it fails.

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, ensure};
use async_nats::connection::State;
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, Event, ServerError, jetstream};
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
    /// The servers' URLs, without logins and with commas between.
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
        let complete = |options: ConnectOptions| {
            options
                .name(format!("highlander {name}"))
                .custom_inbox_prefix(inbox)
                .request_timeout(Some(REQUEST_TIMEOUT))
                .ping_interval(PING_INTERVAL)
                .reconnect_delay_callback(reconnect_delay)
                .event_callback(record_denial.clone())
        };
        let urls: Vec<_> = access.servers.iter().map(|server| server.url.as_str()).collect();
        let client = connect(access.options()?.into_iter().map(complete), &urls).await?;
        let url = urls.join(",");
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

    /// Counts the connections so far, so that a change shows a reconnect.
    pub fn number(&self) -> u64 {
        self.client.statistics().connects.load(Ordering::Relaxed)
    }

    /// A node of a NATS cluster needs no JetStream of its own, and nor does a leaf node. So this only explains a failed
    /// request, and never replaces one.
    pub fn is_alone_without_jetstream(&self) -> bool {
        let server = self.client.server_info();
        !server.jetstream && server.cluster.is_none()
    }

    /// Words the failure of a request to JetStream.
    pub fn explain_jetstream(&self, error: &Error) -> String {
        let url = &self.url;
        if self.is_alone_without_jetstream() {
            return format!("the NATS server at {url} runs without JetStream; start it with -js");
        }
        format!(
            "JetStream does not work on the NATS server at {url} ({error}); check that the server, or most of its \
             NATS cluster, runs with -js and has room, and that the account has JetStream enabled"
        )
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

/// Makes each attempt in turn. If all fail, a server that answered says more than one that is out of reach.
async fn connect(attempts: impl Iterator<Item = ConnectOptions>, urls: &[&str]) -> Result<Client> {
    let mut errors = Vec::new();
    for options in attempts {
        match options.connect(urls).await {
            Ok(client) => return Ok(client),
            Err(error) => errors.push(error),
        }
    }
    let is_out_of_reach =
        |kind| matches!(kind, ConnectErrorKind::Io | ConnectErrorKind::Dns | ConnectErrorKind::TimedOut);
    let error = errors.iter().min_by_key(|error| is_out_of_reach(error.kind())).context("no NATS server is named")?;
    Err(explain(&urls.join(","), error))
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
