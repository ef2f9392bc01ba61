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

    let clippy = |scope: &[&str], targets: &[&str]| {
        let mut clippy = workspace::beside_cargo(programs.join("cargo"));
        clippy.env("PATH", &path).env_remove("CARGO");
        clippy.args(["clippy", "--locked", "--keep-going"]).args(scope);
        // Another compiler's files would replace the checkout's.
        clippy.args(["--target-dir", "target/cross"]);
        clippy.args(targets.iter().map(|it| format!("--target={it}")));
        ensure!(clippy.args(["--", "-D", "warnings"]).status()?.success(), "clippy found faults");
        Ok(())
    };
    clippy(&["--workspace", "--all-targets"], &TARGETS)?;
    // The command turns every feature of the facade on, and a program that only searches turns none on.
    clippy(&["--package", "ziggurat", "--no-default-features"], &TARGETS[..1])
}
