//! MCP over standard input and output.

use std::{
    io,
    num::NonZeroU32,
    sync::Arc,
    time::{Duration, Instant},
};

use rmcp::{
    RoleServer, ServerHandler,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use tokio::sync::watch;
use ziggurat_canon::Limit;

use crate::RateLimit;

/// How many answers may wait for a client that does not read, before the server stops reading.
const MAX_UNSENT: usize = 32;

/// Serves one client until standard input closes. Past the rate, the client waits.
pub fn serve(server: impl ServerHandler, calls_per_second: NonZeroU32) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let lines = AsyncRwTransport::new_server(tokio::io::stdin(), tokio::io::stdout());
        let transport = Paced {
            lines: lines.with_max_line_length(Limit::MESSAGE.bytes() as usize),
            rate: RateLimit::new(calls_per_second, Duration::from_secs(1)),
            has_turn: false,
            unsent: Arc::new(watch::Sender::new(0)),
        };
        // Without a handshake to get wrong, a stray first message cannot end the server.
        rmcp::service::serve_directly(server, transport, None).waiting().await
    });
    // The thread that reads standard input may be blocked for good.
    runtime.shutdown_background();
    served.map(drop).map_err(io::Error::other)
}

/// Reads the next message only when the rate allows it and the client is taking its answers.
struct Paced<T> {
    lines: T,
    rate: RateLimit,
    /// `receive` is dropped whenever an answer goes out, and must not pay twice.
    has_turn: bool,
    unsent: Arc<watch::Sender<usize>>,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Paced<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        let (sending, unsent) = (self.lines.send(message), self.unsent.clone());
        unsent.send_modify(|count| *count += 1);
        async move {
            let sent = sending.await;
            unsent.send_modify(|count| *count -= 1);
            sent
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while !self.has_turn {
            match self.rate.take(Instant::now()) {
                Ok(()) => self.has_turn = true,
                Err(wait) => tokio::time::sleep(wait).await,
            }
        }
        // Lets the last call run, so that its answer is counted before the next is read.
        tokio::task::yield_now().await;
        let mut unsent = self.unsent.subscribe();
        unsent.wait_for(|count| *count < MAX_UNSENT).await.ok()?;
        let message = self.lines.receive().await;
        if message.is_none() {
            unsent.wait_for(|count| *count == 0).await.ok()?;
        }
        self.has_turn = false;
        message
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.lines.close().await
    }
}
