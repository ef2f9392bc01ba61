use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use ziggurat_cmdline::{Advice, CommandLine, Diagnostic, Setting, Step};
use ziggurat_loader::Fault;
use ziggurat_receipt::HistoryError;
use ziggurat_state::StateError;
use ziggurat_vault::{FileError, layout};

/// Why a sync, or a part of one, was not done.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error(transparent)]
    Git(#[from] ziggurat_git::Error),
    #[error(transparent)]
    Vault(#[from] Fault),
    #[error(transparent)]
    Review(#[from] ziggurat_review::Error),
    #[error("the build failed: {message}")]
    Build { message: String, advice: Box<Advice> },
    #[error("this vault has no remote on this machine")]
    NotLinked,
    #[error("another sync of this vault is still running")]
    Busy,
    #[error("the remote's main branch changed at every attempt")]
    Contended,
    #[error("the remote lies inside the vault, where an agent could give it hooks")]
    RemoteInVault,
    #[error("the remote holds another vault, or files that are no vault's")]
    OtherRepository,
    #[error("the remote holds no vault")]
    NoVault,
    #[error("the remote's trust policy is not the pinned one, and no signed change leads to it")]
    ForeignPolicy,
    #[error("the remote's trust policy is not the one of this pin, nor its signed successor")]
    WrongPin,
    #[error("{0} is not empty, and is not this vault")]
    Occupied(Utf8PathBuf),
    #[error("{0} is no note, record or proposal that can be sent, nor a reviewer's setting")]
    NotSendable(String),
    #[error("the remote has nothing at {0} that can be restored")]
    NotRestorable(String),
}

/// An error as it is saved, to be shown later.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its stable code.
    pub code: String,
    /// What went wrong. It may quote the remote, so never give it to an agent.
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

impl Problem {
    /// The error, with its next step as this person would type it.
    pub fn of(error: &Error, commands: &CommandLine) -> Self {
        let Advice { code, hint, step, .. } = error.advice();
        let (message, hint) = (error.to_string(), commands.hint(&hint, step.as_ref()));
        Self { code: code.into(), message, hint }
    }
}

impl From<StateError> for Error {
    fn from(error: StateError) -> Self {
        Self::Vault(error.into())
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Vault(error.into())
    }
}

impl From<HistoryError> for Error {
    fn from(error: HistoryError) -> Self {
        Self::Vault(error.into())
    }
}

impl Diagnostic for Error {
    fn advice(&self) -> Advice {
        match self {
            Self::Git(error) => error.advice(),
            Self::Vault(Fault::History(HistoryError::MissingReceipt { missing, .. })) => {
                let hint = "any teammate who has that receipt puts it back with their next sync; \
                            if it is lost for good, the reviewers can waive it";
                Advice::new("history.incomplete", hint).then(Step::Waive { hash: *missing })
            }
            Self::Vault(fault) => fault.advice(),
            Self::Review(error) => error.advice(),
            Self::Build { advice, .. } => Advice::clone(advice),
            Self::NotLinked => {
                Advice::new("sync.no-remote", "give it the address of a private Git repository")
                    .then(Step::SetRemote)
            }
            Self::Busy => Advice::new("sync.busy", "try again once it has ended"),
            Self::Contended => Advice::new("sync.contended", "nothing is lost; try again"),
            Self::RemoteInVault => Advice::new("sync.bad-remote", "choose one outside the vault"),
            Self::OtherRepository => Advice::new(
                "sync.other-repository",
                "nothing was sent; give this vault an empty repository, or join the other vault",
            ),
            Self::NoVault => Advice::new(
                "sync.no-vault",
                "check the address; whoever founded the vault must sync it first",
            ),
            Self::ForeignPolicy => {
                let hint =
                    "ask the reviewers; if they did not replace it, one of them puts theirs back";
                let path = layout::TRUST.into();
                Advice::new("trust.pin-mismatch", hint).then(Step::Send { path })
            }
            Self::WrongPin => {
                Advice::new("trust.pin-mismatch", "nothing was joined; ask a reviewer for the pin")
                    .retry(Setting::TrustPin)
            }
            Self::Occupied(_) => {
                Advice::new("file.exists", "name another folder after the address")
            }
            Self::NotSendable(_) | Self::NotRestorable(_) => {
                Advice::new("sync.not-found", "see which files differ").then(Step::Status)
            }
        }
    }
}
