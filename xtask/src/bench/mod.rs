//! Speed, memory and search quality, on release builds and with every check on.
//!
//! Machines are noisy, so each target is a ratio between two figures of one run.

mod growth;
mod measure;
mod peer;
mod plot;
mod quality;
mod report;
mod workload;

use std::path::{Path, PathBuf};

use anyhow::Result;

use self::{measure::Figures, report::Report, workload::Workload};
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    quality: Option<Quality>,
    /// Compare with this qmd launcher in the same run
    #[arg(long, value_name = "PATH")]
    qmd: Option<PathBuf>,
    /// Also measure larger vaults, which takes minutes and 3 GB of disk
    #[arg(long)]
    growth: bool,
    /// Draw cost against size into this SVG file
    #[arg(long, value_name = "FILE", requires = "growth")]
    plot: Option<PathBuf>,
    /// Measure this binary instead of building one
    #[arg(long, global = true, value_name = "PATH")]
    binary: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Quality {
    /// Score search on a BEIR collection, each document a signed page
    Quality(quality::Args),
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let binary = args
        .binary
        .as_deref()
        .map_or_else(|| workspace::binary("release"), |path| Ok(std::path::absolute(path)?))?;
    if let Some(Quality::Quality(quality)) = &args.quality {
        return quality::run(&binary, quality);
    }
    let mut report = Report::default();
    let (ours, peer) = standard(&binary, args.qmd.as_deref(), &mut report)?;
    if args.growth {
        let sizes = growth::run(&binary, ours, peer.as_ref(), &mut report)?;
        args.plot.iter().try_for_each(|file| std::fs::write(file, plot::svg(&sizes)))?;
    }
    report.finish()
}

fn standard(
    binary: &Path,
    qmd: Option<&Path>,
    report: &mut Report,
) -> Result<(Figures, Option<Figures>)> {
    let workload = Workload::standard(binary, 1_000);
    let ours = measure::serving(&workload)?;
    let peer = qmd.map(|launcher| peer::measure(launcher, &workload)).transpose()?;
    let theirs = |figure: fn(&Figures) -> f64| peer.as_ref().map(figure);
    report.at_most("Cold `build`, ms", ours.build, ("qmd", theirs(|it| it.build)), 1.0 / 8.0);
    report.at_most(
        "Start to first answer, ms",
        ours.first_answer,
        ("qmd", theirs(|it| it.first_answer)),
        0.1,
    );
    report.at_most("Search p95, ms", ours.search_p95, ("qmd", theirs(|it| it.search_p95)), 0.1);
    report.at_most("Server's peak memory, MiB", ours.memory, ("qmd", theirs(|it| it.memory)), 0.25);
    report.figure("`read_context` p95, ms", measure::read_p95(&workload)?);
    report.figure(
        "`query`, as a new process, ms",
        measure::command(&workload, &["query", "-q", &workload.queries[0].1]),
    );
    report.figure("`status`, ms", measure::command(&workload, &["status"]));
    report.figure("`check`, ms", measure::command(&workload, &["check"]));
    Ok((ours, peer))
}
