//! Where things are, and how to build and run them.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub(crate) fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

pub(crate) fn cargo() -> Command {
    beside_cargo(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// A program that is or runs Cargo, in the checkout.
pub(crate) fn beside_cargo(program: impl AsRef<OsStr>) -> Command {
    let mut cargo = Command::new(program);
    // `cargo run` sets these for xtask, and build scripts that watch them would run again.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    cargo.current_dir(root());
    cargo
}

/// Builds `ziggurat` with a Cargo profile, `dev` or `release`, and returns the binary.
pub(crate) fn binary(profile: &str) -> Result<PathBuf> {
    let arguments = [
        "build",
        "--package",
        "ziggurat-cli",
        "--message-format",
        "json-render-diagnostics",
        "--profile",
    ];
    let messages = output(cargo().args(arguments).arg(profile))?;
    let built = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    built
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from))
        .next_back()
        .context("cargo built no binary")
}

/// Runs a command that must succeed, and returns its standard output.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("{command:?} did not start"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}
