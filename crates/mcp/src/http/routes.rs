use std::{
    convert::Infallible,
    net::IpAddr,
    num::NonZeroU32,
    sync::Arc,
    time::{Duration, Instant},
};

use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::{
    Method, Request, StatusCode,
    body::{Body, Bytes, Incoming},
    header::{self, HeaderValue},
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::json;
use tokio::{sync::Semaphore, time::timeout};
use ziggurat_canon::Limit;

use super::Access;
use crate::{MemoryServer, RateLimit};

const MAX_REQUESTS_AT_ONCE: usize = 128;
/// How long a request may take, from the end of its head to the start of its answer.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

pub(super) struct Routes {
    server: MemoryServer,
    mcp: StreamableHttpService<MemoryServer, NeverSessionManager>,
    access: Access,
    rate: RateLimit,
    places: Semaphore,
}

impl Routes {
    pub(super) fn new(
        mut server: MemoryServer,
        access: Access,
        calls_per_second: NonZeroU32,
    ) -> Self {
        server.shares_threads = true;
        // `Access` checks Host and Origin, for every route alike.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(Limit::MESSAGE.bytes() as usize);
        let handler = server.clone();
        Self {
            mcp: StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config),
            server,
            access,
            rate: RateLimit::new(calls_per_second, Duration::from_secs(1)),
            places: Semaphore::new(MAX_REQUESTS_AT_ONCE),
        }
    }

    pub(super) async fn respond(&self, request: Request<Incoming>, reached_at: IpAddr) -> Response {
        let response = timeout(REQUEST_TIMEOUT, self.route(request, reached_at)).await;
        let response = response.unwrap_or_else(|_| plain(StatusCode::REQUEST_TIMEOUT));
        self.server.metrics().responded(response.status().as_u16());
        response
    }

    async fn route(&self, request: Request<Incoming>, reached_at: IpAddr) -> Response {
        let (path, is_get) =
            (request.uri().path(), matches!(*request.method(), Method::GET | Method::HEAD));
        if !self.access.is_ours(request.headers(), reached_at) {
            return plain(StatusCode::FORBIDDEN);
        }
        // A load balancer's probe has no token, and learns only a code.
        if path != "/healthz" && !self.access.is_authorized(request.headers()) {
            return with_header(
                plain(StatusCode::UNAUTHORIZED),
                header::WWW_AUTHENTICATE,
                "Bearer",
            );
        }
        if request.body().size_hint().lower() > Limit::MESSAGE.bytes() {
            return plain(StatusCode::PAYLOAD_TOO_LARGE);
        }
        let Ok(_place) = self.places.try_acquire() else {
            return try_later(StatusCode::SERVICE_UNAVAILABLE);
        };
        match path {
            "/mcp" if self.rate.take(Instant::now()).is_err() => {
                try_later(StatusCode::TOO_MANY_REQUESTS)
            }
            "/mcp" => self.mcp.handle(request).await,
            "/healthz" if is_get => {
                let (status, body) = match self.check().await {
                    Ok(_) => (StatusCode::OK, json!({"status": "ok"})),
                    Err(code) => (
                        StatusCode::SERVICE_UNAVAILABLE,
                        json!({"status": "refusing", "code": code}),
                    ),
                };
                typed(status, "application/json", body.to_string())
            }
            "/metrics" if is_get => {
                let text = self.server.metrics().render(self.check().await.ok());
                typed(StatusCode::OK, "text/plain; version=0.0.4; charset=utf-8", text)
            }
            "/healthz" | "/metrics" => {
                with_header(plain(StatusCode::METHOD_NOT_ALLOWED), header::ALLOW, "GET, HEAD")
            }
            _ => plain(StatusCode::NOT_FOUND),
        }
    }

    async fn check(&self) -> Result<usize, &'static str> {
        let server = self.server.clone();
        let checked = tokio::task::spawn_blocking(move || server.check()).await;
        checked.map_err(|_| "interrupted")?.map_err(|refusal| refusal.code)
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
