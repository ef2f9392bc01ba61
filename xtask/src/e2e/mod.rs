//! Checks of the built binary against programs and data that others wrote.
//!
//! Each check is a module of `xtask/scripts/e2e`, which finds its tools in `E2E_*` variables.

mod check;
mod install;
mod tool;

use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZeroUsize,
    path::{self, Path, PathBuf},
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Instant,
};

use anyhow::{Context, Result, anyhow, ensure};

pub(crate) use self::install::{conda, python};
use self::{check::Check, tool::Tool};
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The checks to run [default: all but those that run only on request]
    #[arg(value_name = "CHECK")]
    checks: Vec<String>,
    /// List the checks, and stop
    #[arg(long)]
    list: bool,
    /// Check this binary, instead of building a debug one
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The folder of outside tools and data [default: `shared`, beside the checkout]
    #[arg(long, value_name = "DIR")]
    shared: Option<PathBuf>,
    /// Fail without that folder, instead of skipping the checks that need it
    #[arg(long)]
    require_shared: bool,
    /// Have `refine` draft from twenty sources, instead of stopping at the first that stages
    #[arg(long)]
    all_sources: bool,
    /// How many checks run at once
    #[arg(long, default_value = "2", value_name = "N")]
    jobs: NonZeroUsize,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (started, all) = (Instant::now(), Check::all()?);
    if args.list {
        for Check { name, summary, is_on_request, .. } in &all {
            println!("{name:12} {}{summary}", if *is_on_request { "On request: " } else { "" });
        }
        return Ok(());
    }
    let beside = workspace::root().with_file_name("shared");
    let shared = path::absolute(args.shared.as_ref().unwrap_or(&beside))?;
    ensure!(shared.is_dir() || !args.require_shared, "{} is missing", shared.display());

    let (checks, skipped): (Vec<_>, Vec<_>) = choose(&all, &args.checks)?
        .into_iter()
        .partition(|check| shared.is_dir() || !check.needs_shared());
    for check in &skipped {
        println!("skipped {}: it needs {}", check.name, shared.display());
    }

    let binary = match &args.binary {
        Some(binary) => path::absolute(binary)?,
        None => workspace::binary("dev")?,
    };
    let tools = install_for(&checks, &shared)?;
    println!("The tools were ready after {:.0?}.", started.elapsed());

    let bytecode = install::home()?.join("bytecode");
    let script = |check: &Check| {
        let mut script = Command::new(&tools[&Tool::Python]);
        script.args(["-u", "-m", &format!("e2e.{}", check.name)]).current_dir(scripts());
        script.envs(tools.iter().map(|(tool, path)| (tool.variable(), path)));
        script.env("E2E_BINARY", &binary).env("PYTHONPYCACHEPREFIX", &bytecode);
        // The checks are `assert` statements, which this variable would turn off.
        script.env_remove("PYTHONOPTIMIZE");
        script.args((check.name == "refine" && args.all_sources).then_some("--all-sources"));
        script
    };
    // Those that run on request measure or compile, so they get the machine to themselves.
    let jobs = if checks.iter().any(|check| check.is_on_request) { 1 } else { args.jobs.get() };
    let failed = run_all(&checks, jobs.min(checks.len()), &script)?;
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    let (passed, skipped) = (checks.len(), skipped.len());
    println!("\n{passed} passed and {skipped} skipped, in {:.0?}.", started.elapsed());
    Ok(())
}

fn choose<'a>(all: &'a [Check], names: &[String]) -> Result<Vec<&'a Check>> {
    if names.is_empty() {
        return Ok(all.iter().filter(|check| !check.is_on_request).collect());
    }
    let named = |name: &String| {
        let found = all.iter().find(|check| check.name == *name);
        found.with_context(|| format!("there is no check `{name}`; --list names them"))
    };
    names.iter().map(named).collect()
}

/// Runs `jobs` checks at a time, and returns the names of those that failed.
fn run_all(
    checks: &[&Check],
    jobs: usize,
    script: &(dyn Fn(&Check) -> Command + Sync),
) -> Result<Vec<String>> {
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<String>> {
        let mut failed = Vec::new();
        while let Some(check) = checks.get(next.fetch_add(1, Ordering::Relaxed)) {
            if !passes(&check.name, script(check), jobs == 1)? {
                failed.push(check.name.clone());
            }
        }
        Ok(failed)
    };
    let failed = thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        let ended = workers.into_iter().map(|worker| worker.join());
        ended.map(|it| it.map_err(|_| anyhow!("a worker panicked"))?).collect::<Result<Vec<_>>>()
    })?;
    Ok(failed.concat())
}

/// Unless the check runs alone, its output is held until it ends, so that lines do not mix.
fn passes(name: &str, mut script: Command, runs_alone: bool) -> Result<bool> {
    let started = Instant::now();
    let (status, report) = if runs_alone {
        println!("\n{name}");
        (script.status()?, String::new())
    } else {
        let ended = script.output()?;
        let output = [ended.stdout, ended.stderr].concat();
        (ended.status, format!("\n{name}\n{}", String::from_utf8_lossy(&output)))
    };
    let verdict = if status.success() { "passed" } else { "FAILED" };
    println!("{report}  {verdict} in {:.1?}", started.elapsed());
    Ok(status.success())
}

fn scripts() -> PathBuf {
    workspace::root().join("xtask/scripts")
}

/// Installers mostly wait for downloads, so they run side by side.
fn install_for(checks: &[&Check], shared: &Path) -> Result<BTreeMap<Tool, PathBuf>> {
    let needed = checks.iter().flat_map(|check| &check.needs).chain(&[Tool::Python, Tool::Shared]);
    let needed: BTreeSet<Tool> = needed.copied().collect();
    thread::scope(|scope| {
        let start = |tool: Tool| scope.spawn(move || Ok((tool, tool.locate(shared)?)));
        let installers: Vec<_> = needed.into_iter().map(start).collect();
        let finished = installers.into_iter().map(|installer| installer.join());
        finished.map(|ended| ended.map_err(|_| anyhow!("an installer panicked"))?).collect()
    })
}
