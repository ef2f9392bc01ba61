//! Tasks for people who work on Ziggurat: `cargo xtask --help`.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "tasks run programs and write files"
)]
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "tasks narrate")]

mod bench;
mod cross;
mod e2e;
mod garden;
mod tidy;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Walk through a poisoned memory with the real binary
    Garden(garden::Args),
    /// Check the direction of dependencies, and who may sign or reach files
    Tidy,
    /// Run clippy for macOS and Windows, installing what that needs
    Cross,
    /// Test with outside clients, servers and data, installing what that needs
    E2e(e2e::Args),
    /// Measure speed, memory and search quality on release builds
    Bench(bench::Args),
}

fn main() -> ExitCode {
    let run = || match Task::parse() {
        Task::Garden(args) => garden::run(&args),
        Task::Tidy => tidy::run(),
        Task::Cross => cross::run(),
        Task::E2e(args) => e2e::run(&args),
        Task::Bench(args) => bench::run(&args),
    };
    // The test kit panics where a step goes otherwise, which is a plain failure here.
    match std::panic::catch_unwind(run) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        Err(_) => ExitCode::FAILURE,
    }
}
