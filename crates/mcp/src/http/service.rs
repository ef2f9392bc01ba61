use std::{
    convert::Infallible,
    fmt,
    net::IpAddr,
    num::NonZeroU32,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::{
    Method, Request, StatusCode,
    body::{Body, Bytes},
    header::{self, HeaderValue},
};
use prometheus_client::encoding::prometheus_text;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::json;
use tokio::{sync::Semaphore, time::timeout};
use ziggurat_canon::Limit;

use super::Access;
use crate::{McpServer, RateLimit, metrics::Health};

const MAX_REQUESTS_AT_ONCE: usize = 128;
/// How long a request may take, from the end of its headers to the start of its answer.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

/// The server as a Tower service, for a router and a Tokio runtime of your own.
///
/// It checks [`Access`] and applies the limits on rate, size and time. It answers MCP at whatever
/// path it is mounted on, and gives the health check and the metrics at a path that ends in
/// `/healthz` or `/metrics`. Files are read on Tokio's blocking threads.
///
/// ```
/// # use ziggurat_mcp::{DEFAULT_CALLS_PER_SECOND, McpServer, http::{Access, McpService}};
/// fn routes(server: McpServer, access: Access) -> axum::Router {
///     let memory = McpService::new(server, access, DEFAULT_CALLS_PER_SECOND);
///     axum::Router::new().nest_service("/memory", memory)
/// }
/// ```
#[derive(Clone)]
pub struct McpService(Arc<Shared>);

struct Shared {
    server: McpServer,
    mcp: StreamableHttpService<McpServer, NeverSessionManager>,
    access: Access,
    rate: RateLimit,
    slots: Semaphore,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Route {
    Mcp,
    Health,
    Metrics,
    Unknown,
}

impl Route {
    pub(super) fn at(path: &str) -> Self {
        match path {
            "/mcp" => Self::Mcp,
            "/healthz" => Self::Health,
            "/metrics" => Self::Metrics,
            _ => Self::Unknown,
        }
    }

    /// A router may or may not strip the path that the service is mounted on.
    fn when_mounted(path: &str) -> Self {
        match Self::at(&path[path.rfind('/').unwrap_or(0)..]) {
            Self::Unknown => Self::Mcp,
            known => known,
        }
    }
}

impl McpService {
    /// A service that takes at most `calls_per_second`, from all clients together.
    pub fn new(server: McpServer, access: Access, calls_per_second: NonZeroU32) -> Self {
        // `Access` checks Host and Origin, for every route alike.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(Limit::MESSAGE.bytes() as usize);
        let handler = server.clone();
        Self(Arc::new(Shared {
            mcp: StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config),
            server,
            access,
            rate: RateLimit::new(calls_per_second, Duration::from_secs(1)),
            slots: Semaphore::new(MAX_REQUESTS_AT_ONCE),
        }))
    }

    pub(super) async fn respond<B>(
        &self,
        request: Request<B>,
        route: Route,
        reached_at: IpAddr,
    ) -> Response
    where
        B: Body<Error: fmt::Display> + Send + 'static,
    {
        let response = timeout(REQUEST_TIMEOUT, self.0.answer(request, route, reached_at)).await;
        let response = response.unwrap_or_else(|_| plain(StatusCode::REQUEST_TIMEOUT));
        self.0.server.metrics().responded(response.status().as_u16());
        response
    }
}

impl<B> tower_service::Service<Request<B>> for McpService
where
    B: Body<Data: Send, Error: fmt::Display> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (service, route) = (self.clone(), Route::when_mounted(request.uri().path()));
        Box::pin(async move { Ok(service.respond(request, route, service.0.access.address).await) })
    }
}

impl fmt::Debug for McpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpService").finish_non_exhaustive()
    }
}

impl Shared {
    async fn answer<B>(&self, request: Request<B>, route: Route, reached_at: IpAddr) -> Response
    where
        B: Body<Error: fmt::Display> + Send + 'static,
    {
        if !self.access.is_ours(&request, reached_at) {
            return plain(StatusCode::FORBIDDEN);
        }
        // A load balancer's probe has no token, and learns only a code and some counts.
        if route != Route::Health && !self.access.is_authorized(request.headers()) {
            let refusal = plain(StatusCode::UNAUTHORIZED);
            return with_header(refusal, header::WWW_AUTHENTICATE, "Bearer");
        }
        if request.body().size_hint().lower() > Limit::MESSAGE.bytes() {
            return plain(StatusCode::PAYLOAD_TOO_LARGE);
        }
        let Ok(_slot) = self.slots.try_acquire() else {
            return try_later(StatusCode::SERVICE_UNAVAILABLE);
        };
        let is_get = matches!(*request.method(), Method::GET | Method::HEAD);
        match route {
            Route::Mcp if self.rate.take(Instant::now()).is_err() => {
                try_later(StatusCode::TOO_MANY_REQUESTS)
            }
            Route::Mcp => self.mcp.handle(request).await,
            Route::Health if is_get => {
                let (health, sync_age) = self.check().await;
                let (status, mut body) = match health {
                    Ok(Health { expired, expiring_soon, .. }) => (
                        StatusCode::OK,
                        json!({
                            "status": "ok", "pages_expired": expired, "pages_expiring_soon": expiring_soon,
                        }),
                    ),
                    Err(code) => (
                        StatusCode::SERVICE_UNAVAILABLE,
                        json!({"status": "refusing", "code": code}),
                    ),
                };
                sync_age.into_iter().for_each(|seconds| body["sync_age_seconds"] = seconds.into());
                typed(status, "application/json", body.to_string())
            }
            Route::Metrics if is_get => {
                let (health, sync_age) = self.check().await;
                let text = self.server.metrics().render(health.ok(), sync_age);
                typed(StatusCode::OK, prometheus_text::CONTENT_TYPE, text)
            }
            Route::Health | Route::Metrics => {
                with_header(plain(StatusCode::METHOD_NOT_ALLOWED), header::ALLOW, "GET, HEAD")
            }
            Route::Unknown => plain(StatusCode::NOT_FOUND),
        }
    }

    /// The health, with the seconds since the last sync.
    async fn check(&self) -> (Result<Health, &'static str>, Option<u64>) {
        let server = self.server.clone();
        let check = move || (server.health().map_err(|refusal| refusal.code), server.sync_age());
        tokio::task::spawn_blocking(check).await.unwrap_or((Err("interrupted"), None))
    }
}

fn typed(status: StatusCode, content_type: &'static str, body: String) -> Response {
    let mut response = Response::new(Full::from(body).boxed());
    *response.status_mut() = status;
    with_header(response, header::CONTENT_TYPE, content_type)
}

fn plain(status: StatusCode) -> Response {
    typed(status, "text/plain", format!("{status}\n"))
}

fn try_later(status: StatusCode) -> Response {
    with_header(plain(status), header::RETRY_AFTER, "1")
}

fn with_header(mut response: Response, name: header::HeaderName, value: &'static str) -> Response {
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}
