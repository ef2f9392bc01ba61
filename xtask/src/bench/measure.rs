use std::{
    fs,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use ziggurat_testkit::{Client, settle};

use super::workload::Workload;

/// Times in milliseconds, and memory in MiB.
#[derive(Clone, Copy, Debug)]
pub(super) struct Figures {
    pub(super) build: f64,
    pub(super) first_answer: f64,
    pub(super) search_p95: f64,
    pub(super) memory: f64,
}

pub(super) fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = work();
    (milliseconds(started.elapsed()), result)
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub(super) fn quantile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() as f64 * share).ceil() as usize).max(1) - 1]
}

pub(super) fn median_of(runs: usize, run: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    Ok(quantile((0..runs).map(run).collect::<Result<_>>()?, 0.5))
}

pub(super) fn serving(workload: &Workload) -> Result<Figures> {
    eprintln!("measuring {} pages", workload.pages);
    let build = median_of(if workload.pages > 10_000 { 1 } else { 3 }, |_| {
        for folder in ["state", "cache"] {
            let _ = fs::remove_dir_all(workload.vault.outside(folder));
        }
        for profile in ["gold", "review", "evidence"] {
            let _ = fs::remove_file(
                workload.vault.root.join(format!(".ziggurat/{profile}-index.json")),
            );
        }
        build(workload)
    })?;
    settle();

    let search = |client: &mut Client, query: &str| {
        client
            .request("tools/call", json!({"name": "search_context", "arguments": {"query": query}}))
    };
    let hits = |answer: &Value| {
        serde_json::from_str::<Vec<Value>>(answer["result"]["content"][0]["text"].as_str()?).ok()
    };
    let paths = |answer: &Value| {
        Some(
            hits(answer)?.iter().filter_map(|hit| hit["path"].as_str().map(String::from)).collect(),
        )
    };
    sessions(workload, build, || workload.program.serve(&["mcp"]), search, paths)
}

/// Starts a server three times, runs every query in each from the first on, and takes medians. One
/// start is so short that a hiccup decides it, so there are more of those.
pub(super) fn sessions(
    workload: &Workload,
    build: f64,
    start: impl Fn() -> Client,
    search: impl Fn(&mut Client, &str) -> Value,
    paths_in: impl Fn(&Value) -> Option<Vec<String>>,
) -> Result<Figures> {
    let first_answer = median_of(11, |run| {
        let (started, mut client) = timed(&start);
        let answer = search(&mut client, &workload.queries[run].1);
        ensure!(paths_in(&answer).is_some(), "a search failed: {answer}");
        let time = started + milliseconds(client.round_trip);
        client.close();
        Ok(time)
    })?;
    let mut runs = Vec::new();
    for _ in 0..3 {
        let mut client = start();
        let ask = |(_, query): &(String, String)| {
            (search(&mut client, query), milliseconds(client.round_trip))
        };
        let (answers, times): (Vec<Value>, Vec<f64>) = workload.queries.iter().map(ask).unzip();
        let mut right = 0;
        for ((page, _), answer) in workload.queries.iter().zip(&answers) {
            let paths = paths_in(answer).with_context(|| format!("a search failed: {answer}"))?;
            right += usize::from(
                paths.iter().any(|path| path.rsplit('/').next() == page.rsplit('/').next()),
            );
        }
        // Many queries are only common words, which fit other pages as well as their own.
        ensure!(
            right * 3 > answers.len(),
            "only {right} queries found the page that they came from"
        );
        runs.push([quantile(times, 0.95), peak_memory(client.process_id())?]);
        client.close();
    }
    let [search_p95, memory] =
        [0, 1].map(|at| quantile(runs.iter().map(|run| run[at]).collect(), 0.5));
    Ok(Figures { build, first_answer, search_p95, memory })
}

/// The time of one `build`, which must admit every page.
pub(super) fn build(workload: &Workload) -> Result<f64> {
    let (time, output) = timed(|| workload.program.run(&["build", "--strict"]));
    ensure!(
        output.ok().stdout.contains(&format!(" {} pages admitted", workload.pages)),
        "pages were left out"
    );
    Ok(time)
}

pub(super) fn read_p95(workload: &Workload) -> Result<f64> {
    let mut client = workload.program.serve(&["mcp"]);
    let times = workload.queries.iter().map(|(_, query)| {
        let hit = client.search(query).map_err(|code| anyhow!(code))?[0].take();
        let page = client.read(&hit);
        let path = hit["path"].as_str().context("a query found nothing")?;
        ensure!(
            page.is_ok_and(|page| page["body"] == workload.vault.body_of(path)),
            "{path} was read wrong"
        );
        Ok(milliseconds(client.round_trip))
    });
    Ok(quantile(times.collect::<Result<_>>()?, 0.95))
}

/// The median time of a command that must succeed.
pub(super) fn command(workload: &Workload, arguments: &[&str]) -> f64 {
    quantile((0..5).map(|_| timed(|| workload.program.run(arguments).ok()).0).collect(), 0.5)
}

/// The peak resident memory of a process, which may be the child of a launcher. Linux only.
pub(super) fn peak_memory(process: u32) -> Result<f64> {
    let children =
        fs::read_to_string(format!("/proc/{process}/task/{process}/children")).unwrap_or_default();
    if let Some(child) = children.split_whitespace().next() {
        return peak_memory(child.parse()?);
    }
    let status = fs::read_to_string(format!("/proc/{process}/status"))
        .context("memory is measured on Linux only")?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak memory")?;
    Ok(peak.trim().trim_end_matches(" kB").parse::<f64>()? / 1024.0)
}
