//! Speed, memory and search quality, on release builds and with every check on.
//!
//! Machines are noisy, so each target is a ratio between two figures of one run.

mod aged;
mod baseline;
mod collection;
mod embedding;
mod growth;
mod hook;
mod ingest;
mod measure;
mod model;
mod peer;
mod plot;
mod quality;
mod report;
mod sync;
mod triage;
mod workload;

use std::path::{Path, PathBuf};

use anyhow::Result;

use self::{measure::Figures, report::Report, workload::Workload};
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    part: Option<Part>,
    /// Compare with this qmd launcher in the same run
    #[arg(long, value_name = "PATH")]
    qmd: Option<PathBuf>,
    /// Also measure larger and older vaults, which takes minutes and 3 GB of disk
    #[arg(long)]
    growth: bool,
    /// Draw cost against size into this SVG file
    #[arg(long, value_name = "FILE", requires = "growth")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    model: model::Args,
    /// Measure this binary instead of building one
    #[arg(long, global = true, value_name = "PATH")]
    binary: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Score ranking and recall on collections of signed pages
    Quality(quality::Args),
    /// Measure only the rows for sync, which --growth includes
    Sync,
    /// Measure only the rows for the guard, which --growth includes
    Guard,
    /// Measure only the rows for `ingest --all` and triage, which --growth includes
    Notes,
}

/// The vault of 1,000 pages, with the figures that other rows are compared with.
struct Standard {
    workload: Workload,
    figures: Figures,
    peer: Option<Figures>,
    hook: f64,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let binary = args
        .binary
        .as_deref()
        .map_or_else(|| workspace::binary("release"), |path| Ok(std::path::absolute(path)?))?;
    let mut report = Report::default();
    match &args.part {
        Some(Part::Quality(quality)) => return quality::run(&binary, quality, &args.model),
        Some(Part::Sync) => return sync::run(&binary, &mut report).and_then(|()| report.finish()),
        Some(Part::Guard) => {
            return hook::guard(&binary, &mut report).and_then(|()| report.finish());
        }
        Some(Part::Notes) => {
            ingest::run(&binary, &mut report)?;
            return triage::run(&binary, &mut report).and_then(|()| report.finish());
        }
        None => {}
    }
    let standard = standard(&binary, args, &mut report)?;
    if args.growth {
        let sizes = growth::run(&binary, &standard, &mut report)?;
        aged::run(&binary, &mut report)?;
        hook::guard(&binary, &mut report)?;
        ingest::run(&binary, &mut report)?;
        triage::run(&binary, &mut report)?;
        sync::run(&binary, &mut report)?;
        args.plot.iter().try_for_each(|file| std::fs::write(file, plot::svg(&sizes)))?;
    }
    report.finish()
}

fn standard(binary: &Path, args: &Args, report: &mut Report) -> Result<Standard> {
    let workload = Workload::standard(binary, 1_000);
    let ours = measure::serving(&workload)?;
    let hook = hook::time(&workload)?;
    let peer =
        args.qmd.as_deref().map(|launcher| peer::measure(launcher, &workload)).transpose()?;
    let qmd = |figure: fn(&Figures) -> f64| ("qmd", peer.as_ref().map(figure));
    let first_answer = qmd(|it| it.first_answer);
    report.at_most("Cold `build`, ms", ours.build, qmd(|it| it.build), 1.0 / 10.0);
    report.at_most("Start to first answer, ms", ours.first_answer, first_answer, 1.0 / 75.0);
    report.at_most("Search p95, ms", ours.search_p95, qmd(|it| it.search_p95), 1.0 / 15.0);
    report.at_most("Server's peak memory, MiB", ours.memory, qmd(|it| it.memory), 1.0 / 7.0);
    report.at_most("`hook` by words, ms", hook, first_answer, 1.0 / 30.0);
    if args.model.embed(&workload.vault, &workload.program, "standard")? {
        let with_model = hook::time(&workload)?;
        report.at_most("`hook` with the model, ms", with_model, ("by words", Some(hook)), 4.0);
        report.at_most("The same, ms", with_model, first_answer, 1.0 / 5.0);
        let memory = hook::memory(&workload)?;
        report.at_most("`hook` with the model, MiB", memory, ("limit", Some(128.0)), 1.0);
        workload.program.json(&["model", "remove"]);
    }
    report.figure("`read_context` p95, ms", measure::read_p95(&workload)?);
    report.figure(
        "`query`, as a new process, ms",
        measure::command(&workload, &["query", "-q", &workload.queries[0].1]),
    );
    report.figure("`status`, ms", measure::command(&workload, &["status"]));
    report.figure("`check`, ms", measure::command(&workload, &["check"]));
    // In a vault of its own, as it adds pages.
    let tool_call = hook::tool_call(&Workload::standard(binary, 1_000))?;
    report.at_most(
        "`hook` on a tool call with no page, ms",
        tool_call,
        ("on a prompt", Some(hook)),
        0.7,
    );
    args.model.folder().map_or(Ok(()), |model| embedding::run(binary, model, report))?;
    Ok(Standard { workload, figures: ours, peer, hook })
}
