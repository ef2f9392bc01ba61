use ziggurat_cmdline::{Advice, Diagnostic};

use crate::{command::LIMIT, files::MOST_CHANGES, name::LONGEST};

/// Why a command is refused. No message repeats the model's words.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("the command is over {LIMIT}, so nothing was saved")]
    TooLarge,
    #[error("the command is malformed: {0}")]
    Malformed(String),
    #[error(
        "a path starts with /memories, is one line of up to {LONGEST} characters, and has no `..` or backslash"
    )]
    BadPath,
    #[error("there is no file at that path")]
    Missing,
    #[error("there is already a file or a folder at that path")]
    Taken,
    #[error("/memories itself cannot be deleted or renamed")]
    WholeFolder,
    #[error("`old_str` must be in the file exactly once, and is there {0} times")]
    Matches(usize),
    #[error("it has {0} lines, and the line numbers must be within them")]
    Lines(usize),
    #[error("this conversation has changed {MOST_CHANGES} files, and may change no more")]
    TooManyChanges,
}

impl Diagnostic for Error {
    fn advice(&self) -> Advice {
        let (code, hint) = match self {
            Self::TooLarge => ("intake.too-large", "keep a file to one fact or decision"),
            Self::Malformed(_) => ("arguments.invalid", "call the tool as its schema says"),
            Self::BadPath => ("memory.path", "use a path such as /memories/deploys.md"),
            Self::Missing => ("memory.not-found", "view /memories for the files"),
            Self::Taken => ("memory.exists", "choose another path"),
            Self::WholeFolder => ("memory.path", "name one file"),
            Self::Matches(_) | Self::Lines(_) => ("memory.edit", "view the file, and try again"),
            Self::TooManyChanges => ("memory.too-many", "add to a file that you have written"),
        };
        Advice::new(code, hint)
    }
}
