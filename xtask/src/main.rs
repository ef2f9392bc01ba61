//! Tasks for people who work on Ziggurat: `cargo xtask --help`.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "tasks run programs and write files"
)]
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "tasks narrate")]

mod bench;
mod tidy;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Check the direction of dependencies, and who may sign or reach files
    Tidy,
    /// Measure speed, memory and search quality on release builds
    Bench(bench::Args),
}

fn main() -> ExitCode {
    let run = || match Task::parse() {
        Task::Tidy => tidy::run(),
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
