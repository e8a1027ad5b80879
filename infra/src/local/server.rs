//! Loopback listeners, and the accept loops on them.

use std::{
    error::Error,
    io,
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use hyper::{
    Request, Response,
    body::{Body, Incoming},
    server::conn::http1,
    service::Service,
};
use hyper_util::rt::TokioIo;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

pub type BoxError = Box<dyn Error + Send + Sync>;

pub fn http_url(address: SocketAddr) -> String {
    format!("http://{address}")
}

pub async fn listen() -> io::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await
}

/// Serves each connection in its own task. Dropping the future closes every connection.
pub async fn accept<F>(listener: TcpListener, serve: impl Fn(TcpStream) -> F)
where
    F: Future<Output: Send> + Send + 'static,
{
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let _ = stream.set_nodelay(true);
                while connections.try_join_next().is_some() {}
                connections.spawn(serve(stream));
            }
            Err(error) => {
                tracing::warn!(%error, "could not accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// Serves HTTP/1. An error from the service closes the connection without a reply.
pub async fn serve_http<S, B>(listener: TcpListener, service: S)
where
    S: Service<Request<Incoming>, Response = Response<B>> + Clone + Send + 'static,
    S::Future: Send,
    S::Error: Into<BoxError>,
    B: Body<Data: Send, Error: Into<BoxError>> + Send + 'static,
{
    let serve =
        move |stream| http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone());
    accept(listener, serve).await;
}

/// Serves the router on a free loopback port, and returns its address.
pub async fn start(router: axum::Router, services: &mut JoinSet<()>) -> io::Result<SocketAddr> {
    let listener = listen().await?;
    let address = listener.local_addr()?;
    services.spawn(serve_http(listener, hyper_util::service::TowerToHyperService::new(router)));
    Ok(address)
}
