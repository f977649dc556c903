//! The NATS servers' addresses, the logins and the TLS files. No secret from here may reach a message or a file.

use std::env;
use std::future::ready;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};
use async_nats::{Auth, ConnectOptions, ReconnectToServer};
use percent_encoding::percent_decode_str;

use crate::text;

const MAX_CREDENTIALS_BYTES: u64 = 64 << 10;
const NKEY_SEED_LENGTH: usize = 58;

pub struct Access {
    /// The servers are tried in this order. There is at least one.
    pub servers: Vec<Server>,
    pub credentials: Option<PathBuf>,
    pub tls: Tls,
}

#[derive(Clone)]
pub struct Server {
    /// The URL with the login removed.
    pub url: String,
    /// The login that stood before the `@` of the URL.
    pub login: Option<String>,
}

pub struct Tls {
    pub authority: Option<PathBuf>,
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

impl Access {
    /// Returns the options for one attempt to connect, or for each in turn if an attempt reaches only one server.
    pub(super) fn options(&self) -> Result<Vec<ConnectOptions>> {
        let mut logins = self.servers.iter().filter_map(|server| server.login.as_deref());
        let options = match logins.next() {
            None => vec![self.login_outside_url()?],
            Some(first) if logins.all(|login| login == first) => vec![login_options(login_in_url(first))],
            Some(_) => (0..self.servers.len()).map(|first| own_logins(&self.servers, first)).collect(),
        };
        options.into_iter().map(|options| self.with_tls(options.retain_servers_order())).collect()
    }

    /// A user who names a certificate expects encryption, so a server without TLS is then refused.
    fn with_tls(&self, mut options: ConnectOptions) -> Result<ConnectOptions> {
        let Tls { authority, certificate, key } = &self.tls;
        let files = [(authority, "NATS_CA"), (certificate, "NATS_CERT"), (key, "NATS_KEY")];
        let files = files.map(|(path, name)| path_or_env_var(path, name));
        for path in files.iter().flatten() {
            std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        }
        let [authority, certificate, key] = files;
        if let Some(authority) = authority {
            options = options.add_root_certificates(authority).require_tls(true);
        }
        match (certificate, key) {
            (Some(certificate), Some(key)) => Ok(options.add_client_certificate(certificate, key).require_tls(true)),
            (None, None) => Ok(options),
            _ => bail!("--tls-cert and --tls-key go together, but only one is given"),
        }
    }

    /// The environment variables are the ones that NATS's own tools read.
    fn login_outside_url(&self) -> Result<ConnectOptions> {
        if let Some(path) = path_or_env_var(&self.credentials, "NATS_CREDS") {
            return login_from_file(&path);
        }
        Ok(match (env_var("NATS_USER"), env_var("NATS_PASSWORD"), env_var("NATS_TOKEN")) {
            (Some(user), Some(password), _) => ConnectOptions::with_user_and_password(user, password),
            (_, _, Some(token)) => ConnectOptions::with_token(token),
            (None, None, None) => ConnectOptions::new(),
            _ => bail!("NATS_USER and NATS_PASSWORD go together, but only one is set"),
        })
    }
}

/// The client has one login for all servers, so these options choose each server to try, and then supply its login.
fn own_logins(servers: &[Server], first: usize) -> ConnectOptions {
    let (servers, turn) = (Arc::<[Server]>::from(servers), Arc::new(AtomicUsize::new(first + servers.len() - 1)));
    let login = {
        let (servers, turn) = (servers.clone(), turn.clone());
        move |_| {
            let own = &servers[turn.load(Ordering::Relaxed) % servers.len()];
            let login = [own].into_iter().chain(&*servers).find_map(|server| server.login.as_deref());
            ready(Ok(login.map(login_in_url).unwrap_or_default()))
        }
    };
    ConnectOptions::with_auth_callback(login).reconnect_to_server_callback(move |_, _| {
        let next = &servers[(turn.fetch_add(1, Ordering::Relaxed) + 1) % servers.len()];
        ready(next.url.parse().ok().map(|addr| ReconnectToServer { addr, delay: None }))
    })
}

fn login_in_url(login: &str) -> Auth {
    password_or_token(login, |part| percent_decode_str(part).decode_utf8_lossy().into_owned())
}

fn login_from_file(path: &Path) -> Result<ConnectOptions> {
    let content = text::read(path, MAX_CREDENTIALS_BYTES)?;
    let content = content.trim();
    let help = || format!("{} must hold USER:PASSWORD, a token or an NKey seed, or be a .creds file", path.display());
    if content.contains("BEGIN NATS USER JWT") {
        return ConnectOptions::with_credentials(&format!("{content}\n")).ok().with_context(help);
    }
    ensure!(content.lines().count() == 1, help());
    let is_seed = content.starts_with("SU") && content.len() == NKEY_SEED_LENGTH && !content.contains(':');
    Ok(if is_seed {
        ConnectOptions::with_nkey(content.to_owned())
    } else {
        login_options(password_or_token(content, str::to_owned))
    })
}

fn password_or_token(login: &str, decode: impl Fn(&str) -> String) -> Auth {
    let mut auth = Auth::new();
    match login.split_once(':') {
        Some((user, password)) => (auth.username, auth.password) = (Some(decode(user)), Some(decode(password))),
        None => auth.token = Some(decode(login)),
    }
    auth
}

fn login_options(login: Auth) -> ConnectOptions {
    ConnectOptions::with_auth_callback(move |_| ready(Ok(login.clone())))
}

fn env_var(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn path_or_env_var(path: &Option<PathBuf>, name: &str) -> Option<PathBuf> {
    path.clone().or_else(|| env_var(name).map(PathBuf::from))
}
