//! Which requests are answered.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::header;
use axum::http::uri::Authority;
use subtle::ConstantTimeEq;

const FOREIGN_HOST: &str = "This server answers only under the name localhost, or under a loopback address.";
const NO_TOKEN: &str = "Open the URL that `highlander serve` printed, which holds its token.";

pub enum Access {
    /// Only this machine can connect. A page from elsewhere could still have a browser do so, by a name of its own that
    /// resolves to loopback, so the request must name this machine.
    Loopback,
    /// Every path begins with this secret. The pages' links are relative, so they keep it.
    Token(String),
}

impl Access {
    pub fn on(address: IpAddr) -> Self {
        if is_loopback(address) { Self::Loopback } else { Self::Token(format!("{:032x}", rand::random::<u128>())) }
    }

    pub fn root_path(&self) -> String {
        match self {
            Self::Loopback => "/".to_owned(),
            Self::Token(token) => format!("/{token}/"),
        }
    }

    /// Returns the request's path below the root, or why it is refused.
    pub fn admit<'a>(&self, request: &'a Request) -> Result<&'a str, &'static str> {
        if matches!(self, Self::Loopback) && !names_this_machine(request) {
            return Err(FOREIGN_HOST);
        }
        let root = self.root_path();
        let (start, rest) = request.uri().path().split_at_checked(root.len()).ok_or(NO_TOKEN)?;
        if start.as_bytes().ct_eq(root.as_bytes()).into() { Ok(rest) } else { Err(NO_TOKEN) }
    }
}

fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

/// Any port is accepted, since a tunnel may have another one at its near end.
fn names_this_machine(request: &Request) -> bool {
    let is_local = |authority: &Authority| {
        let host = authority.host();
        let is_local =
            host.eq_ignore_ascii_case("localhost") || host.trim_matches(['[', ']']).parse().is_ok_and(is_loopback);
        is_local && !authority.as_str().contains('@')
    };
    let mut hosts = request.headers().get_all(header::HOST).iter().peekable();
    hosts.peek().is_some()
        && hosts.all(|host| Authority::try_from(host.as_bytes()).is_ok_and(|authority| is_local(&authority)))
        && request.uri().authority().is_none_or(is_local)
}
