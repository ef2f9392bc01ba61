//! Stateless streamable HTTP at `/mcp`, with `/healthz` and `/metrics`. TLS is a proxy's job.
//!
//! [`serve`] runs a whole server. To share a runtime and a router of your own, mount an
//! [`McpService`].

mod access;
mod service;

use std::{
    convert::Infallible, io, net::TcpListener, num::NonZeroU32, pin::pin, sync::Arc, time::Duration,
};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::TcpStream,
    sync::{Semaphore, watch},
    time::{sleep, timeout},
};

use self::service::Route;
pub use self::{
    access::{Access, AccessError},
    service::McpService,
};
use crate::McpServer;

const MAX_CONNECTIONS: u32 = 512;
const MAX_HEADER_BYTES: usize = 16 * 1024;
/// How long a request's headers may take to arrive, and an open connection may idle.
const HEAD_TIMEOUT: Duration = Duration::from_secs(15);
/// Ends connections whose clients never read, which no other timeout would.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(600);
/// How long requests under way may take once their connection is being closed.
const GRACE: Duration = Duration::from_secs(10);
const BUSY: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

/// Serves until SIGINT or SIGTERM, then finishes the requests under way.
///
/// It blocks, and starts a runtime of its own.
///
/// # Errors
///
/// Fails if the runtime cannot start, or cannot use the listener or watch for signals.
pub fn serve(
    server: McpServer,
    listener: TcpListener,
    access: Access,
    calls_per_second: NonZeroU32,
) -> io::Result<()> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.enable_all().max_blocking_threads(2 * threads).build()?;
    listener.set_nonblocking(true)?;
    let service = McpService::new(server, access, calls_per_second);
    let served = runtime
        .block_on(async { accept(tokio::net::TcpListener::from_std(listener)?, service).await });
    runtime.shutdown_background();
    served
}

async fn accept(listener: tokio::net::TcpListener, service: McpService) -> io::Result<()> {
    let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
    let (stop, stopping) = watch::channel(());
    let mut signal = pin!(stop_signal()?);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut signal => break,
        };
        let Ok((stream, _)) = accepted else {
            // Most likely there are no file descriptors left. Closing connections will free some.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Ok(slot) = slots.clone().try_acquire_owned() else {
            let _ = stream.into_std().and_then(|mut stream| io::Write::write(&mut stream, BUSY));
            continue;
        };
        let connection = converse(stream, service.clone(), stopping.clone());
        tokio::spawn(async move { (connection.await, slot) });
    }
    drop((listener, stop));
    let _ = slots.acquire_many(MAX_CONNECTIONS).await;
    Ok(())
}

async fn converse(
    stream: TcpStream,
    service: McpService,
    mut stopping: watch::Receiver<()>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let reached_at = stream.local_addr()?.ip();
    let service = service_fn(|request| async {
        let route = Route::at(request.uri().path());
        Ok::<_, Infallible>(service.respond(request, route, reached_at).await)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEADER_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        ended = &mut connection => return ended.map_err(io::Error::other),
        _ = timeout(MAX_CONNECTION_AGE, stopping.changed()) => {}
    }
    connection.as_mut().graceful_shutdown();
    timeout(GRACE, connection).await?.map_err(io::Error::other)
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
