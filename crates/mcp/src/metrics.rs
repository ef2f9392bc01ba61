use std::{collections::BTreeMap, fmt::Write, time::Duration};

use parking_lot::Mutex;

const BUCKET_SECONDS: [f64; 7] = [0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1.0];

/// Counts of what the server did. No label holds a query, a path or any text of a client's.
#[derive(Default)]
pub(crate) struct Metrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    calls: BTreeMap<(&'static str, &'static str), u64>,
    responses: BTreeMap<u16, u64>,
    at_most: [u64; BUCKET_SECONDS.len()],
    seconds: f64,
    served: usize,
    withheld: usize,
}

impl Metrics {
    pub(crate) fn called(&self, tool: &'static str, outcome: &'static str, took: Duration) {
        let (mut counts, seconds) = (self.0.lock(), took.as_secs_f64());
        *counts.calls.entry((tool, outcome)).or_default() += 1;
        counts.seconds += seconds;
        for (count, bound) in counts.at_most.iter_mut().zip(BUCKET_SECONDS) {
            *count += u64::from(seconds <= bound);
        }
    }

    pub(crate) fn verified(&self, served: usize, withheld: usize) {
        let mut counts = self.0.lock();
        counts.served += served;
        counts.withheld += withheld;
    }

    pub(crate) fn responded(&self, status: u16) {
        *self.0.lock().responses.entry(status).or_default() += 1;
    }

    /// The Prometheus text format. `indexed` is nothing while no request can be served.
    pub(crate) fn render(&self, indexed: Option<usize>) -> String {
        let (counts, mut text) = (self.0.lock(), String::new());
        let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
            let _ = writeln!(text, "# HELP ziggurat_{name} {help}\n# TYPE ziggurat_{name} {kind}");
            samples.iter().for_each(|sample| _ = writeln!(text, "ziggurat_{name}{sample}"));
        };
        let only = |value: usize| vec![format!(" {value}")];
        family("ready", "gauge", "Whether requests can be served.", only(indexed.is_some().into()));
        family(
            "pages_indexed",
            "gauge",
            "Pages that the last build admitted.",
            only(indexed.unwrap_or(0)),
        );
        family(
            "pages_served_total",
            "counter",
            "Hits and bodies that verified.",
            only(counts.served),
        );
        family(
            "pages_withheld_total",
            "counter",
            "Matches that no longer verified.",
            only(counts.withheld),
        );

        let calls = counts
            .calls
            .iter()
            .map(|((tool, code), count)| format!("{{tool=\"{tool}\",outcome=\"{code}\"}} {count}"));
        family("tool_calls_total", "counter", "Tool calls, by outcome.", calls.collect());
        let responses = counts
            .responses
            .iter()
            .map(|(status, count)| format!("{{status=\"{status}\"}} {count}"));
        family(
            "http_responses_total",
            "counter",
            "HTTP responses, by status.",
            responses.collect(),
        );

        let total: u64 = counts.calls.values().sum();
        let buckets = BUCKET_SECONDS
            .iter()
            .zip(counts.at_most)
            .map(|(bound, count)| format!("_bucket{{le=\"{bound}\"}} {count}"));
        let totals = [
            format!("_bucket{{le=\"+Inf\"}} {total}"),
            format!("_sum {}", counts.seconds),
            format!("_count {total}"),
        ];
        family(
            "tool_call_seconds",
            "histogram",
            "The time that tool calls took.",
            buckets.chain(totals).collect(),
        );
        text
    }
}
