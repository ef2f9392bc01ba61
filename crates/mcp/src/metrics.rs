use std::time::Duration;

use prometheus_client::{
    encoding::prometheus_text,
    metrics::{counter::Counter, family::Family, gauge::ConstGauge, histogram::Histogram},
    registry::Registry,
};

const BUCKET_SECONDS: [f64; 7] = [0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1.0];

/// How many pages a server that can serve has, and how many it has lost or soon will.
#[derive(Clone, Copy, Default)]
pub(crate) struct Health {
    pub(crate) indexed: usize,
    pub(crate) expired: usize,
    pub(crate) expiring_soon: usize,
}

/// Counts of what the server did. No label holds a query, a path or any text of a client's.
pub(crate) struct Metrics {
    pub(crate) served: Counter,
    pub(crate) withheld: Counter,
    calls: Family<[(&'static str, &'static str); 2], Counter>,
    responses: Family<[(&'static str, u16); 1], Counter>,
    seconds: Histogram,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        Self {
            served: Counter::default(),
            withheld: Counter::default(),
            calls: Family::default(),
            responses: Family::default(),
            seconds: Histogram::new(BUCKET_SECONDS),
        }
    }

    pub(crate) fn called(&self, tool: &'static str, outcome: &'static str, took: Duration) {
        self.calls.get_or_create(&[("tool", tool), ("outcome", outcome)]).inc();
        self.seconds.observe(took.as_secs_f64());
    }

    pub(crate) fn responded(&self, status: u16) {
        self.responses.get_or_create(&[("status", status)]).inc();
    }

    /// The Prometheus text format. `health` is `None` while no request can be served.
    pub(crate) fn render(&self, health: Option<Health>, sync_age: Option<u64>) -> String {
        let Health { indexed, expired, expiring_soon } = health.unwrap_or_default();
        let mut registry = Registry::with_prefix("ziggurat");
        for (name, help, value) in [
            ("ready", "Whether requests can be served", health.is_some().into()),
            ("pages_indexed", "Pages that the last build admitted", indexed),
            ("pages_expired", "Signed pages that are not served until they are renewed", expired),
            ("pages_expiring_soon", "Pages that expire within 14 days", expiring_soon),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        if let Some(seconds) = sync_age.map(ConstGauge::new) {
            registry.register(
                "sync_age_seconds",
                "The time since the last sync that succeeded",
                seconds,
            );
        }
        registry.register("pages_served", "Hits and bodies that verified", self.served.clone());
        registry.register(
            "pages_withheld",
            "Matches that no longer verified",
            self.withheld.clone(),
        );
        registry.register("tool_calls", "Tool calls, by outcome", self.calls.clone());
        registry.register("http_responses", "HTTP responses, by status", self.responses.clone());
        registry.register("tool_call_seconds", "The time that calls took", self.seconds.clone());

        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_text::encode(&mut text, &registry);
        text
    }
}
