//! The `serve` command, which shows the runs under a folder in a browser.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result};

use super::flags::HistoryFlags;
use super::launch::new_runtime;
use super::{Exit, terminal};
use crate::platform::{StopSignals, host_name, yield_to_other_programs};
use crate::serve::Server;

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const DEFAULT_PORT: u16 = 8464;

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander serve                          the runs under results/, for this machine
  highlander serve --listen 0.0.0.0:8464    for your phone too, at a URL with a secret token")]
pub struct Args {
    #[command(flatten)]
    history: HistoryFlags,
    /// HOST:PORT, or only one of them; port 0 is any free one [default: 127.0.0.1:8464, or else a free port]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let (history, listen) = (args.history.open()?, args.listen.unwrap_or_else(|| LOOPBACK.to_string()));
    let addresses = parse_addresses(listen.trim())
        .with_context(|| format!("`{listen}` is not an address; write one like --listen 127.0.0.1:{DEFAULT_PORT}"))?;
    yield_to_other_programs();
    let runtime = new_runtime()?;
    let outcome = runtime.block_on(async {
        let mut signals = StopSignals::listen().context("cannot listen for signals")?;
        let server = Server::bind(&addresses).await;
        let server =
            server.with_context(|| format!("cannot listen on {listen}; give --listen another address or port"))?;
        terminal::print(&(server.url(server.address) + "\n"));
        if server.address.ip().is_unspecified() {
            let host = format!("{}:{}", host_name(), server.address.port());
            terminal::note(&format!("On another device, open {}", server.url(host)));
        }
        terminal::note(&format!("Serving the runs under {}; Ctrl-C stops it", history.root.display()));
        tokio::select! {
            never = server.serve(history) => match never {},
            () = signals.next() => Ok(Exit::Interrupted),
        }
    });
    runtime.shutdown_background();
    outcome
}

/// Returns the addresses to try, in order. Without a port they have the default one, and then any free one.
fn parse_addresses(text: &str) -> io::Result<Vec<SocketAddr>> {
    let host = text.trim_matches(['[', ']']);
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        Ok(vec![(LOOPBACK, port).into()])
    } else if text.contains(':') && host.parse::<IpAddr>().is_err() {
        Ok(text.to_socket_addrs()?.collect())
    } else {
        Ok((host, DEFAULT_PORT).to_socket_addrs()?.chain((host, 0).to_socket_addrs()?).collect())
    }
}
