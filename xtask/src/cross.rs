//! Runs clippy for the systems that no test here runs on.

use std::env;

use anyhow::{Result, ensure};

use crate::{e2e, workspace};

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];
/// conda-forge has the standard library of this release for both.
const RUST: &str = "1.96";

pub(crate) fn run() -> Result<()> {
    let libraries = TARGETS.map(|target| format!("rust-std-{target}={RUST}")).join(" ");
    let programs = e2e::conda("rust", &format!("rust={RUST} {libraries}"))?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([programs.clone()].into_iter().chain(env::split_paths(&path)))?;

    let mut clippy = workspace::beside_cargo(programs.join("cargo"));
    clippy.env("PATH", path).env_remove("CARGO");
    clippy.args(["clippy", "--locked", "--workspace", "--all-targets", "--keep-going"]);
    // Another compiler's files would replace the checkout's.
    clippy.args(["--target-dir", "target/cross"]).args(TARGETS.map(|it| format!("--target={it}")));
    ensure!(clippy.args(["--", "-D", "warnings"]).status()?.success(), "clippy found faults");
    Ok(())
}
