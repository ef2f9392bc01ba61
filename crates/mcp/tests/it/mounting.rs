//! The server inside a caller's own router and runtime.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use axum::{Router, body::Body, routing::get};
use http_body_util::BodyExt;
use hyper::Request;
use parking_lot::Mutex;
use serde_json::json;
use tower_service::Service;
use ziggurat_index::GoldReader;
use ziggurat_mcp::{
    DEFAULT_CALLS_PER_SECOND, McpServer, ServerEvent,
    http::{Access, McpService},
};
use ziggurat_state::{Home, Site};
use ziggurat_testkit::{Vault, days_ago, seconds_ago};
use ziggurat_vault::Root;

const TOKEN: &str = "0123456789abcdef";

fn router(vault: &Vault, observer: impl Fn(ServerEvent<'_>) + Send + Sync + 'static) -> Router {
    vault.signed_page("watering", "Water at sunrise.\n");
    let root = Root::open(vault.root.as_path().try_into().unwrap()).unwrap();
    let [state, cache] = ["state", "cache"].map(|name| vault.outside(name));
    let home = Home::new(state.as_path().try_into().unwrap(), cache.as_path().try_into().unwrap());
    let (site, now) = (Site::new(root.reader(), home), || seconds_ago(0).parse().unwrap());
    ziggurat_index::build(&site, &root.index_writer(), now(), &|_, _| ()).unwrap();

    let server = McpServer::new(GoldReader::new(site), ziggurat_canon::Clock::new(now), observer);
    let access = Access::new("127.0.0.1:80".parse().unwrap(), Some(TOKEN)).unwrap();
    let memory = McpService::new(server, access, DEFAULT_CALLS_PER_SECOND);
    Router::new()
        .route("/ping", get(async || "pong"))
        .route_service("/api/agents", memory.clone())
        .nest_service("/memory", memory)
}

async fn ask(mut router: Router, method: &str, path: &str, token: &str) -> (u16, String) {
    let params = json!({"name": "search_context", "arguments": {"query": "water"}});
    let search = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let request = (Request::builder().method(method).uri(path))
        .header("host", "localhost")
        .header("authorization", format!("Bearer {token}"))
        .header("content-type", "application/json")
        .header("accept", "application/json, text/event-stream");
    let response =
        router.call(request.body(Body::from(search.to_string())).unwrap()).await.unwrap();
    let status = response.status().as_u16();
    let body = response.into_body().collect().await.unwrap().to_bytes();
    (status, String::from_utf8(body.into()).unwrap())
}

#[tokio::test]
async fn it_answers_wherever_it_is_mounted_and_still_wants_its_token() {
    let vault = Vault::new();
    let router = router(&vault, |_| ());
    for path in ["/api/agents", "/memory", "/memory/mcp"] {
        assert!(ask(router.clone(), "POST", path, TOKEN).await.1.contains("sunrise"), "{path}");
        assert_eq!(ask(router.clone(), "POST", path, "wrong").await.0, 401, "{path}");
    }
    assert_eq!(ask(router.clone(), "GET", "/memory/healthz", "none").await.0, 200);
    let (_, metrics) = ask(router, "GET", "/memory/metrics", TOKEN).await;
    assert!(metrics.contains("\nziggurat_pages_served_total 3\n"), "{metrics}");
}

#[tokio::test]
async fn the_health_check_and_the_metrics_count_expired_and_expiring_pages() {
    let vault = Vault::new();
    for (name, age) in [("old", 91), ("older", 95), ("aging", 85)] {
        let dated = vault.page(name, "Text.\n").with("reviewed_at", days_ago(age));
        vault.put_signed(&dated.with("last_verified", days_ago(age)));
    }
    let router = router(&vault, |_| ());
    let health = json!({"status": "ok", "pages_expired": 2, "pages_expiring_soon": 1}).to_string();
    assert_eq!(ask(router.clone(), "GET", "/memory/healthz", "none").await, (200, health));
    let (_, metrics) = ask(router, "GET", "/memory/metrics", TOKEN).await;
    for sample in ["ziggurat_pages_expired 2", "ziggurat_pages_expiring_soon 1"] {
        assert!(metrics.lines().any(|line| line == sample), "{metrics}");
    }
}

#[tokio::test(flavor = "current_thread")]
async fn other_routes_answer_while_a_call_is_stuck_on_a_runtime_of_one_thread() {
    let (vault, stuck) = (Vault::new(), Arc::new(tokio::sync::Notify::new()));
    let (release, released) = mpsc::channel();
    let (released, is_stuck) = (Mutex::new(released), stuck.clone());
    let router = router(&vault, move |event| {
        if matches!(event, ServerEvent::Served { .. }) {
            is_stuck.notify_one();
            released.lock().recv_timeout(Duration::from_secs(10)).expect("the runtime was blocked");
        }
    });
    let search = tokio::spawn(ask(router.clone(), "POST", "/memory", TOKEN));
    stuck.notified().await;
    assert_eq!(ask(router, "GET", "/ping", "").await.1, "pong");
    release.send(()).unwrap();
    assert!(search.await.unwrap().1.contains("sunrise"));
}
