use std::process::ExitCode;

use serde::Serialize;

use crate::steps;

const USAGE: &str = "usage";

pub(crate) type Result<T = Outcome> = std::result::Result<T, Failure>;

/// How a command that ran to its end went.
#[derive(Clone, Copy)]
pub(crate) enum Outcome {
    Success,
    /// It failed, and its own output says how.
    Reported,
}

/// Why a command stopped.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Failure {
    pub(crate) code: &'static str,
    pub(crate) message: String,
    pub(crate) hint: String,
}

impl Outcome {
    pub(crate) fn of(passed: bool) -> Self {
        if passed { Self::Success } else { Self::Reported }
    }
}

impl Failure {
    pub(crate) fn new(code: &'static str, message: impl ToString, hint: impl ToString) -> Self {
        Self { code, message: message.to_string(), hint: hint.to_string() }
    }

    pub(crate) fn usage(message: impl ToString) -> Self {
        Self::new(USAGE, message, "add --help to see the options")
    }

    pub(crate) fn from_clap(error: &clap::Error) -> Self {
        if error.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
            return Self::new(USAGE, "a command is needed", "add --help to see the commands");
        }
        let rendered = error.render().to_string();
        let lines = rendered
            .lines()
            .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
        let words: Vec<&str> = lines.map(str::trim).filter(|line| !line.is_empty()).collect();
        Self::usage(words.join(" ").trim_start_matches("error: ").replace(" tip: ", "; "))
    }

    pub(crate) fn exit_code(&self) -> ExitCode {
        if self.code == USAGE { ExitCode::from(2) } else { ExitCode::FAILURE }
    }
}

impl<E: Into<ziggurat::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        Self::new(error.code(), &error, steps::hint(error.hint(), error.next_step()))
    }
}
