//! The `ziggurat` command: arguments, output and exit codes. No rule lives here.

mod args;
mod commands;
mod context;
mod failure;
mod github;
mod help;
mod options;
mod render;
mod steps;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use crate::{
    args::Cli,
    failure::{Failure, Outcome},
    terminal::Terminal,
};

fn main() -> ExitCode {
    let matches = help::grouped(Cli::command()).try_get_matches();
    let (terminal, outcome) = match matches.and_then(|it| Cli::from_arg_matches(&it)) {
        Ok(cli) => {
            let terminal = Terminal::new(cli.global.json);
            let outcome = args::run(cli, &terminal);
            (terminal, outcome)
        }
        // Help and the version come this way too.
        Err(error) if !error.use_stderr() => {
            return error.print().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
        }
        Err(error) => {
            let terminal = Terminal::new(std::env::args_os().any(|word| word == "--json"));
            commands::triage::fail_the_callers_eval(&terminal);
            (terminal, commands::hook::answer_or_fail(&terminal, Failure::from_clap(&error)))
        }
    };
    match outcome.and_then(|outcome| terminal.finish().map(|()| outcome)) {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Reported) => ExitCode::FAILURE,
        Err(failure) => {
            terminal.fail(&failure);
            failure.exit_code()
        }
    }
}
