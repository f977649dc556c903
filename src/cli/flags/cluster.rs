//! The flags that name a cluster, for its coordinator and for its workers.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::values::{Switch, parse_duration};
use crate::chess::Seconds;
use crate::chess::book::Book;
use crate::plan::{ChessSetup, Plan};
use crate::trial::{Events, Executor, InputWatch};

#[cfg(not(feature = "cluster"))]
pub const NOT_BUILT_IN: &str =
    "this build of Highlander has no cluster support; build it with the `cluster` feature, which is on by default";

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "The cluster")]
pub struct ServerFlags {
    /// The NATS server through which workers play the games, such as nats://HOST:4222, or several with commas between
    #[arg(long, value_name = "URL")]
    cluster: Option<String>,
    /// A file with USER:PASSWORD, a token or an NKey seed, or a .creds file [default: NATS_CREDS, or NATS_USER and
    /// NATS_PASSWORD, or NATS_TOKEN]
    #[arg(long, value_name = "FILE")]
    credentials: Option<PathBuf>,
    /// The authority that signed the server's certificate [default: NATS_CA, or the system's]
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// This machine's certificate, if the server asks for one [default: NATS_CERT]
    #[arg(long, value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// Its key [default: NATS_KEY]
    #[arg(long, value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// The bundled engine's nodes per second on this machine, by which clocks are scaled [default: measured]
    #[arg(long, value_name = "NPS", value_parser = parse_speed)]
    pub speed: Option<f64>,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "The cluster")]
pub struct ClusterFlags {
    #[command(flatten)]
    pub server: ServerFlags,
    /// Whether a slower worker gets more time, so that all search as deep as this machine would
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true)]
    scale_clocks: Switch,
    /// Stop the run when it has had no worker for this long [default: wait]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    worker_timeout: Option<Seconds>,
}

fn parse_speed(text: &str) -> Result<f64> {
    text.parse().ok().filter(|speed| (1.0..1e15).contains(speed)).context("give nodes per second, such as 1500000")
}

impl ServerFlags {
    /// Returns the URLs without their logins, so that they may be shown.
    pub fn url(&self) -> Option<String> {
        self.cluster.as_deref().map(without_logins)
    }

    #[cfg(feature = "cluster")]
    pub fn access(&self) -> Result<crate::cluster::Access> {
        use crate::cluster::{Access, Server, Tls};
        let urls = split_list(self.cluster.as_deref().unwrap_or_default());
        anyhow::ensure!(!urls.is_empty(), "name the NATS server, as in `--cluster nats://HOST:4222`");
        let server = |(url, login): (String, Option<&str>)| Server { url, login: login.map(str::to_owned) };
        let servers = urls.into_iter().map(split_login).map(server).collect();
        let (authority, certificate, key) = (self.tls_ca.clone(), self.tls_cert.clone(), self.tls_key.clone());
        let tls = Tls { authority, certificate, key };
        Ok(Access { servers, credentials: self.credentials.clone(), tls })
    }
}

impl ClusterFlags {
    #[cfg(feature = "cluster")]
    pub fn open(
        &self,
        priority: i32,
        plan: &Plan,
        setup: &ChessSetup,
        book: Book,
        watch: Arc<InputWatch>,
        events: &Events,
    ) -> Result<Box<dyn Executor>> {
        use crate::cluster::coordinator;
        let settings = coordinator::CoordinatorConfig {
            access: self.server.access()?,
            priority,
            scales_clocks: self.scale_clocks == Switch::On,
            speed: self.server.speed,
            worker_timeout: self.worker_timeout.map(|timeout| timeout.0),
        };
        Ok(Box::new(coordinator::open(plan, setup, book, watch, settings, events)?))
    }

    #[cfg(not(feature = "cluster"))]
    pub fn open(
        &self,
        _: i32,
        _: &Plan,
        _: &ChessSetup,
        _: Book,
        _: Arc<InputWatch>,
        _: &Events,
    ) -> Result<Box<dyn Executor>> {
        anyhow::bail!(NOT_BUILT_IN)
    }
}

/// Splits a list of URLs at those commas that cannot be part of a login.
fn split_list(list: &str) -> Vec<&str> {
    let (mut urls, mut start) = (Vec::new(), 0);
    for (comma, _) in list.match_indices(',') {
        if is_whole_url(list[start..comma].trim(), list[comma + 1..].trim()) {
            urls.push(list[start..comma].trim());
            start = comma + 1;
        }
    }
    urls.push(list[start..].trim());
    urls.retain(|url| !url.is_empty());
    urls
}

/// A password may hold commas and `@`. So where an `@` follows before the next scheme, a URL has ended only if it has a
/// login already, and either has a port too or the same login comes again.
fn is_whole_url(url: &str, rest: &str) -> bool {
    let has_scheme = |text: &&str| {
        let scheme = text.trim().split_once("://").unwrap_or_default().0;
        ["nats", "tls"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
    };
    let has_port = |host: &str| host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let may_go_on = rest.split(',').take_while(|part| !has_scheme(part)).any(|part| part.contains('@'));
    let (host, login) = split_login(url);
    !may_go_on || login.is_some_and(|login| has_port(&host) || rest.starts_with(&format!("{login}@")))
}

/// Removes the logins from a list of URLs.
pub(super) fn without_logins(list: &str) -> String {
    split_list(list).into_iter().map(|url| split_login(url).0).collect::<Vec<_>>().join(",")
}

/// Separates a URL from its login. It uses no URL parser, because the login of a malformed URL is secret too.
fn split_login(url: &str) -> (String, Option<&str>) {
    let Some((before, host)) = url.rsplit_once('@') else { return (url.to_owned(), None) };
    match before.split_once("://").filter(|(scheme, _)| scheme.chars().all(|it| it.is_ascii_alphabetic())) {
        Some((scheme, login)) => (format!("{scheme}://{host}"), Some(login)),
        None => (host.to_owned(), Some(before)),
    }
}
