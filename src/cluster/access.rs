//! The NATS server's address, the login and the TLS files. No secret from here may reach a message or a file.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use async_nats::ConnectOptions;
use percent_encoding::percent_decode_str;

use crate::text;

const MAX_CREDENTIALS_BYTES: u64 = 64 << 10;
const NKEY_SEED_LENGTH: usize = 58;

pub struct Access {
    /// The server's URL with the login removed.
    pub url: String,
    /// The login that stood before the `@` of the URL.
    pub url_login: Option<String>,
    pub credentials: Option<PathBuf>,
    pub tls: Tls,
}

pub struct Tls {
    pub authority: Option<PathBuf>,
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

impl Access {
    /// A user who names a certificate expects encryption, so a server without TLS is then refused.
    pub(super) fn options(&self) -> Result<ConnectOptions> {
        let (mut options, Tls { authority, certificate, key }) = (self.login()?, &self.tls);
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
    fn login(&self) -> Result<ConnectOptions> {
        if let Some(login) = &self.url_login {
            return Ok(password_or_token(login, |part| percent_decode_str(part).decode_utf8_lossy().into_owned()));
        }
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

fn login_from_file(path: &Path) -> Result<ConnectOptions> {
    let content = text::read(path, MAX_CREDENTIALS_BYTES)?;
    let content = content.trim();
    let help = || format!("{} must hold USER:PASSWORD, a token or an NKey seed, or be a .creds file", path.display());
    if content.contains("BEGIN NATS USER JWT") {
        return ConnectOptions::with_credentials(&format!("{content}\n")).ok().with_context(help);
    }
    ensure!(content.lines().count() == 1, help());
    let is_seed = content.starts_with("SU") && content.len() == NKEY_SEED_LENGTH && !content.contains(':');
    Ok(if is_seed { ConnectOptions::with_nkey(content.to_owned()) } else { password_or_token(content, str::to_owned) })
}

fn password_or_token(login: &str, decode: impl Fn(&str) -> String) -> ConnectOptions {
    match login.split_once(':') {
        Some((user, password)) => ConnectOptions::with_user_and_password(decode(user), decode(password)),
        None => ConnectOptions::with_token(decode(login)),
    }
}

fn env_var(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn path_or_env_var(path: &Option<PathBuf>, name: &str) -> Option<PathBuf> {
    path.clone().or_else(|| env_var(name).map(PathBuf::from))
}
