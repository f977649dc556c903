//! The web server that shows a folder of runs. It only reads.

mod access;
mod pages;

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use access::Access;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::{task, time};

use crate::report::POLICY;
use crate::run::history::History;

/// Further connections wait until one of these has ended.
const MAX_CONNECTIONS: usize = 200;
/// A connection is closed when it has not sent a whole request for this long.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

pub struct Server {
    listener: TcpListener,
    pub address: SocketAddr,
    access: Access,
}

struct Site {
    access: Access,
    history: History,
}

impl Server {
    pub async fn bind(addresses: &[SocketAddr]) -> io::Result<Self> {
        let listener = TcpListener::bind(addresses).await?;
        let address = listener.local_addr()?;
        Ok(Self { listener, address, access: Access::on(address.ip()) })
    }

    /// The index's URL, with any token, on a host that is given as `HOST:PORT`.
    pub fn url(&self, host: impl std::fmt::Display) -> String {
        format!("http://{host}{}", self.access.root_path())
    }

    pub async fn serve(self, history: History) -> Infallible {
        let site = Arc::new(Site { access: self.access, history });
        let service = TowerToHyperService::new(Router::new().fallback(respond).with_state(site));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(REQUEST_TIMEOUT);
        let connections = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        loop {
            let permit = connections.clone().acquire_owned().await;
            match self.listener.accept().await {
                Ok((stream, _)) => {
                    let connection = http.serve_connection(TokioIo::new(stream), service.clone());
                    tokio::spawn(async move { drop((connection.await, permit)) });
                }
                // The process may have run out of descriptors for a moment.
                Err(_) => time::sleep(ACCEPT_RETRY).await,
            }
        }
    }
}

async fn respond(State(site): State<Arc<Site>>, request: Request) -> Response {
    let mut response = match site.access.admit(&request).map(String::from) {
        Err(refusal) => (StatusCode::FORBIDDEN, refusal).into_response(),
        Ok(_) if ![Method::GET, Method::HEAD].contains(request.method()) => {
            (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")], "This server only reads.").into_response()
        }
        Ok(path) => match task::spawn_blocking(move || pages::get(&site.history, &path)).await {
            Ok(response) => response,
            Err(_) => (StatusCode::INTERNAL_SERVER_ERROR, "The server panicked, which is a bug.").into_response(),
        },
    };
    response.headers_mut().extend(
        [
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::X_FRAME_OPTIONS, "DENY"),
            (header::REFERRER_POLICY, "no-referrer"),
            (header::CACHE_CONTROL, "no-store"),
        ]
        .map(|(name, value)| (name, HeaderValue::from_static(value))),
    );
    response
}
