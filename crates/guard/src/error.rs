use std::{io, path::PathBuf};

use ziggurat_cmdline::{Advice, Diagnostic, Setting};
use ziggurat_vault::{FileError, OpenError};

use crate::limits;

/// Why no check could be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error("{} is not a folder that can be read ({cause})", path.display())]
    NoProject { path: PathBuf, cause: io::ErrorKind },
    #[error("the guard cannot keep its records in {} ({cause})", path.display())]
    Store { path: PathBuf, cause: io::ErrorKind },
    #[error("the guard's record {} is damaged", .0.display())]
    DamagedState(PathBuf),
    #[error("{0} cannot be approved: {1}")]
    NotApprovable(String, String),
    #[error("the client did not say which conversation or folder this is")]
    IncompleteEvent,
    #[error("the vault {} came with this project, which thus chose its reviewers", .0.display())]
    ProjectVault(PathBuf),
    #[error("the check {0}")]
    Unfinished(&'static str),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Client(#[from] ziggurat_clients::Error),
    #[error(transparent)]
    Vault(#[from] ziggurat_loader::Fault),
}

impl Diagnostic for Error {
    fn advice(&self) -> Advice {
        match self {
            Self::Vault(fault) => fault.advice(),
            Self::ProjectVault(_) => Advice::new(
                "guard.project-vault",
                "connect a client to your own vault, or name that vault",
            )
            .retry(Setting::Root),
            Self::Unfinished(_) => {
                Advice::new("guard.unfinished", "try again, and report it if it repeats")
            }
            Self::File(error) => error.advice(),
            Self::Open(error) => error.advice(),
            Self::Client(error) => error.advice(),
            Self::NoProject { .. } => {
                Advice::new("guard.no-project", "name the folder in which the client starts")
            }
            Self::Store { .. } => Advice::new(
                "state.unusable",
                "make the state folder writable, and start the client again",
            ),
            Self::DamagedState(_) => Advice::new("state.corrupt", "delete that file"),
            Self::NotApprovable(..) => Advice::new("guard.not-approvable", "check the files again"),
            Self::IncompleteEvent => Advice::new(
                "guard.incomplete-event",
                "check that the hook is installed for the client that runs it",
            ),
        }
    }
}

/// Why one file could not be read, so that nobody can have signed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Problem {
    #[error("it is a pipe, socket or device; put a plain file in its place")]
    NotAFile,
    #[error("its links lead in a circle; remove one of them")]
    LinkLoop,
    #[error("it is larger than {} MiB; split or remove it", limits::FILE_BYTES >> 20)]
    TooLarge,
    #[error(
        "with it there are more than {} files, `@` mentions or {} MiB to check; remove what no agent needs",
        limits::ENTRIES,
        limits::TOTAL_BYTES >> 20
    )]
    TooMany,
    #[error("its folders are too many or nest too deep; remove what no agent needs")]
    TooManyFolders,
    #[error("its name has a control character or is not Unicode; rename it")]
    BadName,
    #[error(
        "it is not valid JSON or TOML, so nobody can tell what a client makes of it; repair it"
    )]
    Unparsable,
    #[error("it names files in a form that cannot be followed; use only paths, `*` and `{{a,b}}`")]
    UnclearPattern,
    #[error("a file in it cannot be read, or is past a limit")]
    Incomplete,
    #[error("it changed while it was being checked; try again")]
    Changing,
    #[error("it cannot be read ({0}); check its permissions")]
    Unreadable(io::ErrorKind),
}
