//! Checks of the built binary against programs and data that others wrote.
//!
//! Each check is a module of `xtask/scripts/e2e`, which finds its tools in `E2E_*` variables.

mod check;
mod install;
mod tool;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{self, Path, PathBuf},
    process::Command,
    thread,
    time::Instant,
};

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;

pub(crate) use self::install::python;
use self::{check::Check, tool::Tool};
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The checks to run [default: all but install and load]
    #[arg(value_enum, value_name = "CHECK")]
    checks: Vec<Check>,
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
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let started = Instant::now();
    let beside = workspace::root().with_file_name("shared");
    let shared = path::absolute(args.shared.as_ref().unwrap_or(&beside))?;
    ensure!(shared.is_dir() || !args.require_shared, "{} is missing", shared.display());

    let usual = Check::value_variants().iter().filter(|check| !check.is_opt_in());
    let wanted =
        if args.checks.is_empty() { usual.copied().collect() } else { args.checks.clone() };
    let (checks, skipped): (Vec<_>, Vec<_>) =
        wanted.into_iter().partition(|check| shared.is_dir() || !check.needs_shared());
    for check in &skipped {
        println!("skipped {check}: it needs {}", shared.display());
    }

    let binary = match &args.binary {
        Some(binary) => path::absolute(binary)?,
        None => workspace::binary("dev")?,
    };
    let tools = install_for(&checks, &shared)?;
    println!("The tools were ready after {:.0?}.", started.elapsed());

    let mut failed = Vec::new();
    for check in &checks {
        println!("\n{check}");
        let mut script = Command::new(&tools[&Tool::Python]);
        script.args(["-u", "-m", &format!("e2e.{check}")]).current_dir(scripts());
        script.envs(tools.iter().map(|(tool, path)| (tool.variable(), path)));
        script.env("E2E_BINARY", &binary).env("E2E_SHARED", &shared);
        // The checks are `assert` statements, which this variable would turn off.
        script.env_remove("PYTHONOPTIMIZE");
        script.env("PYTHONPYCACHEPREFIX", install::home()?.join("bytecode"));
        if *check == Check::Refine && args.all_sources {
            script.arg("--all-sources");
        }
        let started = Instant::now();
        let passed = script.status()?.success();
        println!("  {} in {:.1?}", if passed { "passed" } else { "FAILED" }, started.elapsed());
        failed.extend((!passed).then(|| check.to_string()));
    }
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    let (passed, skipped) = (checks.len(), skipped.len());
    println!("\n{passed} passed and {skipped} skipped, in {:.0?}.", started.elapsed());
    Ok(())
}

fn scripts() -> PathBuf {
    workspace::root().join("xtask/scripts")
}

/// Installers mostly wait for downloads, so they run side by side.
fn install_for(checks: &[Check], shared: &Path) -> Result<BTreeMap<Tool, PathBuf>> {
    let needed = checks.iter().flat_map(|check| check.tools()).chain(&[Tool::Python]);
    let needed: BTreeSet<Tool> = needed.copied().collect();
    thread::scope(|scope| {
        let start = |tool: Tool| scope.spawn(move || Ok((tool, tool.locate(shared)?)));
        let installers: Vec<_> = needed.into_iter().map(start).collect();
        let finished = installers.into_iter().map(|installer| installer.join());
        finished.map(|ended| ended.map_err(|_| anyhow!("an installer panicked"))?).collect()
    })
}
